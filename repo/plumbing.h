/* repo/plumbing.h: the inside of a repo, and how this folder runs git on it. */
#pragma once

#include "repo/repo.h"
#include "util/process.h"

#define EMPTY_TREE "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

/* Nothing here changes while it is in use; `objects` has its own locks. */
struct repo {
	char *root, *common_folder, *objects_folder, *index_file;
	char *key;
	char *own_objects; /* the cache entry for the objects that assay makes; it may not exist */
	char *alternates;  /* GIT_ALTERNATE_OBJECT_DIRECTORIES as we were given it, or NULL */
	bool shallow;
	struct strvec env; /* for git */
	const struct halt *halt;
	struct objects *objects;
};

struct plumbing {
	const char *const *arguments;
	const char *const *env; /* NAME=value, over the repository's */
	struct span input;
	const char *write_to; /* the folder that takes new objects, in place of the user's */
	bool own_objects;     /* whether git sees the objects that assay has made */
	bool hooks;	      /* whether the user's hooks may run */
	const struct halt *halt;
};

/* Our environment, without the variables that would point git at a repository or change its output. */
void plumbing_environment(struct strvec *out);

/* Runs git with exactly the arguments and environment of `process`, whose argv lacks the program. */
int plumbing_spawn(struct process_result *result, struct process process, struct error *err);

/* Fails only if git could not be run. */
int plumbing_run(struct process_result *result, const struct repo *repo, const struct plumbing *call,
		 struct error *err);

/* Appends git's output to `out`, which may be NULL. A status but 0 fails, with git's complaint. */
int plumbing_output(struct buf *out, const struct repo *repo, const struct plumbing *call, struct error *err);

/* For a command that prints one object's name. */
int plumbing_oid(struct oid *out, const struct repo *repo, const struct plumbing *call, struct error *err);

/* Appends "key\nvalue" for each key of the user's configuration that matches. `repo` may be NULL. */
int plumbing_config(struct strvec *out, const struct repo *repo, const char *pattern, struct error *err);

/* The first line of what git said about a failure, without "fatal: ". */
struct span plumbing_complaint(const struct process_result *result);
