/* agent/lab/suite.h: one project's own tests, on base, on head and with edits. For any thread. */
#pragma once

#include "agent/lab/lab.h"
#include "agent/record/record.h"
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
struct test_counts suite_counts(const struct suite_result *result);

/* Keeps a run as evidence. */
void suite_add_run(struct evidence *runs, const char *gate, const char *tree,
		   const struct suite_result *result);

/* How many tests of this id the run reports; and how many of those ended in this way. */
size_t suite_has(const struct suite_result *result, const char *id);
size_t suite_had(const struct suite_result *result, const char *id, enum test_outcome outcome);

/* Everything is borrowed. */
struct suite_options {
	struct lab *lab;
	const struct observer *observer;
	const char *repo_key;
	const char *environment_key; /* a pass is remembered only for as long as this stays the same */
	const char *own_command;     /* the user's, for the whole repository; "" for none, or NULL */
	double timeout;		     /* native seconds */
	bool no_cache;		     /* run it again, whatever is remembered */
	bool no_retry;		     /* a red head is tried only once, so nothing may block on it */
};

/* See suites.h for how to get one. */
struct suite {
	const struct suite_options *options;
	const struct project *project;
	struct remembered_suite {
		pthread_mutex_t mutex;
		bool known;
		struct suite_result first, retry; /* a red head is tried twice */
	} sides[2];
	enum suite_state state; /* as the referee found it */
	bool is_accused;	/* the finding about the suite is about this one */
};

void suite_release(struct suite *suite);

/* Head's command, or NULL if the project has none. The calls below need one. */
const char *suite_command(const struct suite *suite);
const char *suite_command_on(const struct suite *suite, enum side side);

/* Its project's root, for messages; "" if that is the top, or if the suite is for the whole repository. */
const char *suite_folder(const struct suite *suite);

/* A trial of a command in the suite's place, with its variables, services and limits. */
struct trial suite_trial(const struct suite *suite, enum side side, const char *command);

/* Runs a side's own suite now. With `edits`, it runs head's command on the side with those edits committed.
 */
int suite_run(struct suite *suite, enum side side, const struct edits *edits, struct suite_result *out,
	      struct error *err);

/* How a side does as it stands. It is run once, and the result is borrowed. Head is green if a second try is.
 */
int suite_on(struct suite *suite, enum side side, const struct suite_result **out, struct error *err);

/* Appends "a, b, c and 4 more". */
void suite_list_tests(struct buf *out, const struct strvec *names);
