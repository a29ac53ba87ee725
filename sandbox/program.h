/* sandbox/program.h: the guest's executable, built from sandbox/guest/. */
#pragma once

#include "util/span.h"

struct span guest_program(void);
