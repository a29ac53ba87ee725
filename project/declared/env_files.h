/* project/declared/env_files.h: the .env files and examples that a repository has committed. */
#pragma once

#include "project/draft.h"

/* Sets the variables of the .env file at `path`. If it is not committed, an example of it stands in. */
void env_file_read(struct strvec *out, struct fileset *tree, const char *path);

/* The variables of the files in the project's folder and in those above it. */
struct env_files {
	struct strvec examples;	 /* from examples, and from files for tests */
	struct strvec committed; /* from .env itself, which the project can read without help */
	char *source;		 /* the nearest of the files, or NULL */
};

#define AUTO_ENV_FILES AUTO(env_files_release) struct env_files

void env_files_read(struct env_files *out, const struct stack_draft *draft);
void env_files_release(struct env_files *files);

/* Has every command find each .env that is committed only as an example. */
void env_files_provide(struct stack_draft *draft);
