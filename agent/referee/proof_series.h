/*
 * agent/referee/proof_series.h: the runs of one proof that the gates decide by: two each on head, with the
 * fix and on base. They can be started ahead, side by side, and the gates take the results in their own
 * order.
 */
#pragma once

#include "agent/referee/proof.h"
#include "util/parallel.h"

/* All that proof_run gave. */
struct proof_result {
	int status;
	struct error err;
	enum proof_outcome outcome;
	struct evidence evidence;
};

/* The runs for one gate. On head and with the fix, the second has a decoy. */
struct proof_pair {
	struct proof_series *series;
	enum gate gate;
	struct task task;
	size_t made, taken;
	struct proof_result runs[2];
};

/* All zero but for `referee` is one that has not begun. It must not move. */
struct proof_series {
	const struct referee *referee;
	struct finding finding; /* a copy, since the gates change theirs */
	struct halt halt;
	struct proof_pair pairs[3];
};

#define AUTO_PROOF_SERIES AUTO(proof_series_release) struct proof_series

/* Ends the runs that are still going on. */
void proof_series_release(struct proof_series *series);

/* For a finding that has passed the shape gate. Any earlier runs are ended, and nothing runs yet. */
void proof_series_begin(struct proof_series *series, const struct finding *finding);

/* Starts the runs with the fix and on base in the background. Call it at most once. */
void proof_series_run_ahead(struct proof_series *series);

/*
 * As proof_run, for a gate's next run, which is appended to `runs`. It is made now unless it was made ahead.
 */
int proof_series_next(struct proof_series *series, enum gate gate, struct evidence *runs,
		      enum proof_outcome *out, struct error *err);
