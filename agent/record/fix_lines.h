/* agent/record/fix_lines.h: a verified fix as ranges of lines, and the digests that identify its bug. */
#pragma once

#include "util/hash.h"
#include "util/json.h"

/* One hunk without its outer context. A hunk that only inserts keeps one line of context. */
struct replacement {
	char *path;
	int first, last; /* lines of head, counted from 1 */
	char *old, *new; /* with their line endings */
};

struct fix_lines {
	ARRAY(struct replacement) replacements;
	/* The replacements do not give the verified bytes: a file is added, say, or text is redacted. */
	bool partial;
	/*
	 * A bug gets a new title, proof and id whenever a model finds it afresh, but its faulty lines stay
	 * the same. These are digests of the lines that the fix removes, or of the two between which it
	 * inserts.
	 */
	struct strvec sites;
	char *path; /* of the first site; NULL if there is none */
};

void fix_lines_release(struct fix_lines *fix);
struct fix_lines fix_lines_copy(const struct fix_lines *fix);

/* Adds the hunk that starts at line `first` of `path`. Each of its lines starts with ' ', '-' or '+'. */
void fix_lines_add_hunk(struct fix_lines *fix, const char *path, int first, const struct strvec *hunk);

/* Appends every site that a fix to this file could have. */
void fix_sites_in(struct strvec *out, struct span file);

cJSON *fix_lines_to_json(const struct fix_lines *fix);
struct fix_lines fix_lines_from_json(const cJSON *json);
