/* bench/builtin.h: the cases that are compiled into the binary. */
#pragma once

#include "util/error.h"

/* Writes them to `folder`/cases. */
int builtin_unpack(const char *folder, struct error *err);
