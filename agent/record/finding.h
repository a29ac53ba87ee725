/* agent/record/finding.h: a claim, its proof and its fix, and what the referee made of them. */
#pragma once

#include "agent/record/evidence.h"
#include "agent/record/fix_lines.h"
#include "repo/range.h"
#include "util/edits.h"

enum verdict {
	VERDICT_UNJUDGED, /* the claim could not be tried, or the review ended first */
	VERDICT_CONFIRMED,
	VERDICT_PRE_EXISTING,
	VERDICT_DISPUTED,
	VERDICT_DISMISSED, /* never in a judgement: see finding_verdict */
	VERDICT_DROPPED,
	VERDICT_COUNT,
};

enum gate {
	GATE_NONE,
	GATE_SHAPE,
	GATE_FAILS,
	GATE_FIXED,
	GATE_ORIGIN,
	GATE_SUITE,
	GATE_CHALLENGE,
	GATE_COUNT,
};

enum origin {
	ORIGIN_UNKNOWN,
	ORIGIN_REGRESSION,
	ORIGIN_NEW_CODE,
	ORIGIN_COUNT,
};

enum severity {
	SEVERITY_LOW,
	SEVERITY_MEDIUM,
	SEVERITY_HIGH,
	SEVERITY_COUNT,
};

/* Who made the claim. Only a model's findings have a proof that can be run again on its own. */
enum finding_source {
	SOURCE_MODEL,
	SOURCE_SUITE,
	SOURCE_SETUP,
	SOURCE_CHECK,
	SOURCE_COUNT,
};

/* How far the project's own tests have got with a proven finding's fix. */
enum fix_testing {
	FIX_TESTED, /* or there is nothing to wait for */
	FIX_BEING_TESTED,
	FIX_UNTESTED, /* they did not finish */
};

/* Whether a proof is a test that the project's suite collects, and that passes there with the fix. */
enum membership {
	MEMBERSHIP_UNKNOWN,
	MEMBERSHIP_YES,
	MEMBERSHIP_NO,
};

/* As JSON spells them; GATE_NONE and ORIGIN_UNKNOWN are NULL. */
extern const char *const verdict_names[VERDICT_COUNT];
extern const char *const gate_names[GATE_COUNT];
extern const char *const origin_names[ORIGIN_COUNT];
extern const char *const severity_names[SEVERITY_COUNT];

#define FINDING_ID_LENGTH 8
#define FINDING_NO_PATH "." /* of a finding that names no file */

/* What the referee made of a finding. Only agent/referee/ writes one. All zero is unjudged. */
struct judgement {
	enum verdict verdict;
	enum gate gate; /* the gate that stopped it, or that could not decide */
	char *reason;
	enum origin origin;
	struct evidence runs;
	enum fix_testing testing;
	enum membership in_suite;
	bool failure_moved; /* a carried proof fails without its failure_text. Not stored */
	bool unfounded;	    /* the proof passes on head, with no sign of its failure_text. Not stored */
	bool challenged;    /* the challenge upheld it */
	bool mends_suite;   /* head's suite fails, and passes with the fix */
};

/* The user's word that a bug is meant. It lies beside the judgement, so that it can be taken back. */
struct dismissal {
	char *id; /* of the finding that the user dismissed, which may be a twin of this one; NULL if none */
	char *reason;
};

/* Its text is redacted, but untrusted. `title`, `path`, `explanation` and `test_command` are never NULL. */
struct finding {
	char id[FINDING_ID_LENGTH + 1]; /* hex; a bug keeps it from review to review */
	enum finding_source source;
	enum severity severity;
	char *title, *path, *explanation, *expected_because;
	int line;

	struct edits proof; /* files to add */
	char *test_command, *failure_text;

	/* V4A: as submitted at first, and made anew from the bytes once they pass the `fixed` gate. */
	char *patch;
	char *diff;		    /* the verified fix as a unified diff; NULL if there is none */
	struct fix_lines fix_lines; /* the same as ranges of lines */
	struct edits fix;	    /* the same as edits to head. Not stored */
	bool separate;		    /* its fix is not in the combined patch */

	struct judgement judgement;
	struct dismissal dismissal;
	char *carried_from; /* the run that first confirmed it, if not this one */
	bool merged; /* its fix was submitted to mend other findings too, whose own fixes conflict with it */

	/* Not stored. */
	int turn;	       /* of the conversation, in which it was submitted; 0 if it was not */
	bool unsure;	       /* its author would give it up if it proved false or old */
	bool challenged_early; /* it has been put to the challenge once, whatever came of that */
	bool is_open;	       /* the ledger has its proof as open on this branch */
	/* It is open, and base is an earlier state of this branch, so base having the bug is no excuse. */
	bool base_is_own;
};

struct findings {
	struct finding *items;
	size_t len;
};

#define AUTO_FINDING AUTO(finding_release) struct finding
#define AUTO_FINDINGS AUTO(findings_release) struct findings

void finding_release(struct finding *finding);
struct finding finding_copy(const struct finding *finding);

/* Sets the id from what tells this finding from others. */
void finding_name(struct finding *finding, const char *const *facts);

/* Forgets the judgement, the verified fix and any dismissal, so that the finding can be judged again. */
void finding_reopen(struct finding *finding);

/*
 * The verdict and its reason as the user is told them: a dismissal's if there is one, else the judgement's.
 */
enum verdict finding_verdict(const struct finding *finding);
const char *finding_reason(const struct finding *finding);

/* Whether its proof was seen to fail and its fix to work. Only such a finding can be dismissed. */
bool finding_is_proven(const struct finding *finding);

/*
 * Whether it has passed every gate but the suite, which is still running. Meanwhile it counts as confirmed.
 */
bool finding_awaits_tests(const struct finding *finding);

/* Whether it is such a finding, and would be unjudged if the review ended now: no challenge has upheld it. */
bool finding_is_provisional(const struct finding *finding);

/* Whether it stands for a call that never arrived in usable form. */
bool finding_is_unreadable(const struct finding *finding);

/* Covers the finding with a copy of `dismissal`, or with none if that is NULL. */
void finding_dismiss(struct finding *finding, const struct dismissal *dismissal);

/* The patch that a user may apply, or NULL: only confirmed and pre-existing findings offer theirs. */
const char *finding_patch(const struct finding *finding);

/* Whether it offers a patch, and its `fix_lines` give exactly the verified bytes. */
bool finding_has_exact_lines(const struct finding *finding);

/* The file of its fix's first site, or else its own. */
const char *finding_site_path(const struct finding *finding);

void finding_to_json(cJSON *json, const struct finding *finding);
int finding_from_json(struct finding *out, const cJSON *json, struct error *err);

/* Reads the arguments of a submit_finding call. The error says what would have been accepted. */
int finding_from_submission(struct finding *out, const cJSON *arguments, struct error *err);

/*
 * The same for another program's agent, which may have read real secrets, unlike our model. A secret is taken
 * to be real, and is redacted, if base, head or any file in the work tree holds it.
 */
int finding_from_agent(struct finding *out, const cJSON *arguments, struct repo *repo,
		       const struct range *range, struct error *err);

/* Reads a list of {path, content} at `key`, which may be absent. */
int files_from_json(struct edits *out, const cJSON *object, const char *key, struct error *err);

void findings_release(struct findings *findings);
struct finding *findings_find(const struct findings *findings, const char *id);
void findings_remove(struct findings *findings, struct finding *finding);
size_t findings_count(const struct findings *findings, enum verdict verdict);
