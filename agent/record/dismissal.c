#include "agent/record/dismissal.h"

#include "util/file.h"
#include "util/format.h"
#include "util/redact.h"
#include "util/text.h"

#define FILE_LIMIT (256 * MIB)

cJSON *dismissal_to_json(const struct finding *finding, const char *reason)
{
	AUTO_FREE char *redacted = redact_dup(reason);
	cJSON *json = cJSON_CreateObject();

	json_add_number(json, "format", DISMISSAL_FORMAT);
	json_add_text(json, "reason", redacted);
	finding_to_json(json_add_object(json, "finding"), finding);
	return json;
}

int dismissal_parse(struct finding *out, struct span saved, const char *name, struct error *err)
{
	AUTO_BUF text = {0};
	AUTO_JSON *json = NULL;

	if (text_decode(&text, saved, err) < 0 || json_parse(&json, buf_span(&text), err) < 0)
		return error_set(err, ERROR_INPUT, "%s is damaged: %s", name, err->message);
	if (format_check(json, DISMISSAL_FORMAT, name, err) < 0)
		return -1;
	if (finding_from_json(out, json_get(json, "finding"), err) < 0)
		return error_set(err, ERROR_INPUT, "%s is damaged: %s", name, err->message);
	/* A shared one may have been edited by hand. */
	AUTO_FREE char *reason = redact_dup(json_text(json, "reason"));

	replace(&out->title, redact_dup(out->title));
	finding_dismiss(out, &(struct dismissal){out->id, reason});
	return 0;
}

int dismissal_load(struct finding *out, const char *path, struct error *err)
{
	AUTO_BUF saved = {0};
	struct stat info;

	if (!ends_with(path, ".json") || stat(path, &info) < 0 || !S_ISREG(info.st_mode))
		return 0;
	if (file_read(&saved, path, FILE_LIMIT, err) < 0 ||
	    dismissal_parse(out, buf_span(&saved), path, err) < 0)
		return -1;
	return 1;
}

void dismissals_load(struct findings *out, const char *folder, struct strvec *damaged)
{
	AUTO_STRVEC names = {0};

	folder_list(&names, folder);
	EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", folder, *name);
		struct finding finding;
		struct error err;
		int found = dismissal_load(&finding, path, &err);

		if (found < 0)
			strvec_push(damaged, err.message);
		else if (found)
			*PUSH(out) = finding;
	}
}
