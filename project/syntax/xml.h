/* project/syntax/xml.h: XML as cJSON, through expat. Use it through project/document.h. */
#pragma once

#include "util/json.h"

int xml_parse(cJSON **out, struct span text, struct error *err);
