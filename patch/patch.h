/* patch/patch.h: V4A and unified patches. Bytes in, bytes out; only patch/disk.h touches files. */
#pragma once

#include "util/edits.h"
#include "util/error.h"
#include "util/strvec.h"

#define PATCH_LIMIT (16 * MIB)

struct patch_site {
	const char *path;
	size_t line; /* from 1 */
};

/*
 * Where a patch finds the files that it names. `read` leaves `*out` zeroed if nothing is at `path`, and
 * fails for what is no regular file: a folder, a link, or a path that leads through a link or a file.
 */
struct patch_source {
	int (*read)(void *context, const char *path, struct content *out, struct error *err);
	void *context;
	/*
	 * Only for a patch whose result will be tested, and otherwise NULL: the place that it is about. An
	 * '@@' line that matches nothing is then passed over, and of several matches the one at this place is
	 * taken.
	 */
	const struct patch_site *site;
};

/*
 * Appends the V4A patch that a model's text plainly means, whatever became of its markers, and even if it is
 * a unified diff. Hunks that name no file are for `path`, and `top` is taken off absolute paths. This
 * guesses, so it too is only for a patch whose result will be tested.
 */
void v4a_tidy(struct buf *out, struct span text, const char *path, const char *top);

/*
 * Works out what a V4A patch would do, changing nothing. Files that end up as they were are left out.
 * A tag from util/redact.h stands for the secret that the patched file holds. A refusal is an ERROR_INPUT
 * that names the file, the hunk and the nearest candidate, so that a model can mend its patch from it.
 */
int v4a_plan(struct edits *out, struct span patch, const struct patch_source *source, struct error *err);

/*
 * Appends a redacted V4A patch, checked by applying it. Fails for edits that V4A cannot express. `written` is
 * the text of the model's patches that led to the edits, if any: the keys that it made up are not redacted.
 */
int v4a_emit(struct buf *out, const struct edits *edits, struct span written, struct error *err);

/* Receives each hunk of a file that existed before. Its lines are UTF-8, and start with ' ', '-' or '+'. */
struct hunk_listener {
	void (*take)(void *context, const char *path, int first_line, const struct strvec *lines);
	void *context;
};

/* Appends a redacted unified diff for `git apply`, whose context stops short of any secret. */
void unified_emit(struct buf *out, const struct edits *edits, struct span written);
void unified_emit_to(struct buf *out, const struct edits *edits, struct span written,
		     const struct hunk_listener *listener);

/* Appends the merge of two versions of one file, by the rules of edits_merge. False on a conflict. */
bool merge_lines(struct buf *out, struct span base, struct span ours, struct span theirs);

/*
 * Merges `other` into `merged`; both start from the same tree. Changes to different lines combine, even
 * next to each other, and identical ones count once. False, with `merged` untouched, on a conflict.
 */
bool edits_merge(struct edits *merged, const struct edits *other);

/*
 * As edits_merge, but bolder, so the result must be tested. Changes to different words of a line combine, two
 * insertions at one place follow each other, and what both insert in one block, as an import, counts once.
 */
bool edits_blend(struct edits *merged, const struct edits *other);
