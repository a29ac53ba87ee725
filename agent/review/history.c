#include "agent/review/history.h"

#include "agent/referee/combine.h"
#include "agent/referee/fix.h"

#include "repo/ancestry.h"

#define SETTLED_LIMIT 10 /* proofs that have passed since, and are run again in case the bug is back */
#define FOREIGN_LIMIT 20 /* open proofs of other branches, which may have been abandoned */
#define ANCESTRY_LIMIT 5 /* runs whose ancestry git is asked about, at a process each */

void history_release(struct history *history)
{
	records_release(&history->runs);
	findings_release(&history->dismissals);
}

void history_load(struct history *out, struct repo *repo, const struct observer *observer)
{
	AUTO_STRVEC damaged = {0};

	store_load_runs(&out->runs, repo_common_folder(repo), &damaged);
	store_load_dismissals(&out->dismissals, repo_common_folder(repo), &damaged);
	EACH(message, &damaged)
		observer_notice(observer, "left out of this review's history: %s", *message);
}

static bool is_review(const struct record *run)
{
	return run->kind == RUN_REVIEW;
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

/* Amending, rebasing and renaming lose a branch's ancestry and name, but not the files that it changes. */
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
		if (finding_verdict(finding) == VERDICT_CONFIRMED && finding->source == SOURCE_MODEL &&
		    !findings_find(&earlier->findings, finding->id))
			return true;
	return false;
}

struct record *history_reusable(const struct history *history, const struct record *wanted)
{
	EACH(run, &history->runs) {
		if (!can_stand_in(run, wanted) || !same_commits(run, wanted))
			continue;
		for (const struct record *later = history->runs.items; later < run; later++)
			if (knows_more(later, run))
				return NULL;
		return run;
	}
	return NULL;
}

/* Returns whether the finding has gained or lost a dismissal. */
static bool refresh_dismissal(struct finding *finding, const struct findings *dismissals)
{
	const struct finding *found =
		findings_find(dismissals, finding->dismissal.id ? finding->dismissal.id : finding->id);

	if (!found == !finding->dismissal.id || finding->judgement.verdict == VERDICT_DROPPED)
		return false;
	finding_dismiss(finding, found ? &found->dismissal : NULL);
	return true;
}

void history_refresh(struct record *record, const struct findings *dismissals, struct repo *repo)
{
	bool changed = false;
	struct oid head = oid_of(span_of(record->head)), tree;
	struct error err;

	EACH(finding, &record->findings)
		changed |= refresh_dismissal(finding, dismissals);
	if (!changed)
		return;
	record_sort(record);
	bool readable = repo_tree_of(repo, &tree, &head, &err) == 0;

	EACH(finding, &record->findings) {
		edits_release(&finding->fix);
		if (readable && finding_patch(finding))
			fix_plan(&finding->fix, repo, &tree, finding->patch, &err);
	}
	combine_unverified(record);
}

static bool was_proven(const struct finding *finding)
{
	return finding->source == SOURCE_MODEL && (finding_verdict(finding) == VERDICT_CONFIRMED ||
						   finding_verdict(finding) == VERDICT_DISMISSED);
}

/* The latest word on a finding holds, if it is the challenge's; the gates are run again anyway. */
static bool has_word_on(const struct finding *finding)
{
	return finding && (was_proven(finding) || finding->judgement.gate == GATE_CHALLENGE);
}

/* The run that holds the latest copy of a proof, if that is open on the branch. */
static const struct record *holder_of(const struct history *history, const char *id, const char *branch)
{
	EACH(run, &history->runs) {
		if (!is_review(run) || !streq(run->branch, branch))
			continue;
		const struct finding *finding = findings_find(&run->findings, id);

		if (has_word_on(finding))
			return finding->judgement.gate == GATE_CHALLENGE ? NULL : run;
		if (strvec_has(&run->fixed, id))
			break;
	}
	return NULL;
}

bool history_is_open(const struct history *history, const char *id, const char *branch)
{
	return holder_of(history, id, branch);
}

bool history_needs(const struct history *history, const struct record *run)
{
	EACH(finding, &run->findings)
		if (was_proven(finding) && holder_of(history, finding->id, run->branch) == run)
			return true;
	return false;
}

bool history_is_lacking(const struct history *history, const struct record *run, const char *branch)
{
	EACH(other, &history->runs)
		EACH(finding, &other->findings)
			if (was_proven(finding) && !findings_find(&run->findings, finding->id) &&
			    !findings_find(&history->dismissals, finding->id) &&
			    history_is_open(history, finding->id, branch))
				return true;
	return false;
}

bool history_was_unclear(const struct history *history, const char *id)
{
	EACH(run, &history->runs)
		if (strvec_has(&run->unclear, id))
			return true;
	return false;
}

static void carry(struct findings *list, const struct finding *finding, const struct record *run)
{
	struct finding *copy = PUSH(list);

	*copy = finding_copy(finding);
	if (!copy->carried_from)
		copy->carried_from = xstrdup(run->id);
}

void history_carry(struct findings *open, struct findings *settled, const struct history *history,
		   const struct record *current)
{
	AUTO_STRVEC decided = {0};
	size_t foreign = 0;

	EACH(run, &history->runs) {
		if (!same_work(run, current))
			continue;
		EACH(finding, &run->findings) {
			if (!has_word_on(finding) || strvec_has(&decided, finding->id))
				continue;
			strvec_push(&decided, finding->id);
			if (finding->judgement.gate == GATE_CHALLENGE)
				continue;
			if (history_is_open(history, finding->id, current->branch) ||
			    (history_is_open(history, finding->id, run->branch) && foreign++ < FOREIGN_LIMIT))
				carry(open, finding, run);
			else if (settled->len < SETTLED_LIMIT)
				carry(settled, finding, run);
		}
	}
}

const struct record *history_interrupted(const struct history *history, const struct record *current)
{
	EACH(run, &history->runs)
		if (is_review(run) && same_commits(run, current))
			return run->complete ? NULL : run;
	return NULL;
}

static bool is_earlier_review(const struct record *run, const struct record *current)
{
	return can_stand_in(run, current) && streq(run->base, current->base);
}

static const struct record *find_earlier_review(const struct history *history, const struct record *current,
						struct repo *repo)
{
	int asked = 0;

	/* Its review could not be reused as it is, but the model has seen all of this very commit. */
	EACH(run, &history->runs)
		if (is_earlier_review(run, current) && streq(run->head, current->head))
			return run;
	/* An amended commit is no ancestor, but it is on the same branch. */
	EACH(run, &history->runs) {
		if (!is_earlier_review(run, current))
			continue;
		if (same_branch(run, current))
			return run;
		if (asked++ < ANCESTRY_LIMIT && ancestry_contains(repo, current->head, run->head))
			return run;
	}
	return NULL;
}

bool history_since(struct range *out, const struct history *history, const struct session *session)
{
	const struct record *run = find_earlier_review(history, session->record, session->request->repo);

	if (!run)
		return false;
	*out = session->range;
	out->commit[SIDE_BASE] = oid_of(span_of(run->head));
	/* git may have collected an amended commit by now. */
	return repo_tree_of(session->request->repo, &out->tree[SIDE_BASE], &out->commit[SIDE_BASE],
			    &(struct error){0}) == 0;
}
