/* agent/referee/proof.h: runs a finding's proof once, in a fresh workspace. */
#pragma once

#include "agent/referee/referee.h"

enum proof_outcome {
	PROOF_PASSED,
	PROOF_SHOWED,	 /* it failed, showing failure_text */
	PROOF_FAILED,	 /* in some other way */
	PROOF_NOT_FOUND, /* exit 126 or 127: its command did not run */
	PROOF_TIMED_OUT,
	PROOF_TAMPERED, /* it failed after writing to a file that the fix touches */
	PROOF_NO_ROOM,	/* its files could not be written to that tree; `err` says why */
};

struct proof_run {
	const char *gate;
	enum side side;
	const struct edits *edits; /* made beside the proof's files; may be NULL */
	const struct edits *decoy; /* laid over those; may be NULL */
	bool with_fix;		   /* they include a fix */
	bool is_repeated;	   /* it is one of a pair, so a build pays */
	struct evidence *runs;	   /* gets the run; may be NULL */
	const struct halt *halt;   /* these two are as in a trial */
	struct meter *meter;
};

/* Fails only if the lab does. */
int proof_run(const struct referee *referee, const struct finding *finding, const struct proof_run *run,
	      enum proof_outcome *out, struct error *err);

/* Whether the proof passes on head with some fix, leaving no evidence. No pair is tried twice. */
int proof_passes_with(const struct referee *referee, const struct finding *finding, const struct edits *fix,
		      bool *out, struct error *err);
