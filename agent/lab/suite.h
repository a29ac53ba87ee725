/* agent/lab/suite.h: one project's own tests, on base, on head and with edits. For any thread. */
#pragma once

#include "agent/lab/lab.h"
#include "agent/record/record.h"
#include "project/affected.h"
#include "project/test_report.h"

struct suite_result {
	int status;
	bool timed_out;
	bool narrowed;		/* it is of a selection of the tests */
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
	bool affected_only;	     /* the whole suite runs only where no selection will do */
	struct meter *meter;	     /* for the first run on head; may be NULL */
};

/*
 * A project's whole suite, which suites.h gives, or some of its tests, which narrow.h gives. Each has results
 * of its own.
 */
struct suite {
	const struct suite_options *options;
	const struct project *project;
	struct suite *whole; /* itself, unless it is narrowed */
	struct affected selection;
	struct remembered_suite {
		pthread_mutex_t mutex;
		atomic_bool known;
		struct suite_result first, retry; /* a red head is tried twice */
	} sides[2];

	/* The rest is only used in a whole suite. */
	atomic_bool cannot_narrow; /* a selection has been tried on head, and showed nothing */
	enum suite_state state;	   /* as the referee found it */
	struct suite *decider;	   /* itself, or the selection on which `state` rests */
	bool is_accused;	   /* the finding about the suite is about this one */
};

/* `whole` is NULL for a whole suite. It must not move afterwards. */
void suite_start(struct suite *suite, const struct suite_options *options, const struct project *project,
		 struct suite *whole);
void suite_release(struct suite *suite);

bool suite_is_narrowed(const struct suite *suite);

/* Head's command for the whole suite, or NULL if the project has none. The calls below need one. */
const char *suite_command(const struct suite *suite);
const char *suite_command_on(const struct suite *suite, enum side side);

/* Its project's root, for messages; "" if that is the top, or if the suite is for the whole repository. */
const char *suite_folder(const struct suite *suite);

/* A trial of a command in the suite's place, with its variables, services and limits. */
struct trial suite_trial(const struct suite *suite, enum side side, const char *command);

/*
 * Runs a side's own suite now. With `edits`, it runs head's command on the side with those edits committed.
 */
int suite_run(struct suite *suite, enum side side, const struct edits *edits, struct suite_result *out,
	      struct error *err);

/* The same on head, for a run that `halt` may end early. */
int suite_run_fix(struct suite *suite, const struct edits *fix, const struct halt *halt,
		  struct suite_result *out, struct error *err);

/*
 * How a side does as it stands. It is run once, and the result is borrowed. Head is green if a second try is.
 */
int suite_on(struct suite *suite, enum side side, const struct suite_result **out, struct error *err);

/* How head did, if that is known by now; else NULL. This never waits. */
const struct suite_result *suite_known_on_head(const struct suite *suite);

/* Takes in a pass on head that an earlier review remembered. Returns whether there was one. */
bool suite_recall(struct suite *suite);

/* Appends "a, b, c and 4 more". */
void suite_list_tests(struct buf *out, const struct strvec *names);
