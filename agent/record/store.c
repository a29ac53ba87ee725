#include "agent/record/store.h"

#include "util/file.h"
#include "util/redact.h"

#include <unistd.h>

void records_release(struct records *records)
{
	EACH(record, records)
		record_release(record);
	free(records->items);
	*records = (struct records){0};
}

char *store_run_folder(const char *common, const char *id)
{
	return xformat("%s/assay/runs/%s", common, id);
}

static char *dismissal_path(const char *common, const char *id)
{
	return xformat("%s/assay/dismissals/%s.json", common, id);
}

void store_load_runs(struct records *out, const char *common, struct strvec *damaged)
{
	AUTO_FREE char *runs = store_run_folder(common, "");
	AUTO_STRVEC ids = {0};

	folder_list(&ids, runs);
	for (size_t i = ids.len; i-- > 0;) {
		AUTO_FREE char *folder = store_run_folder(common, ids.items[i]);
		AUTO_FREE char *sealed = xformat("%s/review.json", folder);
		struct record record = {0};
		struct error err;

		if (!file_exists(sealed))
			continue; /* only just begun */
		if (record_load(&record, folder, &err) < 0)
			strvec_push(damaged, err.message);
		else
			*PUSH(out) = record;
	}
}

void store_load_dismissals(struct findings *out, const char *common, struct strvec *damaged)
{
	AUTO_FREE char *folder = xformat("%s/assay/dismissals", common);
	AUTO_STRVEC names = {0};

	folder_list(&names, folder);
	EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", folder, *name);
		AUTO_JSON *json = NULL;
		struct finding finding;
		struct error err;

		if (!ends_with(*name, ".json"))
			continue;
		if (json_load(&json, path, DISMISSAL_FORMAT, &err) < 0) {
			strvec_push(damaged, err.message);
		} else if (finding_from_json(&finding, json_get(json, "finding"), &err) < 0) {
			strvec_pushf(damaged, "%s is damaged: %s", path, err.message);
		} else {
			replace(&finding.reason, xstrdup(json_text(json, "reason")));
			*PUSH(out) = finding;
		}
	}
}

int store_dismiss(const char *common, const struct finding *finding, const char *reason, struct error *err)
{
	AUTO_FREE char *path = dismissal_path(common, finding->id);
	AUTO_FREE char *redacted = redact_dup(reason);
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", DISMISSAL_FORMAT);
	json_add_text(json, "reason", redacted);
	finding_to_json(json_add_object(json, "finding"), finding);
	return json_save(path, json, err);
}

int store_undo_dismissal(const char *common, const char *id, struct error *err)
{
	AUTO_FREE char *path = dismissal_path(common, id);

	return unlink(path) == 0 ? 0 : error_errno(err, ERROR_INPUT, "cannot remove the dismissal of %s", id);
}
