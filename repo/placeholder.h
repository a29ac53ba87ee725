/* repo/placeholder.h: files whose real content only a git filter can supply, and so no sandbox has. */
#pragma once

#include "repo/draft.h"
#include "util/observer.h"

/* The paths of such files. All zero is none. */
struct placeholders {
	struct strvec pointers; /* to data in Git LFS */
	struct strvec ciphertexts;
};

#define AUTO_PLACEHOLDERS AUTO(placeholders_release) struct placeholders

void placeholders_release(struct placeholders *placeholders);

/* Adds `path` if it is one, given the value of its `filter` attribute and the bytes that git stores. */
void placeholders_consider(struct placeholders *placeholders, const char *path, const char *filter,
			   struct span bytes);

/* The lists are kept in the snapshot's folder, so that a tree is searched only once. */
int placeholders_save(const struct placeholders *placeholders, const struct draft *draft, struct error *err);
int placeholders_load(struct placeholders *out, const char *folder, struct error *err);

void placeholders_notice(const struct placeholders *placeholders, const struct observer *observer);
