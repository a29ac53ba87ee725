#pragma once

#include <stdbool.h>

bool glob_match(const char *pattern, const char *text);
