/* patch/plan.c: carries out a V4A patch's operations, in order, on copies of the files. */
#include "patch/encoding.h"
#include "patch/indent.h"
#include "patch/patch.h"
#include "patch/paths.h"
#include "patch/unmask.h"

/* Each update reads its whole file, so a patch may not make them without end. */
#define UPDATE_LIMIT 100

struct planner {
	const struct patch_source *source;
	struct edits edits;
	struct lookup index;
	ARRAY(size_t) updates; /* of each edit's content, under any name */
};

static void planner_release(struct planner *planner)
{
	edits_release(&planner->edits);
	lookup_release(&planner->index);
	free(planner->updates.items);
}

/* A file being put together from old lines and new. */
struct splice {
	struct buf *out;
	const struct lines *file;
	const char *ending;
	size_t next; /* the first old line not yet copied or passed over */
};

static void copy_until(struct splice *splice, size_t line)
{
	struct span kept = lines_range(splice->file, splice->next, line - splice->next);

	buf_add(splice->out, kept);
	if (lacks_final_newline(kept))
		buf_puts(splice->out, splice->ending);
	splice->next = line;
}

static void splice_hunk(struct splice *splice, const struct place *place, struct span added)
{
	size_t at = place->start;

	EACH(line, place->hunk) {
		struct span text = {0};

		if (line->kind == LINE_KEEP) {
			at++;
		} else if (line->kind == LINE_REMOVE) {
			copy_until(splice, at++);
			splice->next = at;
		} else if (line->kind == LINE_ADD) {
			copy_until(splice, at);
			span_next(&added, '\n', &text);
			buf_add(splice->out, text);
			buf_puts(splice->out, splice->ending);
		}
	}
}

/* A patch that quotes a line which is not UTF-8, byte for byte, is written in the file's encoding. */
static bool quotes_native_bytes(const struct place *place, const struct lines *file)
{
	size_t at = place->start;

	EACH(line, place->hunk) {
		if ((line->kind != LINE_KEEP && line->kind != LINE_REMOVE) || at >= file->len)
			continue;
		if (!encoding_is_utf8(line->text) &&
		    span_equal(span_trim(line->text), span_trim(file->items[at])))
			return true;
		at++;
	}
	return false;
}

/* Applies the hunks to `content`, or for an Add puts them in its place. Either way its conventions stay. */
static int rewrite(struct content *content, struct span saved, struct operation *operation,
		   const struct patch_site *site, struct error *err)
{
	AUTO_DECODED old = {0};

	encoding_decode(&old, saved);
	bool adding = operation->kind == OPERATION_ADD, is_native = false;
	bool bare_end = !adding && lacks_final_newline(old.text);
	AUTO_UNMASKER unmasker = {.original = old.text};
	AUTO_LINES lines = {0};
	AUTO_FREE struct place *places = xalloc(operation->hunks.len, sizeof(*places));

	lines_split_v4a(&lines, old.text);
	const struct lines *file = adding ? &(struct lines){0} : &lines;

	if (unmask_secrets(&unmasker, operation, err) < 0 ||
	    locate_hunks(places, operation, file, site, err) < 0)
		return -1;
	AUTO_BUF result = {0};
	AUTO_BUF all_added = {0};
	AUTO_BUF encoded = {0};
	struct splice splice = {.out = &result, .file = file, .ending = lines_ending(&lines)};

	buf_reserve(&result, old.text.len);
	for (const struct place *place = places; place < places + operation->hunks.len; place++) {
		AUTO_BUF added = {0};

		if (unmask_added(&added, &unmasker, place, file, err) < 0 ||
		    indent_added(&added, place, file, err) < 0)
			return -1;
		splice_hunk(&splice, place, buf_span(&added));
		buf_add(&all_added, buf_span(&added));
		is_native |= quotes_native_bytes(place, file);
		if (place->hunk->final_newline && place->start + place->count == file->len)
			bare_end = place->hunk->final_newline == NEWLINE_ABSENT;
	}
	copy_until(&splice, file->len);
	if (bare_end)
		buf_set_len(&result, line_text(buf_span(&result)).len);
	struct revision revision = {buf_span(&result), buf_span(&all_added), is_native};

	if (encoding_encode(&encoded, &old, &revision, err) < 0)
		return -1;
	buf_release(&content->bytes);
	content->bytes = TAKE(encoded);
	return 0;
}

