/* agent/record/folder.c: a record on disk. review.json holds it all; the rest is for people and for git. */
#include "agent/record/record.h"
#include "util/file.h"

static int save_text(const char *folder, const char *name, const char *text, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, name);

	if (text)
		return file_write(path, span_of(text), 0644, err);
	unlink(path);
	return 0;
}

static int save_fix(const char *folder, const char *patch, const char *diff, struct error *err)
{
	return save_text(folder, "fix.v4a", patch, err) < 0 ? -1 : save_text(folder, "fix.diff", diff, err);
}

static int save_proof(const struct finding *finding, const char *run_folder, struct error *err)
{
	AUTO_FREE char *folder = xformat("%s/proofs/%s", run_folder, finding->id);
	AUTO_FREE char *files = xformat("%s/files", folder);
	AUTO_FREE char *command = xformat("%s\n", finding->test_command);

	EACH(file, &finding->proof)
		if (save_text(files, file->path, buf_text(&file->after.bytes), err) < 0)
			return -1;
	if (save_text(folder, "command", command, err) < 0)
		return -1;
	return save_fix(folder, finding_patch(finding), finding_patch(finding) ? finding->diff : NULL, err);
}

int record_save(const struct record *record, const char *folder, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" RECORD_NAME, folder);
	AUTO_JSON *json = record_to_json(record);

	/* The other files are written once the verdicts are final, and before review.json says that they are.
	 */
	if (record->complete || record->reason) {
		EACH(finding, &record->findings)
			if (finding_is_proven(finding) && save_proof(finding, folder, err) < 0)
				return -1;
		if (save_fix(folder, record->patch, record->diff, err) < 0)
			return -1;
	}
	return json_save(path, json, err);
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
