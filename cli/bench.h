/* cli/bench.h: what the `assay bench` commands share. */
#pragma once

#include "agent/review/settings.h"
#include "bench/case.h"
#include "cli/command.h"

// clang-format off
#define BENCH_CASE_OPTIONS \
	{"set", "small|real", "the built-in cases to use (default: small)"}, \
	{"cases", "DIR", "use the cases below this folder instead"}, \
	{"case", "GLOB", "only the cases that match; may repeat"}
#define BENCH_CLONE_OPTION {"clone", NULL, "let git fetch the commits that the cases name by URL"}
#define BENCH_FORMAT_OPTION {"format", "text|json|csv|markdown|html", "what to print", "text"}
// clang-format on

/* One of the command's own options, as a whole number from 1 on. */
int bench_count(size_t *out, const struct invocation *invocation, const char *name, struct error *err);

/* The cases that BENCH_CASE_OPTIONS select. */
int bench_cases(struct cases *out, const struct invocation *invocation, struct error *err);

/* Finds the cases' clones in the cache. It fetches the others only with --clone, and never in a dry run. */
int bench_clone(struct cases *cases, const struct invocation *invocation, bool dry_run, struct error *err);

/* A benchmark needs no repository, but the one that it is started in may name the endpoint. */
int bench_settings(struct settings *out, const struct invocation *invocation, struct error *err);

/* The console's observer, with notices wrapped to fit a terminal. */
const struct observer *bench_observer(void);
