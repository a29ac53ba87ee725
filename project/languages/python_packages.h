/*
 * project/languages/python_packages.h: what Python's manifests say of local packages and of Python's version.
 */
#pragma once

#include "project/draft.h"

#define PYPROJECT "pyproject.toml"

/* What an installation takes from the tree. */
struct python_locals {
	struct strvec lists;	/* requirement and constraint files */
	struct strvec archives; /* wheels, source archives, and folders of them */
	struct strvec packages; /* folders */
	struct strvec linked;	/* those of them that are installed as links */
};

#define AUTO_PYTHON_LOCALS AUTO(python_locals_release) struct python_locals

void python_locals_release(struct python_locals *locals);

/*
 * Adds what one line of a requirement file, or the arguments of pip, take from the tree when run in `folder`.
 */
void python_locals_add_words(struct python_locals *locals, const struct fileset *files, const char *folder,
			     struct span words);

/* Adds all that the lists and the packages lead to, for an installation that runs in `folder`. */
void python_locals_follow(struct python_locals *locals, struct fileset *files, const char *folder);

/* Appends the requirement files in `folder`, and in the folders below it that usually hold them. */
void python_requirement_files(struct strvec *out, const struct fileset *files, const char *folder);

/* Appends the folders of the workspace and then of its members. */
void python_members(struct strvec *out, const struct stack_draft *draft);

/* The name that a requirement starts with, in the spelling by which names compare. The caller frees it. */
char *python_name(const char *requirement);

/* As in struct language. */
void python_read_links(struct project_links *out, struct fileset *files);
void python_read_needs(struct stack_draft *draft);
