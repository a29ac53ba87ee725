/* cli/bench.h: what the `assay bench` commands share. */
#pragma once

#include "bench/case.h"
#include "cli/command.h"

// clang-format off
#define BENCH_CASE_OPTIONS \
	{"cases", "DIR", "use the cases below this folder (default: the built-in ones)"}, \
	{"case", "GLOB", "only the cases that match; may repeat"}
#define BENCH_FORMAT_OPTION {"format", "text|json|csv|markdown|html", "what to print", "text"}
// clang-format on

/* One of the command's own options, as a whole number from 1 on. */
int bench_count(size_t *out, const struct invocation *invocation, const char *name, struct error *err);

/* The cases that BENCH_CASE_OPTIONS select. */
int bench_cases(struct cases *out, const struct invocation *invocation, struct error *err);
