/* agent/referee/gate.h: the tests that a finding must pass. docs/referee.md describes each. */
#pragma once

#include "agent/referee/fix_tests.h"
#include "agent/referee/proof_series.h"

enum gate_outcome {
	OUTCOME_PASSED,
	OUTCOME_REFUSED,   /* the judgement's reason says what would have passed */
	OUTCOME_UNDECIDED, /* the proof could not be tried to its end; the reason says why */
	OUTCOME_ERROR,	   /* the lab failed, and `err` says how; nothing was learnt */
};

typedef enum gate_outcome gate_function(const struct referee *referee, struct finding *finding,
					struct proof_series *series, struct error *err);

/* The first gate reads the finding, runs nothing, and works out `finding->fix` from its patch. */
gate_function gate_shape;
gate_function gate_fails, gate_fixed, gate_origin;

/* The last gate only starts the tests, and leaves the finding awaiting them. Their ruling comes later. */
gate_function gate_suite;
void gate_take_suite_ruling(const struct referee *referee, struct finding *finding,
			    const struct suite_ruling *ruling);

/* For tests that will give no ruling. The finding stands only if something else has upheld it. */
void gate_do_without_suite(struct finding *finding);

enum gate_outcome gate_refuse(struct finding *finding, const char *format, ...) PRINTF(2, 3);

/*
 * A carried finding whose fix is refused loses the fix, and passes. Any other outcome is returned as it is.
 */
enum gate_outcome gate_excuse_old_fix(struct finding *finding, enum gate_outcome outcome);
