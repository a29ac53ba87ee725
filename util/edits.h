/* util/edits.h: files before and after a change. Patches, proofs and sandbox runs all speak in these. */
#pragma once

#include "util/buf.h"

/* What is at a path. All zero is "nothing". */
struct content {
	bool exists, executable;
	struct buf bytes;
};

struct edit {
	char *path;	  /* relative to the tree, as path_confine gives it */
	char *moved_from; /* for a file that a move created: the edit that removes its old name */
	struct content before, after;
};

/* Names each path once. All zero is empty. */
struct edits {
	struct edit *items;
	size_t len;
};

#define AUTO_CONTENT AUTO(content_release) struct content
#define AUTO_EDITS AUTO(edits_release) struct edits

void content_release(struct content *content);
struct content content_copy(const struct content *content);
bool content_equal(const struct content *a, const struct content *b);

void edits_release(struct edits *edits);

/* The edit of `path`, or NULL. */
struct edit *edits_find(const struct edits *edits, const char *path);

/* Makes `path` hold a copy of `bytes` afterwards, adding an edit for it if there is none. */
struct edit *edits_put(struct edits *edits, const char *path, struct span bytes);

/* Copies every edit of `from` into `edits`, in place of any for the same path. */
void edits_add_all(struct edits *edits, const struct edits *from);
