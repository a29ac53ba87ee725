/* agent/record/folder.c: a record on disk. review.json holds it all; the rest is for people and for git. */
#include "agent/record/folder.h"

#include "util/file.h"

/* `folder` is empty, or ends in a slash. */
static void add_file(struct edits *out, const char *folder, const char *name, const char *text)
{
	struct edit *file = PUSH(out);

	*file = (struct edit){.path = xformat("%s%s", folder, name), .after.exists = text != NULL};
	buf_puts(&file->after.bytes, text);
}

static void add_fix(struct edits *out, const char *folder, const char *patch, const char *diff)
{
	add_file(out, folder, "fix.v4a", patch);
	add_file(out, folder, "fix.diff", diff);
}

static void add_proof(struct edits *out, const struct finding *finding)
{
	AUTO_FREE char *folder = xformat("proofs/%s/", finding->id);
	AUTO_FREE char *files = xformat("%sfiles/", folder);
	AUTO_FREE char *command = xformat("%s\n", finding->test_command);

	EACH(file, &finding->proof)
		add_file(out, files, file->path, buf_text(&file->after.bytes));
	add_file(out, folder, "command", command);
	add_fix(out, folder, finding_patch(finding), finding_patch(finding) ? finding->diff : NULL);
}

void record_files(struct edits *out, const struct record *record)
{
	/* They are written only once the verdicts are final. */
	if (!record->complete && !record->reason)
		return;
	EACH(finding, &record->findings)
		if (finding_is_proven(finding))
			add_proof(out, finding);
	add_fix(out, "", record->patch, record->diff);
}

int record_save(const struct record *record, const char *folder, struct error *err)
{
	AUTO_FREE char *record_path = xformat("%s/" RECORD_NAME, folder);
	AUTO_JSON *json = record_to_json(record);
	AUTO_EDITS files = {0};

	record_files(&files, record);
	EACH(file, &files) {
		AUTO_FREE char *path = xformat("%s/%s", folder, file->path);

		if (!file->after.exists)
			unlink(path);
		else if (file_write(path, buf_span(&file->after.bytes), 0644, err) < 0)
			return -1;
	}
	/* review.json comes last, since it says that the other files are complete. */
	return json_save(record_path, json, err);
}

int record_load(struct record *out, const char *folder, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" RECORD_NAME, folder);
	AUTO_JSON *json = NULL;

	if (json_load(&json, path, RECORD_FORMAT, err) < 0)
		return -1;
	if (record_from_json(out, json, err) < 0)
		return error_set(err, ERROR_INPUT, "%s is damaged: %s", path, err->message);
	out->folder = xstrdup(folder);
	return 0;
}

bool record_is_in(const char *folder)
{
	AUTO_FREE char *path = xformat("%s/" RECORD_NAME, folder);

	return file_exists(path);
}
