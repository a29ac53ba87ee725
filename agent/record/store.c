#include "agent/record/store.h"

#include "agent/record/dismissal.h"
#include "util/file.h"

void records_release(struct records *records)
{
	RELEASE_ALL(records, record_release);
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
		struct record record = {0};
		struct error err;

		if (!record_is_in(folder))
			continue; /* only just begun */
		if (record_load(&record, folder, &err) < 0)
			strvec_push(damaged, err.message);
		else
			*PUSH(out) = record;
	}
}

void store_mark_used(const struct record *run)
{
	AUTO_FREE char *now = record_new_id();
	AUTO_JSON *json = cJSON_CreateObject();

	if (!run->folder)
		return;
	AUTO_FREE char *path = xformat("%s/used.json", run->folder);

	/* The time takes the form of a run's id, so that the two compare. A store may well be read-only. */

	json_add_number(json, "format", USE_FORMAT);
	json_add_text(json, "time", now);
	json_save(path, json, &(struct error){0});
}

struct used_run {
	char *time;
	struct record run;
};

static char *last_use(const struct record *run)
{
	AUTO_FREE char *path = xformat("%s/used.json", run->folder);
	AUTO_JSON *json = NULL;

	json_load(&json, path, USE_FORMAT, &(struct error){0});
	return xstrdup(json_text(json, "time") ? json_text(json, "time") : run->id);
}

static int latest_first(const void *left, const void *right)
{
	return strcmp(((const struct used_run *)right)->time, ((const struct used_run *)left)->time);
}

void store_sort_by_use(struct records *runs)
{
	AUTO_FREE struct used_run *used = xalloc(runs->len, sizeof(*used));

	for (size_t i = 0; i < runs->len; i++)
		used[i] = (struct used_run){last_use(&runs->items[i]), runs->items[i]};
	qsort(used, runs->len, sizeof(*used), latest_first);
	for (size_t i = 0; i < runs->len; i++) {
		runs->items[i] = used[i].run;
		free(used[i].time);
	}
}

/* Fails only for a ledger of a later release, which must be left as it is. */
static int load_ledger(struct ledger *out, const char *common, const struct records *runs,
		       struct strvec *damaged, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/assay/ledger.json", common);
	AUTO_JSON *json = NULL;
	int status = 0;

	if (file_exists(path) && (json_load(&json, path, INT_MAX, err) < 0 ||
				  (status = format_check(json, LEDGER_FORMAT, path, err)) < 0))
		strvec_push(damaged, err->message);
	else
		ledger_from_json(out, json);
	for (size_t i = runs->len; i-- > 0;) {
		const struct record *run = &runs->items[i];

		if (strvec_has(&out->entered, run->id))
			continue;
		ledger_enter(out, run, run->branch, run->id);
		/* A run gets its duration when it ends. Until then it may have more to say. */
		if (run->seconds > 0)
			strvec_push(&out->entered, run->id);
	}
	return status;
}

void store_load_ledger(struct ledger *out, const char *common, const struct records *runs,
		       struct strvec *damaged)
{
	load_ledger(out, common, runs, damaged, &(struct error){0});
}

int store_update_ledger(const char *common, const struct records *runs,
			void (*change)(struct ledger *ledger, const void *context), const void *context,
			struct error *err)
{
	AUTO_FREE char *lock_path = xformat("%s/assay/ledger.lock", common);
	AUTO_FREE char *path = xformat("%s/assay/ledger.json", common);
	AUTO_FREE char *folder = store_run_folder(common, "");
	AUTO_CLOSE int lock = file_lock(lock_path, err);
	AUTO_LEDGER ledger = {0};
	AUTO_STRVEC damaged = {0};
	AUTO_STRVEC ids = {0};

	if (lock < 0 || load_ledger(&ledger, common, runs, &damaged, err) < 0)
		return -1;
	change(&ledger, context);
	folder_list(&ids, folder);
	ledger_keep_only(&ledger, &ids);
	AUTO_JSON *json = ledger_to_json(&ledger);

	return json_save(path, json, err);
}

void store_load_dismissals(struct findings *out, const char *common, struct strvec *damaged)
{
	AUTO_FREE char *folder = xformat("%s/assay/dismissals", common);

	dismissals_load(out, folder, damaged);
}

int store_dismiss(const char *common, const struct finding *finding, const char *reason, struct error *err)
{
	AUTO_FREE char *path = dismissal_path(common, finding->id);
	AUTO_JSON *json = dismissal_to_json(finding, reason);

	return json_save(path, json, err);
}

int store_undo_dismissal(const char *common, const char *id, struct error *err)
{
	AUTO_FREE char *path = dismissal_path(common, id);

	return unlink(path) == 0 ? 0 : error_errno(err, ERROR_INPUT, "cannot remove the dismissal of %s", id);
}
