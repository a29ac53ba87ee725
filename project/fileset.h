/* project/fileset.h: the files of a project, listed and read from git objects. */
#pragma once

#include "project/document.h"
#include "repo/repo.h"

struct fileset {
	struct repo *repo;
	const struct oid *tree;
	const struct edits *held; /* the files themselves, in place of a tree; or NULL */
	char *folder;	     /* where in the tree the project is: NULL for the top, else ending in a slash */
	struct strvec paths; /* below that folder, sorted */
	struct buf listing;  /* the same, one a line */
	ARRAY(struct content) read;
	cJSON *documents;     /* those parsed so far, by path */
	struct error failure; /* set if a read failed; that file then counts as empty */
};

#define AUTO_FILESET AUTO(fileset_release) struct fileset

int fileset_open(struct fileset *out, struct repo *repo, const struct oid *tree, struct error *err);
void fileset_release(struct fileset *files);

/* The files that `held` leaves behind, which must outlive the set. */
void fileset_hold(struct fileset *out, const struct edits *held);

/* Fails if any read has failed. */
int fileset_check(const struct fileset *files, struct error *err);

/* The files of one folder at the top of `whole`. `folder` ends in a slash. */
void fileset_narrow(struct fileset *out, const struct fileset *whole, const char *folder);

/* The same for a folder with no slash at its end, which is "" for the top. */
void fileset_below(struct fileset *out, const struct fileset *whole, const char *folder);

bool fileset_has(const struct fileset *files, const char *path);

/* The paths, or whether there are any, whose last parts match `pattern` whole. */
void fileset_find(struct strvec *out, const struct fileset *files, const char *pattern);
bool fileset_has_any(const struct fileset *files, const char *pattern);

/* The nearest folder above `path` that holds a file called `name`: "" for the top, NULL if none does. */
char *fileset_nearest(const struct fileset *files, const char *path, const char *name);

/* A file's bytes, which last as long as the set; empty if there is no such file. */
struct span fileset_read(struct fileset *files, const char *path);

/* The same for the caller to release, for a search that would otherwise keep the whole tree in memory. */
void fileset_copy(struct content *out, struct fileset *files, const char *path);

/*
 * A file parsed by the syntax that its name implies. It lasts as long as the set; NULL if missing or
 * malformed.
 */
const cJSON *fileset_document(struct fileset *files, const char *path);

bool fileset_matches(struct fileset *files, const char *path, const char *pattern);

/* Whether one of the first few files that fileset_find gives for `paths` has text that matches `pattern`. */
bool fileset_any_matches(struct fileset *files, const char *paths, const char *pattern);
