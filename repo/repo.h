/* repo/repo.h: reads a git repository, and never writes to it. Any thread may use one. */
#pragma once

#include "util/edits.h"
#include "util/halt.h"
#include "util/strvec.h"

/* An object's name in hex, of either length. */
struct oid {
	char hex[65];
};

struct oid oid_of(struct span hex);

struct repo;

#define AUTO_REPO AUTO(repo_release) struct repo

/* Opens the repository that holds `folder`. NULL: the current folder's, heeding GIT_DIR as git does. */
int repo_open(struct repo **out, const char *folder, struct error *err);

/*
 * The same, but under the name `key` in the cache, so that it shares trees and layers with others of that
 * name.
 */
int repo_open_as(struct repo **out, const char *folder, const char *key, struct error *err);

void repo_release(struct repo **repo);

/* Until it is given NULL, `halt` stops git, as in a fetch that stalls. Call it between uses. */
void repo_heed(struct repo *repo, const struct halt *halt);

/*
 * Absolute paths: the top of the work tree (NULL if bare), the folder that linked worktrees share, and its
 * objects.
 */
const char *repo_root(const struct repo *repo);
const char *repo_common_folder(const struct repo *repo);
const char *repo_objects_folder(const struct repo *repo);

/* Names this repository in the cache. */
const char *repo_key(const struct repo *repo);

/*
 * Runs `git ARGUMENTS` at the repository's root. Its output goes to `out`, which may be NULL.
 * Commands that only read (log, merge-base, rev-list and the like) also see the commits that assay made.
 */
int repo_git(struct repo *repo, struct buf *out, const char *const *arguments, struct error *err);

/* The commit that `revision` names; an ERROR_INPUT if none. */
int repo_resolve(struct repo *repo, struct oid *out, const char *revision, struct error *err);

/* The tree of a commit. */
int repo_tree_of(struct repo *repo, struct oid *out, const struct oid *commit, struct error *err);

/*
 * Appends "name=value" for each assay.* key, with the name in lower case and without "assay.", in the order
 * in which later ones win; a key with no value gets "true". `repo` may be NULL, for the user's own files.
 */
int repo_config(struct repo *repo, struct strvec *out, struct error *err);

/* The same for UTF-8 text, which includes no other file. Other sections' keys keep their full names. */
int config_parse(struct strvec *out, struct span text, const char *name, struct error *err);

/* A file of a tree, as a patch_source reads it: `*out` stays zeroed if nothing is there. */
int repo_read(struct repo *repo, struct content *out, const struct oid *tree, const char *path,
	      struct error *err);

/* The paths of all the files in a tree, sorted. */
int repo_list(struct repo *repo, struct strvec *out, const struct oid *tree, struct error *err);