/* Finds or starts the edit of `path`, and gives its place, since later edits move it. */
static int open_edit(struct planner *planner, const char *path, size_t *at, struct error *err)
{
	*at = *lookup_add(&planner->index, span_of(path), planner->edits.len);
	if (*at < planner->edits.len)
		return 0;
	struct edit *edit = PUSH(&planner->edits);

	*PUSH(&planner->updates) = 0;
	edit->path = xstrdup(path);
	if (planner->source->read(planner->source->context, path, &edit->before, err) < 0)
		return -1;
	/* The bytes follow with the first operation, which saves copying them. */
	edit->after = (struct content){.exists = edit->before.exists, .executable = edit->before.executable};
	return 0;
}

static int move(struct planner *planner, size_t from, const char *path, struct error *err)
{
	size_t to;

	if (open_edit(planner, path, &to, err) < 0)
		return -1;
	struct edit *source = &planner->edits.items[from], *target = &planner->edits.items[to];

	if (target->after.exists)
		return error_set(err, ERROR_INPUT,
				 "%s: cannot move it to %s, which exists; delete that first", source->path,
				 path);
	target->after = TAKE(source->after);
	replace(&target->moved_from, source->moved_from ? TAKE(source->moved_from) : xstrdup(source->path));
	planner->updates.items[to] = MAX(planner->updates.items[to], planner->updates.items[from]);
	return 0;
}

static int change(struct edit *edit, bool first, struct operation *operation, const struct patch_site *site,
		  struct error *err)
{
	if (operation->kind == OPERATION_ADD) {
		if (edit->after.exists)
			return error_set(err, ERROR_INPUT,
					 "cannot add a file that exists; use '*** Update File:'");
		edit->after = (struct content){.exists = true, .executable = edit->before.executable};
		return rewrite(&edit->after, buf_span(&edit->before.bytes), operation, site, err);
	}
	if (!edit->after.exists)
		return error_set(
			err, ERROR_INPUT,
			"no such file; paths start at the tree's root, and '*** Add File:' makes a new one");
	if (operation->kind == OPERATION_DELETE) {
		content_release(&edit->after);
		replace(&edit->moved_from, NULL);
		return 0;
	}
	return rewrite(&edit->after, buf_span(first ? &edit->before.bytes : &edit->after.bytes), operation,
		       site, err);
}

static int carry_out(struct planner *planner, struct operation *operation, struct error *err)
{
	size_t at;

	if (open_edit(planner, operation->path, &at, err) < 0)
		return -1;
	if (++planner->updates.items[at] > UPDATE_LIMIT)
		return error_set(err, ERROR_INPUT,
				 "%s: named more than %d times; put its hunks under one header",
				 operation->path, UPDATE_LIMIT);
	if (change(&planner->edits.items[at], planner->updates.items[at] == 1, operation,
		   planner->source->site, err) < 0)
		return error_set(err, ERROR_INPUT, "%s: %s", operation->path, err->message);
	if (operation->move_to && !streq(operation->move_to, operation->path))
		return move(planner, at, operation->move_to, err);
	return 0;
}

static int finish(struct edits *out, struct planner *planner, struct error *err)
{
	struct edits *edits = &planner->edits;
	AUTO_FREE const struct edit **partners = paths_pair_moves(edits);

	EACH(edit, edits) {
		const struct edit *file = paths_obstacle(&planner->index, edits, edit->path);

		if (edit->after.exists && file)
			return error_set(err, ERROR_INPUT,
					 "%s: the patch also makes %s a file, so it cannot be a folder",
					 edit->path, file->path);
	}
	EACH(edit, edits) {
		if (!partners[edit - edits->items])
			replace(&edit->moved_from, NULL);
		if (!content_equal(&edit->before, &edit->after))
			*PUSH(out) = TAKE(*edit);
	}
	return 0;
}

int v4a_plan(struct edits *out, struct span patch, const struct patch_source *source, struct error *err)
{
	AUTO_OPERATIONS operations = {0};
	AUTO(planner_release) struct planner planner = {.source = source};

	if (operations_parse(&operations, patch, err) < 0)
		return -1;
	EACH(operation, &operations)
		if (carry_out(&planner, operation, err) < 0)
			return -1;
	return finish(out, &planner, err);
}
