/* repo/tree.h: what a git tree holds. */
#pragma once

#include "repo/objects.h"

#define TREE_ENTRY_LIMIT 1000000
#define TREE_CHANGE_LIMIT 20000
#define TREE_PATH_BYTES 2048

enum {
	MODE_FOLDER = 0040000,
	MODE_FILE = 0100644,
	MODE_PROGRAM = 0100755,
	MODE_LINK = 0120000,
	MODE_SUBMODULE = 0160000,
};

struct entry {
	char *path;    /* owned by a listing; NULL elsewhere */
	unsigned mode; /* 0: nothing is there */
	struct oid id;
};

/* In git's order, with each folder before what it holds. */
struct listing {
	struct entry *items;
	size_t len;
};

#define AUTO_LISTING AUTO(listing_release) struct listing

bool entry_is_file(const struct entry *entry);

/* "a file", "a folder", "a symbolic link" or "a submodule". */
const char *entry_kind(const struct entry *entry);

void listing_release(struct listing *listing);

/* In a partial clone, fetches all the listing's missing files at once. */
int listing_fetch(struct repo *repo, const struct listing *listing, const struct halt *halt,
		  struct error *err);
int tree_fetch(struct repo *repo, const struct oid *tree, struct error *err);

/* Follows no link. */
int tree_find(struct entry *out, struct repo *repo, const struct oid *tree, const char *path,
	      struct error *err);

/* Refuses a tree that git would not check out, for a name such as ".." or ".git". */
int tree_list(struct listing *out, struct repo *repo, const struct oid *tree, struct error *err);

/*
 * Returns 1 if either tree has more than `limit` files and folders that the other lacks, else 0 or -1. It
 * stops at the limit: a few small trees that name each other can stand for a billion paths.
 */
int tree_differs_in_more(struct repo *repo, const struct oid *base, const struct oid *head, size_t limit,
			 struct error *err);

/*
 * Appends the path of each file that differs. False if some are left out, as those past TREE_CHANGE_LIMIT
 * are.
 */
bool tree_changed_paths(struct strvec *out, struct repo *repo, const struct oid *base,
			const struct oid *head);
