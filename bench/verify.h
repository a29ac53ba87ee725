/* bench/verify.h: holds a case to its own claims, in the sandbox and with no model. */
#pragma once

#include "agent/review/session.h"
#include "bench/case.h"

/*
 * A case is sound if its suite passes on head, each check fails there, and the check and the suite pass with
 * the bug's reference fix. Anything else is an ERROR_INPUT. `*regressions` counts the bugs whose check passes
 * on base; the others are in something new, or were there before.
 */
int case_verify(const struct bench_case *source, const struct request *user, size_t *regressions,
		struct error *err);
