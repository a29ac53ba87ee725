/*
 * agent/referee/decoy.h: files that read like one version and behave like the other. Running a proof on
 * them tells one that observes behaviour from one that greps or checksums the source. A decoy must never
 * behave differently itself, so a file that the product reads as text, such as a template, gets none.
 * In each edit, `before` is the plain file that the decoy stands in for.
 */
#pragma once

#include "repo/repo.h"

/* Head's files, with the lines that the fix adds appended as comments. */
int decoy_of_head(struct edits *out, const struct edits *fix, struct repo *repo, const struct oid *head,
		  struct error *err);

/* Some of the fixed files, with the lines that the fix removes appended as comments. */
int decoy_of_fix(struct edits *out, const struct edits *fix, struct repo *repo, const struct oid *head,
		 struct error *err);
