/*
 * repo/objects.h: git's objects, read by libgit2.
 *
 * libgit2 is given the object database alone. It never sees the index, the refs or the configuration, whose
 * newer formats it refuses or misreads.
 */
#pragma once

#include "repo/repo.h"

struct git_repository;
struct git_tree;

struct oids {
	struct oid *items;
	size_t len;
};

#define AUTO_OIDS AUTO(array_release) struct oids

/* For repo_open. libgit2 starts in the background, since it spends milliseconds on certificates. */
struct objects *objects_start(void);
void objects_release(struct objects **objects);

/* Returns once libgit2 may be called, and sees all that assay has made so far. */
int objects_ready(struct repo *repo, struct error *err);

/* Makes and holds the cache's folder for the objects that assay makes. */
int objects_make_own(struct repo *repo, struct error *err);

/*
 * A repository that reads all the objects, and keeps what is written to it in memory alone. It is borrowed.
 */
int objects_writer(struct git_repository **out, struct repo *repo, struct error *err);

/* Whether the object can be read without fetching. */
bool object_is_here(struct repo *repo, const struct oid *id);

/* In a partial clone, has git fetch those that are missing, all at once. */
int objects_fetch(struct repo *repo, const struct oids *ids, const struct halt *halt, struct error *err);

/* These fetch what is missing, one object at a time. */
int object_size(size_t *out, struct repo *repo, const struct oid *id, struct error *err);
int object_read(struct buf *out, struct repo *repo, const struct oid *id, struct error *err);
int object_open_tree(struct git_tree **out, struct repo *repo, const struct oid *id, struct error *err);
