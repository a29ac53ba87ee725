/*
 * project/affected_graph.h: which files can load which. Each file has names, and mentions names; it may load
 * every file that has a name which it mentions. A name may fit several files, so the graph errs toward more.
 */
#pragma once

#include "util/regex.h"

/* A name of every source but a test. A file mentions it if it computes imports, or starts a program. */
#define ANY_SOURCE "*"

struct graph_file {
	const char *path; /* in the tree; borrowed */
	struct strvec names, mentions;
	bool defines_tests;
	bool is_test;	   /* it is named or placed like a test, or defines one */
	bool is_test_case; /* it does both, so it is neither a helper nor product code */
	bool is_changed;
	bool is_guessed; /* it may load other files than its mentions say, as through an alias */
	bool is_reached; /* it is changed, or may load a file that is reached */
	bool is_tested;	 /* it is a test, or one that is tested mentions it other than as ANY_SOURCE */
	bool is_needed;	 /* the same, starting from only the tests that are reached */
};

struct graph_entry {
	const char *word;
	struct graph_file *file;
	bool followed;
};

/* Names or mentions, sorted. */
struct graph_index {
	struct graph_entry *items;
	size_t len;
};

struct graph_pattern {
	const char *text;
	struct regex *regex;
};

struct graph {
	ARRAY(struct graph_file) files;
	struct graph_index names;
	ARRAY(struct graph_pattern) patterns;
};

#define AUTO_GRAPH AUTO(graph_release) struct graph

void graph_release(struct graph *graph);

/* Gives a file the names by which a string can mean it: its own, its extension and those of its folders. */
void graph_name_path(struct graph_file *file);

/* Mentions the file that a string may name and, if `lists_folders`, the folder or the extension. */
void graph_mention_path(struct graph_file *file, struct span text, bool lists_folders);

/* Call this once all files have their names, and add none afterwards. */
void graph_index_names(struct graph *graph);
bool graph_has_name(const struct graph *graph, const char *name);

/* Frees the file's mentions that fit no file, which are most of them. */
void graph_drop_unknown(const struct graph *graph, struct graph_file *file);

/* Sets `is_reached`, `is_tested` and `is_needed`, once all files have their mentions. */
void graph_trace(struct graph *graph);

/*
 * As regex_test and regex_all, for patterns that last as long as the graph and are compiled once. A search
 * that meets a limit counts as a match in the first, and makes `file` mention ANY_SOURCE in the second.
 */
bool graph_test(struct graph *graph, struct span text, const char *pattern);
void graph_find(struct strvec *out, struct graph *graph, struct graph_file *file, struct span text,
		const char *pattern);
