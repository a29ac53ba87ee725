/* patch/parse.h: the syntax of a V4A patch. docs/patches.md has the grammar. */
#pragma once

#include "util/buf.h"
#include "util/error.h"

#define NO_NEWLINE "\\ No newline at end of file"

enum line_kind {
	LINE_ANCHOR = '@',
	LINE_KEEP = ' ',
	LINE_REMOVE = '-',
	LINE_ADD = '+'
};

struct hunk_line {
	enum line_kind kind;
	struct span typed; /* as the patch has it, and so fit to quote */
	struct span text;  /* with secrets put back */
};

enum final_newline {
	NEWLINE_AS_IT_WAS,
	NEWLINE_PRESENT,
	NEWLINE_ABSENT
};

struct v4a_hunk {
	struct hunk_line *items; /* the anchors, then the body */
	size_t len, anchors;
	bool at_end;   /* "*** End of File" */
	bool numbered; /* headed by a unified diff's line numbers, which are not trusted */
	enum final_newline final_newline;
};

enum operation_kind {
	OPERATION_ADD,
	OPERATION_DELETE,
	OPERATION_UPDATE
};

/* An Add has at most one hunk, of added lines. */
struct operation {
	enum operation_kind kind;
	char *path, *move_to; /* confined */
	ARRAY(struct v4a_hunk) hunks;
};

struct operations {
	struct operation *items;
	size_t len;
	struct buf text; /* what the spans borrow from */
};

#define AUTO_OPERATIONS AUTO(operations_release) struct operations

void operations_release(struct operations *operations);
int operations_parse(struct operations *out, struct span patch, struct error *err);
