/*
 * agent/referee/proof_facts.h: what has been learnt of proofs beyond their gates: which other fixes they pass
 * with, and whether the suite runs them. Any thread may use it.
 */
#pragma once

#include "agent/referee/riders.h"

struct proof_facts {
	pthread_mutex_t mutex; /* guards the rest */
	ARRAY(struct candidate *) candidates;
	struct strvec passing, failing; /* keys of proofs with fixes */
};

void proof_facts_release(struct proof_facts *facts);

/* Copies a proven finding's proof, if it looks like a test. */
void proof_facts_add(struct proof_facts *facts, const struct finding *finding);

/* Gives the proofs that pass with `fix`, of which it is not yet known whether the suite runs them. */
void proof_facts_choose_riders(struct riders *out, struct proof_facts *facts, const struct edits *fix);
void proof_facts_learn(struct proof_facts *facts, const struct riders *riders);

/* Whether the suite has been seen to run a finding's proof. */
enum membership proof_facts_membership(struct proof_facts *facts, const struct finding *finding);

/* Keeps whether a proof passes with some fix, and gives that back; false if it is not known. */
void proof_facts_remember(struct proof_facts *facts, const struct finding *finding, const struct edits *fix,
			  bool passes);
bool proof_facts_recall(bool *passes, struct proof_facts *facts, const struct finding *finding,
			const struct edits *fix);
