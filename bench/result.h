/* bench/result.h: one attempt at one review, as result.json keeps it beside the review's own files. */
#pragma once

#include "agent/record/record.h"

#define RESULT_FORMAT 1
#define RESULTS_FOLDER "reviews"

enum result_state {
	RESULT_UNFINISHED, /* interrupted, or made again since: only its cost counts */
	RESULT_SCORED,
	RESULT_BROKEN, /* the case is at fault or cannot be run, and no model was asked */
	RESULT_STATE_COUNT,
};

struct bug_score {
	char *name;
	bool found, fixed;
};

struct result {
	char *id; /* random; a copy of the folder has the same */
	char *model;
	char *conditions; /* a digest of the settings that make two rows comparable */
	char *case_name, *case_digest;
	int run; /* from 1 */
	bool diff_only;

	enum result_state state;
	bool complete, blocked;
	char *reason;		      /* why it is incomplete or broken */
	ARRAY(struct bug_score) bugs; /* a control has none */
	int stopped[GATE_COUNT];      /* findings, by the gate that stopped them */
	double seconds;
	struct usage usage;

	char *folder; /* not stored */
};

struct results {
	struct result *items;
	size_t len;
};

#define AUTO_RESULT AUTO(result_release) struct result
#define AUTO_RESULTS AUTO(results_release) struct results

void result_release(struct result *result);
void results_release(struct results *results);

/* "MODEL", or "MODEL (diff only)". The caller frees it. */
char *result_label(const struct result *result);

/* Equal for all attempts at the same review. The caller frees it. */
char *result_slot(const struct result *result);

int result_save(const struct result *result, struct error *err);

/* Appends every result of the benchmark in `folder`. What an unfinished one cost is read from its trail. */
int results_load(struct results *out, const char *folder, struct error *err);

/* Adds what `more` used to `sum`. If either cost is unknown, so is the sum's. */
void usage_add(struct usage *sum, const struct usage *more);
