#include "agent/review/history.h"

#include "agent/referee/combine.h"
#include "agent/referee/fix.h"
#include "agent/review/rebased.h"
#include "repo/ancestry.h"

#define PASSED_LIMIT 10	 /* proofs that have passed since, and are run again in case the bug is back */
#define FOREIGN_LIMIT 20 /* open proofs of other branches, which may have been abandoned */
#define REBASED_LIMIT 3	 /* runs on another base that are compared with this change */
#define ANCESTRY_LIMIT 5 /* runs whose ancestry git is asked about, at a process each */

void history_release(struct history *history)
{
	records_release(&history->runs);
	findings_release(&history->dismissals);
	ledger_release(&history->ledger);
}

void history_load(struct history *out, struct repo *repo, const struct observer *observer)
{
	AUTO_STRVEC damaged = {0};

	store_load_runs(&out->runs, repo_common_folder(repo), &damaged);
	store_load_ledger(&out->ledger, repo_common_folder(repo), &out->runs, &damaged);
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

static bool spares_the_model(const struct record *run, const struct record *wanted)
{
	return record_has_models_work(run) && !run->replayed &&
	       streq(run->settings_key, wanted->settings_key);
}

/* For the same commits, these differ only by whether the change was trusted, or by the release. */
static bool heeds_the_same_dismissals(const struct record *a, const struct record *b)
{
	return a->shared_dismissals.len == b->shared_dismissals.len &&
	       a->added_dismissals.len == b->added_dismissals.len &&
	       (!a->added_dismissals.len ||
		a->added_dismissals.items->ignored == b->added_dismissals.items->ignored);
}

static bool can_stand_in(const struct record *run, const struct record *wanted)
{
	return spares_the_model(run, wanted) && run->complete && heeds_the_same_dismissals(run, wanted) &&
	       (wanted->affected_only || !run->affected_only);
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
static bool refresh_dismissal(struct finding *finding, const struct record *record,
			      const struct findings *dismissals)
{
	/* A shared one is part of the commit that was reviewed. */
	if (finding->dismissal.id && strvec_has(&record->shared_dismissals, finding->dismissal.id))
		return false;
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
		changed |= refresh_dismissal(finding, record, dismissals);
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

static const struct record *find_run(const struct history *history, const char *id)
{
	EACH(run, &history->runs)
		if (streq(run->id, id))
			return run;
	return NULL;
}

static bool is_on(const struct ledger_proof *proof, const char *branch)
{
	return streq(proof->branch, branch ? branch : "");
}

bool history_is_lacking(const struct history *history, const struct record *run, const char *branch,
			bool base_is_own)
{
	EACH(proof, &history->ledger.proofs) {
		const struct finding *finding = findings_find(&run->findings, proof->id);

		if (proof->state != LEDGER_OPEN || !is_on(proof, branch) ||
		    findings_find(&history->dismissals, proof->id))
			continue;
		if (finding ? base_is_own && finding->judgement.verdict == VERDICT_PRE_EXISTING
			    : !strvec_has(&run->fixed, proof->id) && !strvec_has(&run->unclear, proof->id))
			return true;
	}
	return false;
}

/* Does nothing if the run that held the proof is gone. */
static void carry(struct findings *list, const struct history *history, const struct ledger_proof *proof)
{
	const struct record *run = find_run(history, proof->run);
	const struct finding *finding = run ? findings_find(&run->findings, proof->id) : NULL;

	if (!finding)
		return;
	struct finding *copy = PUSH(list);

	*copy = finding_copy(finding);
	if (!copy->carried_from && proof->state != LEDGER_WAITING)
		copy->carried_from = xstrdup(run->id);
}

void history_add_open(struct findings *out, const struct history *history, const char *branch,
		      const struct observer *observer)
{
	EACH(proof, &history->ledger.proofs) {
		if (proof->state != LEDGER_OPEN || !is_on(proof, branch) || findings_find(out, proof->id) ||
		    findings_find(&history->dismissals, proof->id))
			continue;
		if (proof->unclear)
			observer_notice(
				observer,
				"the proof of %s has never passed, but it fails in a new way and is left out; `assay verify %s` runs it",
				proof->id, proof->id);
		else
			carry(out, history, proof);
	}
}

static int latest_first(const void *left, const void *right)
{
	const struct ledger_proof *a = left, *b = right;
	int by_time = strcmp(b->time, a->time);

	return by_time ? by_time : strcmp(a->id, b->id);
}

void history_carry(struct findings *open, struct findings *others, struct history *history,
		   const struct record *current)
{
	struct ledger *ledger = &history->ledger;
	AUTO_STRVEC decided = {0};
	size_t foreign = 0, passed = 0;

	if (ledger->proofs.len)
		qsort(ledger->proofs.items, ledger->proofs.len, sizeof(struct ledger_proof), latest_first);
	EACH(proof, &ledger->proofs) {
		if (is_on(proof, current->branch) &&
		    (proof->state == LEDGER_OPEN || proof->state == LEDGER_WAITING)) {
			carry(open, history, proof);
			strvec_push(&decided, proof->id);
		}
	}
	/* Of any other proof, the latest news holds, whichever branch it came from. */
	EACH(proof, &ledger->proofs) {
		const struct record *run = find_run(history, proof->run);

		if (!run || !same_work(run, current) || strvec_has(&decided, proof->id))
			continue;
		strvec_push(&decided, proof->id);
		if (proof->state == LEDGER_OPEN ? foreign++ < FOREIGN_LIMIT
						: proof->state == LEDGER_PASSED && passed++ < PASSED_LIMIT)
			carry(others, history, proof);
	}
}

static void enter_now(struct ledger *ledger, const void *context)
{
	const struct record *run = context;
	AUTO_FREE char *now = record_new_id();

	ledger_enter(ledger, run, run->branch, run->reused ? now : run->id);
	if (!strvec_has(&ledger->entered, run->id))
		strvec_push(&ledger->entered, run->id);
}

void history_enter(const struct history *history, struct repo *repo, const struct record *run)
{
	/* A store may be read-only. The next review then takes the run in, if it was stored at all. */
	store_update_ledger(repo_common_folder(repo), &history->runs, enter_now, run, &(struct error){0});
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
	return spares_the_model(run, current) && streq(run->base, current->base);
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

/* The commit of this branch that makes the same change as one that was reviewed on another base; or empty. */
static struct oid find_rebased(const struct history *history, const struct session *session)
{
	const struct record *current = session->record;
	struct oid found = {0};
	int asked = 0;

	EACH(run, &history->runs)
		if (!*found.hex && spares_the_model(run, current) && same_branch(run, current) &&
		    asked++ < REBASED_LIMIT)
			found = rebased_find(session->request->repo, run, &session->range);
	return found;
}

bool history_since(struct range *out, const struct history *history, const struct session *session)
{
	const struct record *run = find_earlier_review(history, session->record, session->request->repo);

	*out = session->range;
	out->commit[SIDE_BASE] = run ? oid_of(span_of(run->head)) : find_rebased(history, session);
	/* git may have collected an amended commit by now. */
	return *out->commit[SIDE_BASE].hex && repo_tree_of(session->request->repo, &out->tree[SIDE_BASE],
							   &out->commit[SIDE_BASE], &(struct error){0}) == 0;
}
