/*
 * agent/change/objects.h: blobs and trees, read by libgit2.
 *
 * libgit2 is given the object database alone. It never sees the index, the refs or the configuration, whose
 * newer formats it refuses or misreads.
 */
#pragma once

#include "agent/change/repo.h"

#define TREE_ENTRY_LIMIT 1000000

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

struct oids {
	struct oid *items;
	size_t len;
};

#define AUTO_LISTING AUTO(listing_release) struct listing
#define AUTO_OIDS AUTO(oids_release) struct oids

void listing_release(struct listing *listing);
void oids_release(struct oids *oids);
bool entry_is_file(const struct entry *entry);

/* "a file", "a folder", "a symbolic link" or "a submodule". */
const char *entry_kind(const struct entry *entry);

/* For repo_open. libgit2 starts in the background, since it spends milliseconds on certificates. */
struct objects *objects_start(void);
void objects_release(struct objects **objects);

/* Returns once libgit2 may be called, and sees all that assay has made so far. */
int objects_ready(struct repo *repo, struct error *err);

/* Whether the object can be read without fetching. */
bool object_is_here(struct repo *repo, const struct oid *id);

/* In a partial clone, has git fetch those that are missing, all at once. */
int objects_fetch(struct repo *repo, const struct oids *ids, const struct halt *halt, struct error *err);
int listing_fetch(struct repo *repo, const struct listing *listing, const struct halt *halt,
		  struct error *err);

/* These fetch what is missing, one object at a time. */
int object_size(size_t *out, struct repo *repo, const struct oid *id, struct error *err);
int object_read(struct buf *out, struct repo *repo, const struct oid *id, struct error *err);
int tree_find(struct entry *out, struct repo *repo, const struct oid *tree, const char *path,
	      struct error *err);

/* Refuses a tree that git would not check out, for a name such as ".." or ".git". */
int tree_list(struct listing *out, struct repo *repo, const struct oid *tree, struct error *err);

/* "what failed: libgit2's reason" as an ERROR_FATAL. Returns -1. */
int libgit2_failure(struct error *err, const char *what);
