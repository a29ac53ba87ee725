/* agent/lab/suite.h: the project's own tests, on base, on head and with edits. For any thread. */
#pragma once

#include "agent/lab/lab.h"
#include "project/test_report.h"

struct suite_result {
	int status;
	bool timed_out;
	bool short_of_coverage; /* it says that it missed a coverage threshold */
	unsigned denials;	/* as in struct sandbox_result */
	double seconds;
	struct test_report report;
	struct buf output; /* clipped */
};

#define AUTO_SUITE_RESULT AUTO(suite_result_release) struct suite_result

void suite_result_release(struct suite_result *result);
bool suite_is_green(const struct suite_result *result);

/* A command's status, or 1 if it hid the failure of a test, as `pytest | tail` does. */
int suite_status(int status, const struct test_report *report);

/* How many tests of this id the run reports; and how many of those ended in this way. */
size_t suite_has(const struct suite_result *result, const char *id);
size_t suite_had(const struct suite_result *result, const char *id, enum test_outcome outcome);

/* The caller sets the first six members, which are borrowed, and then calls suite_start. */
struct suite {
	struct lab *lab;
	const struct observer *observer;
	const char *repo_key;
	const char *environment_key; /* a pass is remembered only for as long as this stays the same */
	double timeout;		     /* native seconds */
	bool no_cache;		     /* run it again, whatever is remembered */
	struct remembered_suite {
		pthread_mutex_t mutex;
		bool known;
		struct suite_result first, retry; /* a red head is tried twice */
	} sides[2];
};

void suite_start(struct suite *suite);
void suite_release(struct suite *suite);

/* Head's command, or NULL if the project has none. The calls below need one. */
const char *suite_command(const struct suite *suite);

/* Runs a side's own suite now. With `edits`, it runs head's command on the side with those edits committed.
 */
int suite_run(struct suite *suite, enum side side, const struct edits *edits, struct suite_result *out,
	      struct error *err);

/* How a side does as it stands. It is run once, and the result is borrowed. Head is green if a second try is.
 */
int suite_on(struct suite *suite, enum side side, const struct suite_result **out, struct error *err);

/* Appends "a, b, c and 4 more". */
void suite_list_tests(struct buf *out, const struct strvec *names);
