/* bench/case.h: the cases of a benchmark, as their case.json files describe them. */
#pragma once

#include "util/cache.h"
#include "util/edits.h"
#include "util/hash.h"
#include "util/strvec.h"

#define CASE_FORMAT 1
#define CASE_FILE "case.json"

struct bug {
	char *name;
	struct edits check_files;
	char *check_command; /* fails while the bug is there */
	char *fix;	     /* the absolute path of the reference fix, a unified diff to head; or NULL */
	char *fixed_by;	     /* in a case with a `url` and no such diff, the commit that fixed it; or NULL */
};

/*
 * Has either `tree`, `change` and `message`, or `base` and `head` with a `repo` or a `url`. Paths are
 * absolute. A case with a `url` gains a `repo` once it is cloned.
 */
struct bench_case {
	char *name; /* its folder, below the folder of all the cases: "orders/five-bugs" */
	char *file; /* its case.json, for messages */
	char *tree, *change, *message;
	char *url, *repo, *base, *head;
	struct cache_entry clone;
	char *setup, *test;	/* NULL leaves each to the project */
	ARRAY(struct bug) bugs; /* a control has none */
};

struct cases {
	struct bench_case *items; /* in the order of their folders */
	size_t len;
	struct digest set;	     /* of all the names, selected or not */
	struct cache_entry unpacked; /* holds the built-in cases */
};

#define AUTO_CASES AUTO(cases_release) struct cases

void case_release(struct bench_case *bench_case);
void cases_release(struct cases *cases);

/* Reads the case in `folder`. A bad one is an ERROR_INPUT that names its file. */
int case_load(struct bench_case *out, const char *folder, const char *name, struct error *err);

/*
 * Reads every case below `folder`, and keeps those that any of `globs` matches, or all if there are no globs.
 * It is an error if one of the globs, or the folder, gives no case.
 */
int cases_load(struct cases *out, const char *folder, const struct strvec *globs, struct error *err);

/* The same for the built-in set of this name. */
int cases_load_set(struct cases *out, const char *set, const struct strvec *globs, struct error *err);
