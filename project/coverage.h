/*
 * project/coverage.h: how a language finds out which added lines a command executed.
 *
 * Each tool has a folder in the sandbox, which holds its program and a file called `wanted`. The first line
 * of that is the top of the tree. Each other line has a changed file's number, its added lines ("3-9 12-12")
 * and its absolute path, with tabs between them. The tool answers in the folder `out`:
 *
 *   NUMBER.code  One line for each way in which the file was compiled. It lists the added lines that got
 *                code, or is "?" if the file ran in a way that could not be followed.
 *   NUMBER.ran   A byte for each line, which is not zero if it ran. Byte 0 says that the file was loaded.
 */
#pragma once

#include "project/fileset.h"

struct measured_line {
	size_t number; /* from 1 */
	bool is_code, ran;
};

/* What is known of the added lines of one file. */
struct measured_file {
	const char *path;
	size_t number;
	ARRAY(struct measured_line) lines; /* ascending, and never empty */
	bool listed;			   /* it is known which of them are code */
	bool doubtful;			   /* more of them may have run than are marked */
};

struct measured_files {
	struct measured_file *items;
	size_t len;
};

#define AUTO_MEASURED_FILES AUTO(measured_files_release) struct measured_files

void measured_files_release(struct measured_files *files);

/* Appends a file with the same path, number and lines as `like`, of which nothing is known. */
void measured_files_add(struct measured_files *files, const struct measured_file *like);

/* Adds what another run showed. A line stays code only if it is so in both, since compilers differ. */
void measured_file_merge(struct measured_file *file, const struct measured_file *other);

struct coverage_tool;

/* One measured run of a command. Everything is borrowed. */
struct coverage_run {
	const struct coverage_tool *tool;
	const char *top; /* the folder in the sandbox that holds the tree */
	struct fileset *tree;
	const struct edits *edits;   /* that were made to the tree; may be NULL */
	const struct edits *outputs; /* the files that came back, which are untrusted */
};

struct coverage_tool {
	const char *name;
	const char *sources;	      /* extensions, separated by spaces */
	struct span (*start)(void);   /* a script that the shell reads first, given "lines" or "results" */
	struct span (*program)(void); /* a file that is put beside it */
	const char *program_name;
	void (*read)(struct measured_files *files, const struct coverage_run *run);
};

extern const struct coverage_tool python_coverage, node_coverage, go_coverage;

/* The tool that can measure a file with this path and text, or NULL. */
const struct coverage_tool *coverage_tool_for(const char *path, struct span text);

/*
 * Appends the shell lines that make a command measure `files`, and the globs of what to bring back. With
 * `only_lines`, the command's result will not be used, so the tool may compile more cheaply.
 */
void coverage_ask(struct buf *script, struct strvec *globs, const struct coverage_tool *tool,
		  const struct measured_files *files, const char *top, bool only_lines);

/* The rest is for the tools. This reads the answers that are described above. */
void coverage_read_marks(struct measured_files *files, const struct coverage_run *run);

/* A file in `out`, by its name or by its extension after a file's number. `data` is NULL if there is none. */
struct span coverage_output(const struct coverage_run *run, const char *name);
struct span coverage_output_for(const struct coverage_run *run, const struct measured_file *file,
				const char *extension);

/* Whether a byte of NUMBER.ran is set. */
bool coverage_marked(const struct coverage_run *run, const struct measured_file *file, size_t place);

/* Takes the next word from `*words`. Gives 0 if it is no number. */
size_t coverage_next_number(struct span *words);
