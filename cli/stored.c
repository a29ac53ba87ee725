#include "cli/stored.h"

#include "agent/record/receipt.h"
#include "agent/review/history.h"
#include "repo/ancestry.h"
#include "repo/branch.h"
#include "util/file.h"
#include "util/path.h"

#define SHORTEST_FINDING_PREFIX 4
#define FILE_LIMIT (256 * MIB)

bool stored_is_path(const char *name)
{
	return *name &&
	       (record_is_in(name) || (ends_with(name, ".json") && file_exists(name)) || receipt_is(name));
}

bool stored_is_finding(const char *name)
{
	size_t len = strspn(name, "0123456789abcdef");

	return !name[len] && len >= SHORTEST_FINDING_PREFIX && len <= FINDING_ID_LENGTH;
}

static int load_receipt(cJSON **out, const char *path, struct error *err)
{
	AUTO_BUF text = {0};

	if (receipt_read(&text, path, RECORD_NAME, err) < 0)
		return -1;
	if (json_parse(out, buf_span(&text), err) < 0)
		return error_set(err, ERROR_INPUT, "%s is damaged: %s", path, err->message);
	return format_check(*out, RECORD_FORMAT, path, err);
}

static int load_path(struct record *out, const char *path, struct error *err)
{
	AUTO_JSON *json = NULL;
	bool packed = receipt_is(path);

	if (record_is_in(path))
		return record_load(out, path, err);
	int status = packed ? load_receipt(&json, path, err) : json_load(&json, path, RECORD_FORMAT, err);

	if (status < 0)
		return -1;
	if (record_from_json(out, json, err) < 0)
		return error_set(err, ERROR_INPUT, "%s is no run of assay's: %s", path, err->message);
	if (!packed && streq(path_name(path), RECORD_NAME))
		out->folder = xformat("%.*s.", (int)(path_name(path) - path), path);
	return 0;
}

/* Reviews of what is checked out come first, and otherwise the order is that of their last use. */
struct position {
	char *branch;
	struct oid head;
};

static void position_release(struct position *here)
{
	free(here->branch);
}

static struct position position_of(struct repo *repo)
{
	struct position here = {.branch = branch_name_of(repo, "HEAD")};

	repo_resolve(repo, &here.head, "HEAD", &(struct error){0});
	return here;
}

static bool is_of(const struct record *run, const struct position *here)
{
	return streq(run->head, here->head.hex) || (run->branch && streq(run->branch, here->branch));
}

static struct record *latest_review(const struct records *runs, struct repo *repo)
{
	AUTO(position_release) struct position here = position_of(repo);
	struct record *latest = NULL;

	EACH(run, runs) {
		if (run->kind != RUN_REVIEW)
			continue;
		if (is_of(run, &here))
			return run;
		if (latest)
			continue;
		latest = run;
		/* As after `git push origin HEAD~:other`: the bugs just shown are in this branch too. */
		if (record_blocks(run) && ancestry_contains(repo, "HEAD", run->head))
			break;
	}
	return latest;
}

/* A run that could not try a finding does not hide one that did: its proof still blocks. */
static int relevance(const struct record *run, const struct finding *finding, const struct position *here)
{
	return 2 * is_of(run, here) + (finding_verdict(finding) != VERDICT_UNJUDGED);
}

static int find_finding(struct record **out, char *id, const struct records *runs, struct repo *repo,
			const char *prefix, struct error *err)
{
	AUTO(position_release) struct position here = position_of(repo);
	int best = -1;

	*out = NULL;
	EACH(run, runs) {
		EACH(finding, &run->findings) {
			if (!stored_is_finding(prefix) || !starts_with(finding->id, prefix) ||
			    run->kind == RUN_VERIFY)
				continue;
			if (*out && !streq(finding->id, id))
				return error_set(err, ERROR_INPUT, "'%s' could be %s or %s; give more of it",
						 prefix, id, finding->id);
			if (relevance(run, finding, &here) > best) {
				best = relevance(run, finding, &here);
				*out = run;
			}
			memcpy(id, finding->id, sizeof(finding->id));
		}
	}
	if (!*out)
		return error_set(err, ERROR_INPUT,
				 "there is no finding '%s' here; `assay show` gives their ids", prefix);
	return 0;
}

static int find_run(struct record **out, const struct records *runs, struct repo *repo, const char *name,
		    struct error *err)
{
	char id[FINDING_ID_LENGTH + 1];
	size_t matches = 0;

