/* agent/referee/revert.c: searches for the fewest hunks whose reversal turns the suite green. */
#include "agent/referee/blocking.h"
#include "agent/referee/fix.h"
#include "agent/referee/hunks.h"
#include "agent/referee/regression.h"

#define RUN_LIMIT 24
#define SINGLES_LIMIT 8
#define FILE_LIMIT 200

struct search {
	const struct referee *referee;
	struct suite_list accused;
	struct experiment experiment; /* of the first of those */
	struct hunk_set set;
	struct suite_result last;
	int runs;
	bool cleared; /* some revert of product code alone has passed what head fails */
};

static void search_release(struct search *search)
{
	array_release(&search->accused);
	hunk_set_release(&search->set);
	suite_result_release(&search->last);
}

static bool reverts_a_test(const struct search *search)
{
	EACH(hunk, &search->set.hunks)
		if (hunk->chosen && hunk->in_test)
			return true;
	return false;
}

static int try_chosen(struct search *search, bool *green, struct error *err)
{
	AUTO_EDITS edits = {0};

	hunk_set_apply(&edits, &search->set);
	*green = false;
	if (!edits.len)
		return 0;
	observer_progress(search->referee->observer, "looking for what broke the suite (try %d)",
			  ++search->runs);
	if (suite_run(search->accused.items[0], SIDE_HEAD, &edits, &search->last, err) < 0)
		return err->kind == ERROR_INPUT ? 0 : -1;
	bool clears = blame_is_cleared_by(&search->experiment, &search->last);

	*green = suite_is_green(&search->last) && (clears || reverts_a_test(search));
	for (size_t i = 1; *green && i < search->accused.len; i++) {
		AUTO_SUITE_RESULT other = {0};

		if (suite_run(search->accused.items[i], SIDE_HEAD, &edits, &other, err) < 0)
			return -1;
		*green = suite_is_green(&other);
	}
	/*
	 * Such a revert may break other tests, and so be no fix. It is still an experiment, if it can be
	 * repeated.
	 */
	if (clears && !*green && !search->cleared && !reverts_a_test(search)) {
		if (suite_run(search->accused.items[0], SIDE_HEAD, &edits, &search->last, err) < 0)
			return -1;
		search->cleared = blame_is_cleared_by(&search->experiment, &search->last);
	}
	return 0;
}

/* Most breakage is one hunk's doing. */
static int try_singles(struct search *search, bool *found, struct error *err)
{
	EACH(hunk, &search->set.hunks) {
		if (hunk->in_test || search->runs == SINGLES_LIMIT)
			continue;
		hunk->chosen = true;
		if (try_chosen(search, found, err) < 0)
			return -1;
		if (*found)
			return 0;
		hunk->chosen = false;
	}
	return 0;
}

/* Spares hunks [from, to) if the suite stays green without them. `*needed` says that some were not spared. */
static int try_sparing(struct search *search, size_t from, size_t to, bool *needed, struct error *err)
{
	bool green = false;

	for (size_t i = from; i < to; i++)
		search->set.hunks.items[i].chosen = false;
	if (search->runs < RUN_LIMIT && try_chosen(search, &green, err) < 0)
		return -1;
	for (size_t i = from; i < to; i++)
		search->set.hunks.items[i].chosen = !green;
	*needed = !green;
	return 0;
}

/* Halves a run of hunks, some of which are needed, down to those that are. */
static int narrow(struct search *search, size_t from, size_t to, struct error *err)
{
	size_t middle = from + (to - from) / 2;
	bool first_needed, second_needed = true;

	if (to - from < 2)
		return 0;
	if (try_sparing(search, from, middle, &first_needed, err) < 0 ||
	    (first_needed && try_sparing(search, middle, to, &second_needed, err) < 0) ||
	    (first_needed && narrow(search, from, middle, err) < 0))
		return -1;
	return second_needed ? narrow(search, middle, to, err) : 0;
}

/* Reverting everything gives base, which is green. A patch that takes back tests is no fix, though. */
static int try_halving(struct search *search, bool *found, struct error *err)
{
	EACH(hunk, &search->set.hunks)
		hunk->chosen = true;
	if (narrow(search, 0, search->set.hunks.len, err) < 0)
		return -1;
	return search->runs >= RUN_LIMIT || reverts_a_test(search) ? 0 : try_chosen(search, found, err);
}

static void point_at_cause(struct finding *finding, const struct search *search)
{
	EACH(hunk, &search->set.hunks) {
		if (hunk->chosen) {
			replace(&finding->path, xstrdup(hunk->file->path));
			finding->line = (int)hunk->difference.old_line + 1;
			return;
		}
	}
}

static void confirm(struct finding *finding, struct record *record)
{
	if (finding->judgement.verdict != VERDICT_UNJUDGED)
		return;
	finding->judgement.verdict = VERDICT_CONFIRMED;
	record->suite_state = SUITE_BROKEN;
	replace(&record->suite, xstrdup("fails on head, and passes with part of the change reverted"));
}

int regression_find_fix(const struct referee *referee, struct finding *finding, struct error *err)
{
	AUTO(search_release) struct search search = {referee};
	bool found = false, has_code = false;

	regression_list_accused(&search.accused, referee);
	if (!search.accused.len)
		return 0;
	const struct remembered_suite *sides = search.accused.items[0]->sides;

	search.experiment = (struct experiment){{&sides[SIDE_HEAD].first, &sides[SIDE_HEAD].retry},
						&sides[SIDE_BASE].first};
	/* Each try of a suite that hangs would take its whole time limit, and no revert mends a red base. */
	if (referee->change->files.len > FILE_LIMIT || sides[SIDE_HEAD].first.timed_out ||
	    !suite_is_green(&sides[SIDE_BASE].first))
		return 0;
	if (hunk_set_load(&search.set, referee, SIDE_HEAD, err) < 0)
		return -1;
	EACH(hunk, &search.set.hunks)
		has_code |= !hunk->in_test;
	if (has_code &&
	    (try_singles(&search, &found, err) < 0 || (!found && try_halving(&search, &found, err) < 0)))
		return -1;
	/* With no control, one pass among so many runs could be luck. */
	if (found && finding->judgement.verdict == VERDICT_UNJUDGED && try_chosen(&search, &found, err) < 0)
		return -1;
	if (found || search.cleared)
		confirm(finding, referee->record);
	if (!found)
		return 0;
	hunk_set_apply(&finding->fix, &search.set);
	if (fix_emit(finding, err) < 0) {
		edits_release(&finding->fix);
		return 0;
	}
	point_at_cause(finding, &search);
	finding->judgement.mends_suite = true;
	evidence_add(&finding->judgement.runs, "fixed", "head+fix", 0, buf_span(&search.last.output), NULL);
	return 0;
}
