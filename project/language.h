/* project/language.h: all that assay knows of a language. Each file in languages/ describes one. */
#pragma once

#include "project/draft.h"
#include "project/environment/host.h"
#include "project/environment/mirrors.h"
#include "util/regex.h"

/* The most rows that a table of a language holds. A row whose first member is NULL ends it early. */
#define LANGUAGE_ROWS 8

/* One way to set a project up and test it. */
struct recipe {
	const char *marker; /* a file at the top of the project, or "" if its sources are enough */
	const char *client; /* what installs or builds, for the stack's name */
	const char *setup, *test;
	void (*adapt)(struct stack_draft *draft); /* fits the commands and the hint to the project */
	const char *containing;			  /* a pattern that the marker's text must match, or NULL */
	const char *needs; /* its programs, separated by spaces; NULL for the language's first toolchain */
};

/* Tests, their data or their configuration. */
struct test_files {
	const char *paths;    /* a pattern, as for fileset_find */
	const char *evidence; /* if product code may have such a name too, a pattern for the text of a test */
};

/* The stem of test_a.py and a.test.js, and evidence that every kind of test gives. */
#define NAMED_LIKE_TEST "(?:test[_-][^/\\n]*|(?:[^/\\n]*[._-])?test)"
#define READS_LIKE_TEST                                                                                      \
	"(?i)assert|expect|check|unittest|pytest|fixture|mock|\\b(?:test\\w*|it|describe|main|exit)\\s*[(.]"

/* A file that configures tests among other things, and a pattern for the line that opens each section. */
struct mixed_file {
	const char *glob, *heading;
};

/* A runner's lines. Each pattern matches from the start of a line, and its group is the test's name. */
struct test_output {
	const char *passed, *failed;
	bool whole_files; /* it names only files, so it counts only where no other format names a test */
};

struct comment_syntax {
	const char *const *globs; /* of the names of the files that take it */
	const char *open, *close;
	const char *const *hazards; /* pairs of characters that would end the comment, or upset a compiler */
	const char *const *live;    /* text that some tool acts on even in a comment */
};

#define BLOCK_COMMENTS "/* ", " */", STRINGS("*/", "/*", "??")
#define SLASH_COMMENTS "// ", "", STRINGS("\\u"), STRINGS("@ts-", "\u2028", "\u2029")
#define HASH_COMMENTS "# ", "", NULL, STRINGS("{{", "{%", "<%")

/* Any member may be left out. In folders and variables, {home} and {root} stand for the draft's. */
struct language {
	const char *name;
	const char *sources;	/* extensions, separated by spaces; counting them chooses the language */
	const char *auxiliary;	/* extensions or names of more sources, which are not counted */
	const char *lock_files; /* names, separated by spaces */
	struct comment_syntax comments[LANGUAGE_ROWS];

	struct test_files test_files[LANGUAGE_ROWS]; /* the first row that matches a path decides */
	struct mixed_file mixed_files[LANGUAGE_ROWS];
	void (*gather_tests)(struct buf *out, struct span source); /* appends the tests inside a source */
	struct test_output test_outputs[LANGUAGE_ROWS];

	struct toolchain toolchains[LANGUAGE_ROWS];
	struct recipe recipes[LANGUAGE_ROWS]; /* the first that fits is taken */
	const char *hint;		      /* as in struct stack */

	/* Every project gets these, whatever its language, since its commands may call on any. */
	const char *const *path, *const *own_setup_path; /* for PATH: always; after the user's own set-up */
	const char *const *env;
	void (*add_env)(struct stack_draft *draft);
	/* Adds to the prelude whatever installs the clients that `commands` call and the guest lacks. */
	void (*install_clients)(struct stack_draft *draft, struct span commands);

	/* These apply to the language's own set-up, and to any that the user wrote. */
	const char *manifests; /* a pattern for fileset_find: the files that decide what set-up installs */
	const char *const *setup_env, *const *hosts, *const *keep, *const *discard; /* as in struct stack */
	void (*prepare_setup)(struct stack_draft *draft); /* passes on the user's mirrors, for one */
};

/* Ends in NULL. */
extern const struct language *const languages[];

/* Sets the language and the recipe, if any fits. For a project in a folder, also narrows the files. */
void language_choose(struct stack_draft *draft);

/* How to append comments to the file at `path`, which holds `text`; NULL if there is no known way. */
const struct comment_syntax *language_comments(const char *path, struct span text);
