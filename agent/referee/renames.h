/* agent/referee/renames.h: a proof may fail on base only because the change gave an old thing a new name. */
#pragma once

#include "agent/referee/proof.h"

/*
 * For a proof that fails on base without its failure_text. Runs it there again with the renamed files at
 * their new paths, and then with the old names of files and definitions put into it. If either run shows the
 * bug, `*outcome` becomes PROOF_SHOWED and the finding gets that run as evidence.
 */
int renames_try_base(const struct referee *referee, struct finding *finding, enum proof_outcome *outcome,
		     struct error *err);
