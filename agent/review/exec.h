/* agent/review/exec.h: one command of the user's own, in a fresh workspace of head. */
#pragma once

#include "agent/review/session.h"

/* Stores nothing. The output is as lab_run gives it. */
int exec_run(const struct request *request, const char *command, struct sandbox_result *out,
	     struct error *err);
