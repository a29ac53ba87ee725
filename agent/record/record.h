/* agent/record/record.h: all that one run found. Every output format is made from this alone. */
#pragma once

#include "agent/record/coverage.h"
#include "agent/record/finding.h"
#include "util/format.h"
#include "util/usage.h"

#define RECORD_NAME "review.json"

enum run_kind {
	RUN_REVIEW,
	RUN_CHECK,
	RUN_VERIFY,
	RUN_DIFF_ONLY, /* the benchmark's baseline */
	RUN_KIND_COUNT,
};

enum suite_state {
	SUITE_NOT_RUN,
	SUITE_PASSES,
	SUITE_BROKEN, /* it fails on head, and passes on base */
	SUITE_FAILS_ON_BOTH,
	SUITE_FLAKY,
	SUITE_UNEXPLAINED, /* it fails on head, and nothing shows that the change is the cause */
	SUITE_STATE_COUNT,
};

extern const char *const run_kind_names[RUN_KIND_COUNT];

/* Of one run of the suite on head. */
struct test_counts {
	bool known; /* a runner that we know reported them */
	size_t passed, failed, skipped;
	bool affected; /* the run held only the tests that the change can reach */
};

struct record_file {
	char *path;
	bool reviewed;
	char *reason; /* why not */
};

/* How one project's suite did on head. */
struct suite_summary {
	enum suite_state state;
	char *words;
	struct strvec newly_failing;
};

/* A project that the change concerns. All but its root may be NULL. */
struct record_project {
	char *root; /* "." for the top */
	char *stack, *setup, *test;
	struct test_counts tests;
	struct suite_summary suite; /* not stored */
};

/* A shared dismissal that the change itself adds or edits. */
struct added_dismissal {
	char *id, *title, *reason;
	bool ignored; /* the change is untrusted */
};

/* All zero is empty. Any string may be NULL. */
struct record {
	char *id;      /* sorts by time */
	char *started; /* ISO 8601, UTC */
	char *reason;  /* why it is incomplete: the cause and the remedy */
	double seconds;
	enum run_kind kind;
	bool complete;

	bool base_is_pushed;  /* base is this branch as the remote has it */
	bool uncommitted;     /* head is the index or the work tree */
	char *base, *head;    /* commit ids */
	char *base_reason;    /* how base was chosen */
	char *reviewed_since; /* the model was shown only what is new since this commit */
	char *branch;
	char *context; /* what the model was told of the change's purpose */
	ARRAY(struct record_file) files;
	struct strvec left_out; /* files with uncommitted edits that head lacks */

	char *model, *sandbox;
	char *image; /* as the user named it, and the start of its id; or NULL */
	ARRAY(struct record_project) projects;
	char *stack, *setup, *test; /* of all those together */
	char *settings_key;	    /* equal for reviews that may stand in for each other */
	char *environment_key;	    /* equal for as long as the same commands would give the same results */
	enum severity block_at;
	bool affected_only; /* the review was asked to run no more than the affected tests */

	enum suite_state suite_state; /* the worst, if there are several suites */
	char *suite;		      /* the same in words */
	struct test_counts tests;
	struct coverage coverage;
	struct strvec newly_failing; /* the tests that fail on head, and not on base */
	struct evidence runs;	     /* that belong to no finding */

	struct findings findings;
	struct strvec shared_dismissals; /* the ids of those in head's tree that hold for this run */
	ARRAY(struct added_dismissal) added_dismissals;
	struct strvec fixed;   /* the ids of earlier findings whose proofs pass now */
	struct strvec unclear; /* the ids of those whose proofs neither pass nor show their bugs */
	char *patch, *diff;    /* the confirmed fixes, combined */
	char *summary;	       /* the model's own words, which prove nothing */
	struct strvec notices;
	struct usage usage;
	bool replayed;		    /* the model's replies came from a recording */
	bool only_tests_unfinished; /* the model finished, and then the tests ran out of time */

	/* Not stored. */
	/* It has reviewed all that it could be shown, and each of its claims was tried. */
	bool model_finished;
	bool reused;  /* an earlier run's result, at no new cost */
	char *folder; /* where it is kept; NULL if nowhere */
};

#define AUTO_RECORD AUTO(record_release) struct record

void record_release(struct record *record);

/* The present time, in a form that sorts and is unique. The caller frees it. */
char *record_new_id(void);

void record_project_release(struct record_project *project);

/* Its root or, since several projects may be at the top, its stack there. */
const char *record_project_name(const struct record_project *project);

/* Gives an empty record its id, kind and time. */
void record_begin(struct record *record, enum run_kind kind);

/* Whether a finding, or any of a record's, is confirmed and severe enough to stop a push. */
bool record_blocks_on(const struct record *record, const struct finding *finding);
bool record_blocks(const struct record *record);

/* Whether it is a review whose model did all that there was to do, and so need not do it again. */
bool record_has_models_work(const struct record *record);

/* Puts the findings in the order of a report: by verdict, then the most severe first. */
void record_sort(struct record *record);

/* While a run has several threads, they use the record only through the calls from here to record_revise. */

/* Calls `change` with no other thread at the record, then saves it. `change` must use none of these calls. */
void record_update(struct record *record, void (*change)(struct record *record));

/* Notes how a suite did, in place of any earlier note. `project` is its place among the record's projects. */
void record_set_suite(struct record *record, size_t project, enum suite_state state, const char *words,
		      struct test_counts tests, const struct strvec *newly_failing);
void record_add_summary(struct record *record, struct span summary);
void record_add_runs(struct record *record, const struct evidence *runs);

/*
 * Lists the changed file that has this place in the change, or updates it. `reason` is NULL if it was read.
 */
void record_set_file(struct record *record, size_t index, const char *path, const char *reason);

/* Notes that an earlier finding's proof now passes, or else that it fails in some new way. */
void record_close_proof(struct record *record, const char *id, bool passes);

/* Appends a copy of each finding from this source. */
void record_copy_findings(struct record *record, enum finding_source source, struct findings *out);

/* Puts copies of `findings` in place of all that are from this source, and saves the record. */
void record_replace_findings(struct record *record, enum finding_source source,
			     const struct findings *findings);

/* Saves the record as it stands, so that a crash loses nothing. Only the last save reports a failure. */
void record_checkpoint(struct record *record);

/* Notes all that has been spent so far, and saves the record. */
void record_spend(struct record *record, struct usage usage);

/* Keeps a notice, unless it has the same one. Returns whether it was new. */
bool record_notice(struct record *record, const char *text);

/* Notes why the run cannot be complete. The first cause is kept. */
void record_fail(struct record *record, const char *format, ...) PRINTF(2, 3);

/*
 * Keeps a copy of a finding and saves the record. It replaces one with the
 * same id or, once judged, the same path and title; but only a confirmed finding replaces a confirmed one.
 * It also replaces an earlier claim that could not be tried, if it seems to be that claim again.
 */
void record_put(struct record *record, const struct finding *finding);

/* The same for a later state of a finding that it holds. Nothing happens if that has been replaced since. */
void record_revise(struct record *record, const struct finding *finding);

void usage_to_json(cJSON *json, const struct usage *usage);
struct usage usage_from_json(const cJSON *json);
cJSON *record_to_json(const struct record *record);
int record_from_json(struct record *out, const cJSON *json, struct error *err);

/* Writes review.json, the combined fix.v4a and fix.diff, and proofs/ID/ into a folder. */
int record_save(const struct record *record, const char *folder, struct error *err);
int record_load(struct record *out, const char *folder, struct error *err);

/* Whether a record has been saved in the folder. */
bool record_is_in(const char *folder);
