/* project/languages/node_imports.h: the names of JavaScript's modules, and what each module may load. */
#pragma once

#include "project/affected_selector.h"

#define NODE_SOURCES ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte"

/* The settings of test runners, and of the compilers that they call. */
#define NODE_RUNNER_SETTINGS                                                                                 \
	"(?:\\A|/)(?:(?:vite|vitest|jest|babel)[\\w.-]*\\.(?:config|workspace|projects|preset)\\b[^/]*|"     \
	"(?:vitest|jest)[.-][^/]*(?<!\\.test|\\.spec)\\.\\w+|\\.(?:mocha|babel)rc[^/]*)\\z"

/* As in struct test_selector. */
void node_name_file(struct trace *trace, struct graph_file *file);
void node_read_file(struct trace *trace, struct graph_file *file, struct span text);

/* Mentions the module that a word of a runner's settings names from `folder`, if it names one. */
void node_mention_setting(struct graph_file *file, const char *folder, const char *word);

/* The same for each string in the text of such settings. */
void node_read_settings(struct trace *trace, struct graph_file *file, const char *folder, struct span text);
