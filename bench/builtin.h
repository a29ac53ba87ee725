/* bench/builtin.h: the cases that are compiled into the binary. */
#pragma once

#include "util/error.h"

/* Writes the small set to `folder`/cases, and the real one to `folder`/real. */
int builtin_unpack(const char *folder, struct error *err);
