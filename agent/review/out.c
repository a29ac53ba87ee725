/*
 * agent/review/out.c: copies a run to the folder that --out names, which may hold the user's own files. A
 * file there is replaced or removed only if it still is what an earlier copy wrote, as its review.json shows.
 */
#include "agent/record/folder.h"
#include "agent/review/session.h"
#include "patch/disk.h"
#include "util/file.h"
#include "util/text.h"

/* review.json keeps U+FFFD in place of each byte that is not UTF-8. */
static bool reads_as(const struct buf *found, const struct buf *expected)
{
	AUTO_BUF repaired = {0};

	text_repair(&repaired, buf_span(found));
	return span_equal(buf_span(&repaired), buf_span(expected));
}

static bool is_trail_of(struct span trail, const struct record *run)
{
	AUTO_JSON *event = NULL;
	struct span line;

	return span_next_line(&trail, &line) && json_parse(&event, line, &(struct error){0}) == 0 &&
	       streq(json_text(event, "run"), run->id);
}

/* The run that was last copied to a folder. It is empty if there is none. */
struct earlier {
	struct record run;
	struct edits files;
};

static void earlier_release(struct earlier *earlier)
{
	record_release(&earlier->run);
	edits_release(&earlier->files);
}

static bool wrote(const struct earlier *earlier, const char *name, const struct buf *found)
{
	const struct edit *file = edits_find(&earlier->files, name);

	if (!earlier->run.id)
		return false;
	if (streq(name, TRAIL_NAME))
		return is_trail_of(buf_span(found), &earlier->run);
	return streq(name, RECORD_NAME) ||
	       (file && file->after.exists && reads_as(found, &file->after.bytes));
}

/* Lists all that the copy holds. What the earlier run has and this one lacks is listed with no `after`. */
static int list_files(struct edits *out, const struct record *record, const struct earlier *earlier,
		      struct error *err)
{
	AUTO_JSON *json = record_to_json(record);
	struct edit *trail = PUSH(out);

	*trail = (struct edit){.path = xstrdup(TRAIL_NAME), .after.exists = record->folder != NULL};
	if (record->folder) {
		AUTO_FREE char *path = xformat("%s/" TRAIL_NAME, record->folder);

		if (file_read(&trail->after.bytes, path, TRAIL_LIMIT, err) < 0)
			return -1;
	}
	record_files(out, record);
	EACH(file, &earlier->files)
		if (!edits_find(out, file->path))
			PUSH(out)->path = xstrdup(file->path);
	json_print_pretty(&edits_put(out, RECORD_NAME, span_of(""))->after.bytes, json);
	return 0;
}

/* Removes the folders of a removed file, as far as they are empty. */
static void remove_empty_folders(const char *out, const char *name)
{
	AUTO_FREE char *path = xformat("%s/%s", out, name);

	for (char *slash; (slash = strrchr(path + strlen(out) + 1, '/'));) {
		*slash = '\0';
		if (rmdir(path) < 0)
			return;
	}
}

static int copy_out(const struct record *record, const char *out, struct error *err)
{
	AUTO(earlier_release) struct earlier earlier = {0};
	AUTO_EDITS files = {0};
	AUTO_EDITS changes = {0};

	if (record_load(&earlier.run, out, err) == 0)
		record_files(&earlier.files, &earlier.run);
	if (folder_make(out, err) < 0 || list_files(&files, record, &earlier, err) < 0)
		return -1;
	EACH(file, &files) {
		bool readable = disk_read(&file->before, out, file->path, err) == 0;

		if (!readable && file->after.exists)
			return error_set(err, ERROR_INPUT, "in %s, %s", out, err->message);
		if (!readable || content_equal(&file->before, &file->after))
			continue;
		if (!file->before.exists || wrote(&earlier, file->path, &file->before.bytes))
			*PUSH(&changes) = TAKE(*file);
		else if (file->after.exists)
			return error_set(
				err, ERROR_INPUT,
				"%s/%s is not a file that assay wrote, so nothing was written there; "
				"move it away, or choose another folder",
				out, file->path);
	}
	if (disk_apply(out, &changes, err) < 0)
		return -1;
	EACH(change, &changes)
		if (!change->after.exists)
			remove_empty_folders(out, change->path);
	return 0;
}

void session_copy_out(struct session *session)
{
	const char *out = session->request->settings->out;
	struct error err;

	if (out && *out && !session->request->no_store && copy_out(session->record, out, &err) < 0)
		record_fail(session->record, "--out: %s", err.message);
}
