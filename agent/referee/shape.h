/* agent/referee/shape.h: the first gate, which reads a finding and runs nothing. */
#pragma once

#include "agent/lab/lab.h"
#include "agent/record/finding.h"

/* Each refusal is an ERROR_INPUT that says what would have passed. */
int shape_check_proof(const struct finding *finding, struct lab *lab, struct error *err);

/* Also works out `finding->fix` from its patch. */
int shape_check_fix(struct finding *finding, struct lab *lab, struct error *err);

/* What a V4A patch does to a tree. */
int shape_plan(struct edits *out, struct repo *repo, const struct oid *tree, const char *patch,
	       struct error *err);
