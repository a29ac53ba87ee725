/* agent/brief/search.h: finds lines in a tree, from git's objects. */
#pragma once

#include "repo/repo.h"

struct search {
	const char *pattern; /* PCRE2, tried on redacted text, so that no pattern can spell a secret out */
	const char *glob;    /* as path_matches has it; NULL: every text file */
	size_t limit;	     /* bytes of results */
	const struct halt *halt;
};

/* Appends "path:line: text" for each match, and a last line if there were none, or more than fit. */
int search_tree(struct buf *out, struct repo *repo, const struct oid *tree, const struct search *search,
		struct error *err);
