/* project/syntax/yaml.h: YAML as cJSON, through libyaml. Use it through project/document.h. */
#pragma once

#include "util/json.h"

int yaml_parse(cJSON **out, struct span text, struct error *err);
