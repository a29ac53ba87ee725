/*
 * project/languages/local.h: the packages that lie in the repository itself, which are a workspace's members
 * and path dependencies. A folder is spelled as in struct project, and "" is the top.
 */
#pragma once

#include "project/draft.h"

/* More local packages or included files than this are not followed. */
#define LOCAL_LIMIT 2000

/* `path` as seen from `folder`, in its shortest spelling, which may start with "..". The caller frees it. */
char *local_join(const char *folder, const char *path);

/* The way from one folder to another, which starts with "." so that no tool takes it for a name. */
char *local_route(const char *from, const char *to);

/* Appends what local_join gives, unless `path` is NULL or absolute, or the list has it or is full. */
void local_add(struct strvec *list, const char *folder, const char *path);

/* Appends a workspace's glob, in the form of struct project_links. */
void local_add_glob(struct strvec *globs, const char *glob, bool excludes);

/* Appends `top`, and each folder below it that holds a `manifest` and that the globs make a member. */
void local_members(struct strvec *out, const struct fileset *files, const char *top,
		   const struct strvec *globs, const char *manifest);

/* As fileset_has, fileset_read and fileset_document, for a file in `folder`. */
bool local_has(const struct fileset *files, const char *folder, const char *name);
struct span local_read(struct fileset *files, const char *folder, const char *name);
const cJSON *local_document(struct fileset *files, const char *folder, const char *name);

/* Makes a change to this file, or to any in this folder, repeat set-up. */
void local_add_input(struct stack_draft *draft, const char *folder, const char *path);

/* Appends a space and a quoted word to a command. */
void local_add_word(struct buf *command, const char *word);

/* Appends a step, followed by " && ", that runs in `folder` although the command starts in `start`. */
void local_add_step(struct buf *command, const char *start, const char *folder, const char *step);

/* Declares that a manifest in `folder` requires `range`, which may be NULL, after the operator `prefix`. */
void local_require(struct stack_draft *draft, const char *tool, const char *prefix, const char *range,
		   const char *folder, const char *manifest);

/* The range that is declared for a tool with this weight, or NULL. */
const char *local_declared(const struct stack_draft *draft, const char *tool, enum version_weight weight);
