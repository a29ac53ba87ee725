/* tests/unit/project/made_up_host.h: detection for a user whose home and programs are made up. */
#pragma once

#include "project/stack.h"
#include "tests/unit/project/held_files.h"
#include "tests/unit/test.h"
#include "util/file.h"
#include "util/process.h"

/* A program that prints its version. */
#define SAYS(version) ("#!/bin/sh\necho " version "\n")

static char host_home[] = "/tmp/assay-host-XXXXXX";
static struct repo *host_repo;

/* `files` holds a path below the home, its text, the next path, and so on. */
static inline void host_write(const char *const *files)
{
	for (; *files; files += 2) {
		AUTO_FREE char *path = xformat("%s/%s", host_home, files[0]);

		assert_int_equal(file_write(path, span_of(files[1]), 0755, &(struct error){0}), 0);
	}
}

/* PATH is ~/bin, and ~/mamba as well if the user is to have micromamba. */
static inline void host_set_path(bool micromamba)
{
	AUTO_FREE char *path = xformat("%s/bin:%s/%s", host_home, host_home, micromamba ? "mamba" : "none");

	setenv("PATH", path, 1);
}

static inline void host_make(const char *const *files)
{
	struct error err;

	assert_non_null(mkdtemp(host_home));
	AUTO_FREE char *folder = xformat("%s/repository", host_home);

	clearenv();
	setenv("HOME", host_home, 1);
	setenv("PATH", "/usr/bin:/bin", 1);
	assert_ok(process_output(NULL, &(struct process){STRINGS("git", "init", "-q", folder)}, &err), err);
	assert_ok(repo_open(&host_repo, folder, &err), err);
	host_write(STRINGS("mamba/micromamba", SAYS("2.0.0")));
	host_write(files);
	host_set_path(false);
}

static inline int host_remove(void **state __attribute__((unused)))
{
	repo_release(&host_repo);
	folder_remove(host_home);
	return 0;
}

/* The stack of the project in the folder `root` of a tree that holds `files`. */
static inline struct stack host_detect(const struct language *language, const char *root,
				       const char *const *files, const struct stack_overrides *overrides)
{
	AUTO_EDITS held = {0};
	AUTO_FILESET tree = {0};
	AUTO_PROJECT project = {xstrdup(root), language, xstrdup(root)};
	struct stack stack = {0};
	struct error err;

	put_files(&held, files);
	fileset_hold(&tree, &held);
	tree.repo = host_repo;
	assert_ok(stack_detect(&stack, &tree, &project, overrides,
			       &(struct stack_places){"/h", "/p", "http://127.0.0.1:81"}, &err),
		  err);
	return stack;
}

/* For a text that may be NULL: it must hold `part`, or be NULL if that is. */
static inline void assert_holds(const char *text, const char *part)
{
	if (part)
		assert_contains(text ? text : "(none)", part);
	else
		assert_string_equal(text ? text : "(none)", "(none)");
}

static inline void assert_lists(const struct strvec *list, const char *part)
{
	AUTO_BUF text = {0};

	strvec_join(&text, list, "\n");
	assert_holds(list->len ? buf_text(&text) : NULL, part);
}
