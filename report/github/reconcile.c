#include "report/github/reconcile.h"

/* From the surest sign that a finding and a marker are one bug to the weakest. */
enum match {
	SAME_ID,
	SAME_SITES,
	SHARED_SITE,
	SAME_TITLE,
	MATCH_COUNT,
};

struct head {
	struct repo *repo;
	const struct record *record;
	struct oid tree;
	struct strvec paths; /* of its files, sorted */
};

static void head_release(struct head *head)
{
	strvec_release(&head->paths);
}

static size_t count_shared(const struct strvec *sites, const struct strvec *others)
{
	size_t count = 0;

	EACH(site, sites)
		count += strvec_has(others, *site);
	return count;
}

static bool matches(enum match match, const struct marker *marker, const struct finding *finding,
		    const struct head *head)
{
	const struct fix_lines *fix = &finding->fix_lines;
	size_t shared = count_shared(&marker->sites, &fix->sites);
	/* A file that is gone may have been renamed. */
	bool same_file = streq(marker->path, finding_site_path(finding)) ||
			 !strvec_sorted_has(&head->paths, marker->path);

	switch (match) {
	case SAME_ID:
		return streq(marker->id, finding->id);
	case SAME_SITES:
		return same_file && shared && shared == marker->sites.len && shared == fix->sites.len;
	case SHARED_SITE:
		return same_file && shared;
	default:
		return same_file && streq(marker->title, finding->title);
	}
}

/* A marker stands for one finding: a second bug on the same line is a new one. */
static bool claim(struct comments *comments, enum match match, const struct finding *finding,
		  const struct head *head)
{
	EACH(comment, comments) {
		EACH(marker, &comment->markers) {
			if (marker->claimed || marker->fixed_in || !matches(match, marker, finding, head))
				continue;
			marker->claimed = true;
			return true;
		}
	}
	return false;
}

static bool holds_all(const struct head *head, const char *path, const struct strvec *sites)
{
	AUTO_CONTENT file = {0};
	AUTO_STRVEC present = {0};

	if (repo_read(head->repo, &file, &head->tree, path, &(struct error){0}) < 0)
		return false;
	fix_sites_in(&present, buf_span(&file.bytes));
	return count_shared(sites, &present) == sites->len;
}

/* Faulty lines that have only moved, be it to another file, are as faulty as before. */
static bool lines_remain(const struct marker *marker, const struct head *head)
{
	if (holds_all(head, marker->path, &marker->sites))
		return true;
	EACH(file, &head->record->files)
		if (holds_all(head, file->path, &marker->sites))
			return true;
	return false;
}

static bool was_read(const struct record *record, const char *path)
{
	EACH(file, &record->files)
		if (streq(file->path, path))
			return file->reviewed;
	return record->model != NULL;
}

static bool is_proven_fixed(const struct marker *marker, const struct record *record)
{
	if (marker->by_suite)
		return !record->files.len || record->suite_state == SUITE_PASSES;
	return strvec_has(&record->fixed, marker->id);
}

/* That a model did not find a bug again proves nothing, so that alone never marks one as fixed. */
static bool is_fixed(const struct marker *marker, const struct head *head)
{
	if (is_proven_fixed(marker, head->record))
		return true;
	return !marker->by_suite && was_read(head->record, marker->path) &&
	       !findings_find(&head->record->findings, marker->id) && !lines_remain(marker, head);
}

static void mark_fixed(struct comments *comments, const struct head *head)
{
	EACH(comment, comments) {
		EACH(marker, &comment->markers) {
			if (marker->claimed || marker->fixed_in || !is_fixed(marker, head))
				continue;
			marker->fixed_in = xstrdup(head->record->head);
			marker->proven = is_proven_fixed(marker, head->record);
			comment->changed = true;
		}
	}
}

int reconcile(struct new_findings *out, struct comments *comments, const struct record *record,
	      struct repo *repo, struct error *err)
{
	AUTO(head_release) struct head head = {repo, record};
	AUTO_FREE bool *known = xalloc(record->findings.len + 1, sizeof(*known));
	const struct finding *findings = record->findings.items;
	struct oid commit;

	if (repo_resolve(repo, &commit, record->head, err) < 0 ||
	    repo_tree_of(repo, &head.tree, &commit, err) < 0 ||
	    repo_list(repo, &head.paths, &head.tree, err) < 0)
		return error_set(err, err->kind, "cannot read the commit that was reviewed: %s",
				 err->message);
	for (enum match match = 0; match < MATCH_COUNT; match++)
		for (size_t i = 0; i < record->findings.len; i++)
			if (!known[i] && finding_verdict(&findings[i]) != VERDICT_DROPPED)
				known[i] = claim(comments, match, &findings[i], &head);
	for (size_t i = 0; i < record->findings.len; i++)
		if (!known[i] && finding_verdict(&findings[i]) == VERDICT_CONFIRMED)
			*PUSH(out) = &findings[i];
	if (record->complete)
		mark_fixed(comments, &head);
	return 0;
}
