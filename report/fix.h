/* report/fix.h: a finding's verified fix as ranges of lines, and what tells its bug from others. */
#pragma once

#include "agent/record/finding.h"
#include "util/hash.h"

/* One hunk without its outer context, but for one line of it where the hunk only inserts. */
struct replacement {
	char *path;
	int first, last;     /* lines of head, from 1 */
	struct buf old, new; /* with their line endings */
};

struct fix {
	ARRAY(struct replacement) replacements;
	bool exact; /* they give the verified bytes: no file comes or goes, and nothing is redacted */

	/*
	 * A bug's title, proof and id are new whenever a model finds it afresh, but its faulty lines are not.
	 * These are digests of the lines that the fix removes, or of the two between which it inserts.
	 */
	struct strvec sites;
	char *path; /* of the first of them; the finding's own if there are none */
};

#define AUTO_FIX AUTO(fix_release) struct fix

void fix_release(struct fix *fix);
void fix_read(struct fix *out, const struct finding *finding);

/* Survives moved lines, indentation and, if there is a fix, rewording. */
struct digest fix_fingerprint(const struct fix *fix, const struct finding *finding);

/* Appends every site that a fix to this file could have. */
void fix_sites_in(struct strvec *out, struct span file);

/* Reads the first line and the count of one side, '-' or '+', from a line "@@ -1,2 +3,4 @@". */
bool hunk_header_read(struct span line, char side, int *first, int *count);
