#pragma once

#include <stdio.h>

/* Writes one CSV field, in quotes if it needs them. */
void quote_field(const char *text, FILE *out);
