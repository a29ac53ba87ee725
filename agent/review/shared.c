#include "agent/review/shared.h"

#include "agent/record/dismissal.h"
#include "project/file_kind.h"
#include "repo/tree.h"
#include "util/file.h"
#include "util/path.h"

#define FILE_BYTES (4 * MIB)
#define FILE_LIMIT 2000
/* A change may add no more than every report has room to list. */
#define ADDED_LIMIT 50

static int list_side(struct listing *out, const struct session *session, enum side side, struct error *err)
{
	struct repo *repo = session->request->repo;
	struct entry folder;

	if (tree_find(&folder, repo, &session->range.tree[side], DISMISSED_FOLDER, err) < 0)
		return -1;
	return folder.mode == MODE_FOLDER ? tree_list(out, repo, &folder.id, err) : 0;
}

static bool has_same_file(const struct listing *listing, const struct entry *wanted)
{
	EACH(entry, listing)
		if (streq(entry->id.hex, wanted->id.hex) && streq(entry->path, wanted->path))
			return true;
	return false;
}

static int read_entry(struct finding *out, struct repo *repo, const struct entry *entry, const char *path,
		      struct error *err)
{
	AUTO_BUF saved = {0};
	size_t size;

	if (object_size(&size, repo, &entry->id, err) < 0)
		return -1;
	if (size > FILE_BYTES)
		return error_set(err, ERROR_INPUT, "%s is larger than %zu MiB", path, FILE_BYTES / MIB);
	return object_read(&saved, repo, &entry->id, err) < 0
		       ? -1
		       : dismissal_parse(out, buf_span(&saved), path, err);
}

static int take_entry(struct findings *out, struct session *session, const struct entry *entry, bool is_added,
		      struct error *err)
{
	AUTO_FREE char *path = xformat(DISMISSED_FOLDER "/%s", entry->path);
	struct record *record = session->record;
	bool ignored = is_added && session->request->settings->untrusted;
	AUTO_FINDING finding = {0};

	if (!entry_is_file(entry) || !path_is_dismissal(path))
		return 0;
	if (is_added && record->added_dismissals.len == ADDED_LIMIT)
		return error_set(err, ERROR_INPUT, "one change may add %d; commit the others separately",
				 ADDED_LIMIT);
	if (read_entry(&finding, session->request->repo, entry, path, err) < 0)
		return -1;
	if (is_added)
		*PUSH(&record->added_dismissals) =
			(struct added_dismissal){xstrdup(finding.id), xstrdup(finding.title),
						 xstrdup(finding.dismissal.reason), ignored};
	if (!ignored) {
		strvec_push_new(&record->shared_dismissals, STRINGS(finding.id));
		*PUSH(out) = TAKE(finding);
	}
	return 0;
}

void shared_load(struct findings *out, struct session *session)
{
	AUTO_LISTING base = {0};
	AUTO_LISTING head = {0};
	struct error err;
	int status = list_side(&head, session, SIDE_HEAD, &err);

	if (status == 0 && head.len > FILE_LIMIT)
		status = error_set(&err, ERROR_INPUT, "it has over %d files; remove the oldest", FILE_LIMIT);
	if (status == 0 && !head.len)
		return;
	if (status < 0 || list_side(&base, session, SIDE_BASE, &err) < 0 ||
	    listing_fetch(session->request->repo, &head, &session->halt, &err) < 0) {
		observer_notice(&session->observer, DISMISSED_FOLDER " is left out: %s", err.message);
		return;
	}
	EACH(entry, &head)
		if (take_entry(out, session, entry, !has_same_file(&base, entry), &err) < 0)
			observer_notice(&session->observer, "a shared dismissal is left out: %s",
					err.message);
}

/* NULL if there is no work tree, or if the name leads anywhere but to a folder of its own. */
static char *find_folder(struct repo *repo)
{
	AUTO_FREE char *folder = repo_root(repo) ? xformat("%s/" DISMISSED_FOLDER, repo_root(repo)) : NULL;
	struct stat info;

	return folder && (lstat(folder, &info) < 0 || S_ISDIR(info.st_mode)) ? TAKE(folder) : NULL;
}

void shared_list(struct findings *out, struct repo *repo, struct strvec *damaged)
{
	AUTO_FREE char *folder = find_folder(repo);

	if (folder)
		dismissals_load(out, folder, damaged);
}

/* By what a file holds, since it may have been renamed. */
static int remove_others(struct strvec *paths, const char *folder, const char *id, const char *kept,
			 struct error *err)
{
	AUTO_STRVEC names = {0};

	folder_list(&names, folder);
	EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", folder, *name);
		AUTO_FINDING finding = {0};

		if (streq(*name, kept) || dismissal_load(&finding, path, err) <= 0 || !streq(finding.id, id))
			continue;
		if (unlink(path) < 0)
			return error_errno(err, ERROR_INPUT, "cannot remove %s", path);
		strvec_pushf(paths, DISMISSED_FOLDER "/%s", *name);
	}
	return 0;
}

int shared_remove(struct strvec *paths, struct repo *repo, const char *id, struct error *err)
{
	AUTO_FREE char *folder = find_folder(repo);

	return folder ? remove_others(paths, folder, id, NULL, err) : 0;
}

int shared_write(char **path, struct repo *repo, const struct finding *finding, const char *reason,
		 struct error *err)
{
	AUTO_FREE char *folder = find_folder(repo);
	AUTO_FINDING bare = finding_copy(finding);
	AUTO_STRVEC replaced = {0};
	AUTO_BUF text = {0};

	if (!folder)
		return error_set(err, ERROR_INPUT, "%s",
				 repo_root(repo) ? DISMISSED_FOLDER " is not a folder; move it out of the way"
						 : "a dismissal can be shared only from a work tree");
	/* What its commands printed, and which run it came from, are this clone's own affair. */
	evidence_release(&bare.judgement.runs);
	replace(&bare.carried_from, NULL);
	finding_dismiss(&bare, NULL);
	AUTO_JSON *json = dismissal_to_json(&bare, reason);

	json_print_pretty(&text, json);
	if (text.len > FILE_BYTES)
		return error_set(err, ERROR_INPUT, "%s is larger than %zu MiB; dismiss it without --share",
				 finding->id, FILE_BYTES / MIB);
	AUTO_FREE char *file =
		xformat("%s/%s-%.8s.json", folder, finding->id, digest_of(buf_span(&text)).hex);

	if (file_write(file, buf_span(&text), 0644, err) < 0 ||
	    remove_others(&replaced, folder, finding->id, path_name(file), err) < 0)
		return -1;
	*path = xformat(DISMISSED_FOLDER "/%s", path_name(file));
	return 0;
}
