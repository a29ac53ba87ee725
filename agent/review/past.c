#include "agent/review/past.h"

#include "agent/referee/combine.h"
#include "agent/referee/shape.h"
#include "agent/referee/twins.h"

#define SETTLED_LIMIT 10
#define ANCESTRY_LIMIT 5

void past_release(struct past *past)
{
	records_release(&past->runs);
	findings_release(&past->dismissals);
}

void past_load(struct past *out, struct repo *repo, const struct observer *observer)
{
	AUTO_STRVEC damaged = {0};

	store_load_runs(&out->runs, repo_common_folder(repo), &damaged);
	store_load_dismissals(&out->dismissals, repo_common_folder(repo), &damaged);
	EACH(message, &damaged)
		observer_notice(observer, "left out of this review's history: %s", *message);
}

static bool is_review(const struct record *run)
{
	return streq(run->kind, "review");
}

static bool same_commits(const struct record *a, const struct record *b)
{
	return streq(a->base, b->base) && streq(a->head, b->head);
}

static bool same_branch(const struct record *a, const struct record *b)
{
	return a->branch && streq(a->branch, b->branch);
}

static bool can_stand_in(const struct record *run, const struct record *wanted)
{
	return is_review(run) && run->complete && !run->replayed &&
	       streq(run->settings_key, wanted->settings_key);
}

static bool share_a_file(const struct record *a, const struct record *b)
{
	AUTO_STRVEC paths = {0};

	EACH(file, &a->files)
		strvec_push(&paths, file->path);
	strvec_sort(&paths);
	EACH(file, &b->files)
		if (strvec_sorted_has(&paths, file->path))
			return true;
	return false;
}

/* Amending, rebasing and renaming lose a branch's ancestry and its name, but not the files that it changes.
 */
static bool same_work(const struct record *run, const struct record *current)
{
	return is_review(run) && run->findings.len &&
	       (same_branch(run, current) || share_a_file(run, current));
}

static bool knows_more(const struct record *later, const struct record *earlier)
{
	if (!same_work(later, earlier))
		return false;
	EACH(finding, &later->findings)
		if (finding->verdict == VERDICT_CONFIRMED && finding->source == SOURCE_MODEL &&
		    !findings_find(&earlier->findings, finding->id))
			return true;
	return false;
}

struct record *past_reusable(const struct past *past, const struct record *wanted)
{
	EACH(run, &past->runs) {
		if (!can_stand_in(run, wanted) || !same_commits(run, wanted))
			continue;
		for (const struct record *later = past->runs.items; later < run; later++)
			if (knows_more(later, run))
				return NULL;
		return run;
	}
	return NULL;
}

static bool refresh_verdict(struct finding *finding, const struct findings *dismissals)
{
	const struct finding *dismissal =
		findings_find(dismissals, finding->dismissed_as ? finding->dismissed_as : finding->id);

	if (dismissal && finding->verdict != VERDICT_DISMISSED && finding->verdict != VERDICT_DROPPED) {
		twins_mark_dismissed(finding, dismissal);
		return true;
	}
	if (dismissal || finding->verdict != VERDICT_DISMISSED)
		return false;
	finding->verdict = !finding->gate		  ? VERDICT_CONFIRMED
			   : finding->gate == GATE_ORIGIN ? VERDICT_PRE_EXISTING
							  : VERDICT_DISPUTED;
	replace(&finding->reason, NULL);
	replace(&finding->dismissed_as, NULL);
	return true;
}

void past_refresh(struct record *record, const struct findings *dismissals, struct repo *repo)
{
	bool changed = false;
	struct oid head = oid_of(span_of(record->head)), tree;
	struct error err;

	EACH(finding, &record->findings)
		changed |= refresh_verdict(finding, dismissals);
	if (!changed)
		return;
	record_sort(record);
	bool readable = repo_tree_of(repo, &tree, &head, &err) == 0;

	EACH(finding, &record->findings) {
		edits_release(&finding->fix);
		if (readable && finding_patch(finding) &&
		    shape_plan(&finding->fix, repo, &tree, finding->patch, &err) < 0)
			edits_release(&finding->fix);
	}
	combine_unverified(record);
}

static bool was_proven(const struct finding *finding)
{
	return finding->source == SOURCE_MODEL &&
	       (finding->verdict == VERDICT_CONFIRMED || finding->verdict == VERDICT_DISMISSED);
}

void past_carry(struct findings *open, struct findings *settled, const struct past *past,
		const struct record *current)
{
	AUTO_STRVEC fixed = {0};
	AUTO_STRVEC decided = {0};

	EACH(run, &past->runs) {
		if (is_review(run))
			strvec_push_all(&fixed, strvec_strings(&run->fixed));
		if (!same_work(run, current))
			continue;
		EACH(finding, &run->findings) {
			bool is_open = !strvec_has(&fixed, finding->id);

			/* The latest word on a finding holds, if it is the challenge's; the gates are run
			 * again anyway. */
			if ((!was_proven(finding) && finding->gate != GATE_CHALLENGE) ||
			    strvec_has(&decided, finding->id))
				continue;
			strvec_push(&decided, finding->id);
			if (finding->gate == GATE_CHALLENGE || (!is_open && settled->len == SETTLED_LIMIT))
				continue;
			struct findings *list = is_open ? open : settled;
			struct finding *copy = PUSH(list);

			*copy = finding_copy(finding);
			if (!copy->carried_from)
				copy->carried_from = xstrdup(run->id);
		}
	}
}

const struct record *past_interrupted(const struct past *past, const struct record *current)
{
	EACH(run, &past->runs)
		if (is_review(run) && same_commits(run, current))
			return run->complete ? NULL : run;
	return NULL;
}

bool past_since(struct range *out, const struct past *past, const struct session *session)
{
	const struct record *current = session->record;
	struct repo *repo = session->request->repo;
	int asked = 0;
	struct error err;

	EACH(run, &past->runs) {
		if (!can_stand_in(run, current) || !streq(run->base, current->base))
			continue;
		/* An amended commit is no ancestor, but it is on the same branch. */
		if (!same_branch(run, current) &&
		    (asked++ >= ANCESTRY_LIMIT ||
		     repo_git(repo, NULL, STRINGS("merge-base", "--is-ancestor", run->head, current->head),
			      &err) < 0))
			continue;
		AUTO_FREE char *tree = xformat("%s^{tree}", run->head);
		AUTO_BUF id = {0};

		/* git may have collected an amended commit by now. */
		if (repo_git(repo, &id, STRINGS("rev-parse", "--verify", "--end-of-options", tree), &err) < 0)
			return false;
		*out = session->range;
		out->commit[SIDE_BASE] = oid_of(span_of(run->head));
		out->tree[SIDE_BASE] = oid_of(span_trim(buf_span(&id)));
		return true;
	}
	return false;
}
