/* project/language.h: all that assay knows of a language. Each file in languages/ describes one. */
#pragma once

#include "project/affected.h"
#include "project/build.h"
#include "project/coverage.h"
#include "project/draft.h"
#include "project/environment/host.h"
#include "project/environment/mirrors.h"
#include "project/runners.h"
#include "util/regex.h"

/* The most rows that a table of a language holds. A row whose first member is NULL ends it early. */
#define LANGUAGE_ROWS 16

/* One way to set a project up and test it. */
struct recipe {
	const char *marker; /* a file at the top of the workspace, or "" if its sources are enough */
	const char *client; /* what installs or builds, for the stack's name */
	const char *setup, *test;
	void (*adapt)(struct stack_draft *draft); /* fits the commands and the hint to the project */
	const char *containing;			  /* a pattern that the marker's text must match, or NULL */
	const char *needs; /* its programs, separated by spaces; NULL for the language's first toolchain */
	bool (*fits)(struct fileset *files); /* a further condition on the workspace's files, or NULL */
};

/* The stem of test_a.py and a.test.js. */
#define NAMED_LIKE_TEST "(?:test[_-][^/\\n]*|(?:[^/\\n]*[._-])?test)"

/* A file that configures tests among other things, and a pattern for the line that opens each section. */
struct mixed_file {
	const char *glob, *heading;
};

/*
 * A test runner. Its report files are read if it left any, and otherwise its output. Only `name` is required.
 */
struct test_runner {
	const char *name;
	const char *const *reports; /* globs: absolute, or from the top of the tree */
	bool (*read_report)(struct test_report *out, struct span bytes); /* false if the file is no report */
	bool last_resort; /* it counts only if no other runner has named a test */

	/* Patterns that match from the start of a line. */
	const char *passed, *failed, *skipped; /* the group is the test's id */
	const char *summary; /* the totals that end one run, such as "3 passed, 1 skipped" */
	const char *ran_nothing;
	/*
	 * For a summary in words of its own: patterns whose groups add up to each number. `ran` counts every
	 * test.
	 */
	struct {
		const char *ran, *failed, *skipped;
	} counts;
	const char *call; /* a command that calls it, where it never ends without a report or a summary */
	void (*read_output)(struct test_report *out, struct span lines,
			    struct fileset *files); /* for the rest */
};

struct comment_syntax {
	const char *const *globs; /* of the names of the files that take it */
	const char *open, *close;
	const char *const *hazards; /* pairs of characters that would end the comment, or upset a compiler */
	const char *const *live;    /* text that some tool acts on even in a comment */
	bool is_data;		    /* programs load such files, and often fill in placeholders first */
};

#define BLOCK_COMMENTS "/* ", " */", STRINGS("*/", "/*", "??")
#define SLASH_COMMENTS "// ", "", STRINGS("\\u"), STRINGS("@ts-", "\u2028", "\u2029")
#define HASH_COMMENTS "# ", "", NULL, STRINGS("{{", "{%", "<%")

/*
 * Any member may be left out. In folders and variables, {home}, {root} and {workspace} stand for the draft's.
 */
struct language {
	const char *name;
	const char *sources;	/* extensions, separated by spaces; counting them chooses the language */
	const char *auxiliary;	/* extensions or names of more sources, which are not counted */
	const char *lock_files; /* names, separated by spaces */
	bool extends_others;	/* other languages' projects build extensions from its sources */
	struct comment_syntax comments[LANGUAGE_ROWS];

	/* Patterns of paths, as for fileset_find. */
	const char *roots;	  /* the manifests that mark the top of a project */
	const char *test_names;	  /* names that tests have, although product code may have them too */
	const char *runner_files; /* files that a runner loads because of their names, whatever they hold */

	const char
		*defines_test; /* a pattern for a test in a source; its group, if any, is the test's name */
	struct mixed_file mixed_files[LANGUAGE_ROWS];
	void (*gather_tests)(struct buf *out, struct span source); /* appends the tests inside a source */
	struct test_runner runners[LANGUAGE_ROWS];
	const char *runner_call; /* a pattern for a command that calls one of them */
	bool always_counted;	 /* its projects use no other runners */
	const char *counted_if;	 /* or a pattern for the manifest of a project that uses one of them */
	/* Appends shell lines that run before `command`, in its shell, and make its runners write reports. */
	void (*ask_for_reports)(struct buf *script, struct fileset *files, const char *command);
	const struct test_selector *selector;
	const struct build_recipe *build;
	const struct coverage_tool *coverage;

	/* `files` are those below a folder that holds one of `roots`, or one of `workspace_files`. */
	void (*read_links)(struct project_links *out, struct fileset *files);
	const char
		*workspace_files; /* a pattern of the files that make a workspace but no project: go.work */
	void (*read_needs)(struct stack_draft *draft); /* declares the versions that its manifests require */

	struct toolchain toolchains[LANGUAGE_ROWS];
	struct recipe recipes[LANGUAGE_ROWS]; /* the first that fits is taken */
	const char *hint;		      /* as in struct stack */

	/* Every project gets these, whatever its language, since its commands may call on any. */
	const char *const *path, *const *own_setup_path; /* for PATH: always; after the user's own set-up */
	const char *const *env;
	void (*add_env)(struct stack_draft *draft);
	/* Adds to the preparation whatever installs the clients that `commands` call and the guest lacks. */
	void (*install_clients)(struct stack_draft *draft, struct span commands);
	/* Writes the stack's `finishing`. It is asked even if the project has no set-up. */
	void (*finish_layer)(struct buf *script, const struct stack_draft *draft);

	/* These apply to the language's own set-up, and to any that the user wrote. */
	const char *manifests; /* a pattern for fileset_find: the files that decide what set-up installs */
	const char *const *setup_env, *const *hosts, *const *keep, *const *discard; /* as in struct stack */
	/* Variables that say where to install or what to leave out. A set-up does not get an image's. */
	const char *install_variables;
	void (*prepare_setup)(struct stack_draft *draft); /* passes on the user's mirrors, for one */
};

/* Ends in NULL. */
extern const struct language *const languages[];

/* The first recipe that fits the files of a workspace, or NULL. `language` may be NULL too. */
const struct recipe *language_recipe(const struct language *language, struct fileset *files);

/* The language that counts the file among its sources, or NULL. */
const struct language *language_of(const char *path);

/* How to append comments to the file at `path`, which holds `text`; NULL if there is no known way. */
const struct comment_syntax *language_comments(const char *path, struct span text);