	EACH(run, runs)
		if (*name && starts_with(run->id, name) && !matches++)
			*out = run;
	if (matches > 1)
		return error_set(err, ERROR_INPUT,
				 "%zu runs start with '%s'; `assay show --list` gives their ids", matches,
				 name);
	if (matches || find_finding(out, id, runs, repo, name, err) == 0)
		return 0;
	if (*out)
		return -1; /* the start of several findings */
	/* If it is there but cannot be read, say why. */
	AUTO_FREE char *folder = store_run_folder(repo_common_folder(repo), name);
	AUTO_RECORD unread = {0};

	if (*name && stored_is_path(folder) && record_load(&unread, folder, err) < 0)
		return -1;
	return error_set(err, ERROR_INPUT,
			 "'%s' is no run, finding or receipt; `assay show --list` lists the runs", name);
}

/* A review that cannot be read may be the very one that the user means. */
static int check_newest(const struct record *chosen, struct repo *repo, struct error *err)
{
	AUTO_FREE char *folder = store_run_folder(repo_common_folder(repo), "");
	AUTO_STRVEC ids = {0};
	AUTO_RECORD newest = {0};

	folder_list(&ids, folder);
	if (!ids.len || (chosen && streq(chosen->id, ids.items[ids.len - 1])))
		return 0;
	replace(&folder, store_run_folder(repo_common_folder(repo), ids.items[ids.len - 1]));
	if (stored_is_path(folder) && record_load(&newest, folder, err) < 0)
		return error_set(err, ERROR_INPUT, "%s; or name another run from `assay show --list`",
				 err->message);
	return 0;
}

/* A run from elsewhere keeps the dismissals that were made there. */
static void adopt_dismissals(struct findings *dismissals, const struct record *run)
{
	EACH(finding, &run->findings) {
		if (!finding->dismissal.id)
			continue;
		struct finding *theirs = PUSH(dismissals);

		*theirs = finding_copy(finding);
		snprintf(theirs->id, sizeof(theirs->id), "%s", finding->dismissal.id);
	}
}

static int take_stored(struct record *out, const struct records *runs, struct repo *repo, const char *name,
		       struct error *err)
{
	struct record *found = name ? NULL : latest_review(runs, repo);
	int status = name ? find_run(&found, runs, repo, name, err) : check_newest(found, repo, err);

	if (status < 0)
		return -1;
	if (!found)
		return error_set(err, ERROR_INPUT, NOTHING_REVIEWED);
	*out = TAKE(*found);
	return 0;
}

int stored_run(struct record *out, struct repo *repo, const char *name, struct error *err)
{
	AUTO_HISTORY history = {0};

	if (repo) {
		history_load(&history, repo, NULL);
		store_sort_by_use(&history.runs);
	}
	if (name && stored_is_path(name)) {
		if (load_path(out, name, err) < 0)
			return -1;
		adopt_dismissals(&history.dismissals, out);
	} else if (!repo) {
		return error_set(err, ERROR_INPUT,
				 "this folder is not in a git repository; name a receipt or a run's folder");
	} else if (take_stored(out, &history.runs, repo, name, err) < 0) {
		return -1;
	}
	if (repo)
		history_refresh(out, &history.dismissals, repo);
	return 0;
}

int stored_finding(struct record *out, struct finding **finding, struct repo *repo, const char *name,
		   struct error *err)
{
	AUTO_HISTORY history = {0};
	struct record *found;
	char id[FINDING_ID_LENGTH + 1];

	history_load(&history, repo, NULL);
	store_sort_by_use(&history.runs);
	if (find_finding(&found, id, &history.runs, repo, name, err) < 0)
		return -1;
	*out = TAKE(*found);
	history_refresh(out, &history.dismissals, repo);
	*finding = findings_find(&out->findings, id);
	return 0;
}

int stored_either(struct record *out, struct finding **finding, struct repo *repo, const char *name,
		  struct error *err)
{
	if (name && stored_is_finding(name) && !stored_is_path(name))
		return stored_finding(out, finding, repo, name, err);
	return stored_run(out, repo, name, err);
}

int stored_trail(struct buf *out, const struct record *run, const char *name, struct error *err)
{
	if (name && receipt_is(name))
		return receipt_read(out, name, TRAIL_NAME, err);
	if (!run->folder)
		return error_set(err, ERROR_INPUT, "%s has no trail; name the run's folder or its receipt",
				 name);
	AUTO_FREE char *path = xformat("%s/" TRAIL_NAME, run->folder);

	return file_read(out, path, FILE_LIMIT, err);
}
