/* agent/lab/suite.h: the project's own tests, on base, on head and with a fix. For any thread. */
#pragma once

#include "agent/lab/lab.h"

struct suite_result {
	int status;
	bool timed_out;
	bool short_of_coverage; /* it says that it missed a coverage threshold */
	double seconds;
	struct strvec passed, failed; /* test names, sorted, with repeats */
	struct strvec obstacles;      /* see obstacles_find */
	struct buf output;	      /* clipped */
};

#define AUTO_SUITE_RESULT AUTO(suite_result_release) struct suite_result

void suite_result_release(struct suite_result *result);
bool suite_is_green(const struct suite_result *result);

/* The caller sets the first five members, which are borrowed, and then calls suite_start. */
struct suite {
	struct lab *lab;
	const struct observer *observer;
	const char *repo_key;
	double timeout; /* native seconds */
	bool no_cache;	/* run it again, whatever is remembered */
	struct remembered_suite {
		pthread_mutex_t mutex;
		bool known;
		struct suite_result first, retry; /* a red head is tried twice */
	} sides[2];
};

void suite_start(struct suite *suite);
void suite_release(struct suite *suite);

/* Head's command, or NULL if the project has none; the calls below need one. */
const char *suite_command(const struct suite *suite);

/* Runs it now, with `edits` made first if not NULL. */
int suite_run(struct suite *suite, enum side side, const struct edits *edits, struct suite_result *out,
	      struct error *err);

/* How a side does as it stands; run once, and borrowed. Head counts as green if a second try is. */
int suite_on(struct suite *suite, enum side side, const struct suite_result **out, struct error *err);

/* What a fix does to the suite. */
struct suite_ruling {
	bool checked; /* false with no suite, or a red one that names no test */
	bool mended;  /* red on head, and green with the fix */
	char *broken; /* what the fix breaks, or NULL */
};

#define AUTO_SUITE_RULING AUTO(suite_ruling_release) struct suite_ruling

void suite_ruling_release(struct suite_ruling *ruling);

/* The run that decides is added to `runs`. */
int suite_judge_fix(struct suite *suite, const struct edits *fix, struct suite_ruling *out,
		    struct evidence *runs, struct error *err);

/* Appends the names that passed `before` and did not pass `after`. */
void suite_lost_tests(struct strvec *out, const struct suite_result *before,
		      const struct suite_result *after);

/* "a, b, c and 4 more". */
void suite_list_tests(struct buf *out, const struct strvec *names);
