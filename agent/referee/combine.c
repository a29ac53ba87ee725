#include "agent/referee/combine.h"

#include "agent/referee/gate.h"
#include "patch/patch.h"
#include "util/parallel.h"

/* Some of the fixes, merged. */
struct combination {
	ARRAY(struct finding *) members;
	struct edits edits;
	bool mends_suite;
};

#define AUTO_COMBINATION AUTO(combination_release) struct combination

static void combination_release(struct combination *combination)
{
	free(combination->members.items);
	edits_release(&combination->edits);
	*combination = (struct combination){0};
}

static bool has_fix(const struct finding *finding)
{
	return finding_verdict(finding) == VERDICT_CONFIRMED && finding->fix.len;
}

static bool combination_add(struct combination *combination, struct finding *finding)
{
	if (!has_fix(finding) || !edits_merge(&combination->edits, &finding->fix))
		return false;
	*PUSH(&combination->members) = finding;
	return true;
}

/* A fix that was made to mend several findings goes first, so that it wins over theirs. */
static void combination_add_all(struct combination *combination, const struct findings *findings)
{
	for (int merged = 1; merged >= 0; merged--)
		EACH(finding, findings)
			if (finding->merged == merged)
				combination_add(combination, finding);
}

/* Clears `separate` for each finding that is left out, but whose proof passes with the combination. */
static int find_mended(const struct referee *referee, const struct combination *combination,
		       struct findings *findings, struct error *err)
{
	EACH(finding, findings) {
		bool passes = false;

		if (finding->separate && finding->source == SOURCE_MODEL &&
		    proof_passes_with(referee, finding, &combination->edits, &passes, err) < 0)
			return -1;
		finding->separate &= !passes;
	}
	return 0;
}

static void mark_separate(struct findings *findings, const struct combination *combination)
{
	EACH(finding, findings)
		finding->separate = has_fix(finding);
	EACH(member, &combination->members)
		(*member)->separate = false;
}

struct joint_check {
	const struct referee *referee;
	struct combination *combination;
	atomic_bool unsound;
};

static bool has_mender(const struct combination *combination)
{
	EACH(member, &combination->members)
		if ((*member)->judgement.mends_suite)
			return true;
	return false;
}

static int rule_on(const struct suite_ruling **out, const struct referee *referee, const struct edits *fix,
		   struct error *err)
{
	return fix_tests_run(out, referee->fix_tests, fix, referee->suites->options.affected_only, err);
}

/* The affected tests say whether the suite is mended, since other tests may fail on base too. */
static int check_suites(const struct referee *referee, struct combination *combination, bool *sound,
			struct error *err)
{
	const struct suite_ruling *ruling, *affected;

	if (rule_on(&ruling, referee, &combination->edits, err) < 0)
		return -1;
	affected = ruling;
	if (!ruling->mended && referee->record->suite_state != SUITE_PASSES &&
	    fix_tests_run(&affected, referee->fix_tests, &combination->edits, true, err) < 0)
		return -1;
	combination->mends_suite = affected->mended;
	*sound = !ruling->broken && (affected->mended || !has_mender(combination));
	return 0;
}

/* The first job is the suite, since it takes longest. Each of the others is one member's proof. */
static int check_one(void *context, size_t index, struct error *err)
{
	struct joint_check *check = context;
	struct combination *combination = check->combination;
	bool sound = true;
	int status = 0;

	if (index == 0) {
		status = check_suites(check->referee, combination, &sound, err);
	} else if (combination->members.items[index - 1]->source == SOURCE_MODEL) {
		status = proof_passes_with(check->referee, combination->members.items[index - 1],
					   &combination->edits, &sound, err);
	}
	if (status < 0 || !sound)
		check->unsound = true;
	return status < 0 && err->kind != ERROR_INPUT ? -1 : 0;
}

static int combination_verify(const struct referee *referee, struct combination *combination, bool *sound,
			      struct error *err)
{
	struct joint_check check = {referee, combination};
	size_t count = combination->members.len;
	int status = 0;

	/* A lone fix has been through the gates, and through dispute_breakers. */
	if (count > 1)
		status = parallel_try(count + 1, processor_count(), check_one, &check, err);
	else
		combination->mends_suite = count && combination->members.items[0]->judgement.mends_suite;
	*sound = !check.unsound;
	return status;
}

/* When all together are unsound: takes the fixes one at a time, and keeps each that does no harm. */
static int combination_grow(const struct referee *referee, struct findings *findings,
			    struct combination *good, struct error *err)
{
	EACH(finding, findings) {
		AUTO_COMBINATION trial = {0};
		bool sound = false;

		EACH(member, &good->members)
			combination_add(&trial, *member);
		if (combination_add(&trial, finding) && combination_verify(referee, &trial, &sound, err) < 0)
			return -1;
		if (sound) {
			combination_release(good);
			*good = TAKE(trial);
		}
	}
	return 0;
}

/*
 * The gates tried each fix on the affected tests. If all the fixes together break any other test, the whole
 * suite is run with each alone.
 */
static int dispute_breakers(const struct referee *referee, struct findings *findings, struct error *err)
{
	AUTO_COMBINATION all = {0};
	const struct suite_ruling *ruling;
	bool has_claim = false;

	combination_add_all(&all, findings);
	EACH(member, &all.members)
		has_claim |= (*member)->source == SOURCE_MODEL;
	if (referee->suites->options.affected_only || !has_claim)
		return 0;
	if (rule_on(&ruling, referee, &all.edits, err) < 0)
		return -1;
	for (size_t i = 0, count = ruling->broken ? all.members.len : 0; i < count; i++) {
		struct finding *finding = all.members.items[i];

		if (rule_on(&ruling, referee, &finding->fix, err) < 0)
			return -1;
		if (ruling->broken && finding->source == SOURCE_MODEL)
			gate_take_suite_ruling(referee, finding, ruling);
	}
	return 0;
}

void combine_run_ahead(const struct referee *referee)
{
	AUTO_FINDINGS findings = {0};
	AUTO_COMBINATION all = {0};
	const struct suite_ruling *ruling;

	record_copy_findings(referee->record, SOURCE_MODEL, &findings);
	combination_add_all(&all, &findings);
	if (all.members.len)
		rule_on(&ruling, referee, &all.edits, &(struct error){0});
}

static void write_to_record(struct record *record, const struct combination *combination)
{
	AUTO_BUF patch = {0};
	AUTO_BUF diff = {0};
	AUTO_BUF written = {0};

	EACH(member, &combination->members)
		buf_add(&written, span_of((*member)->patch));
	bool emitted = combination->edits.len &&
		       v4a_emit(&patch, &combination->edits, buf_span(&written), &(struct error){0}) == 0;

	unified_emit(&diff, &combination->edits, buf_span(&written));
	replace(&record->patch, emitted ? buf_take(&patch) : NULL);
	replace(&record->diff, emitted ? buf_take(&diff) : NULL);
	mark_separate(&record->findings, emitted ? combination : &(struct combination){0});
}

int combine_verified(const struct referee *referee, bool *mends_suite, struct error *err)
{
	struct record *record = referee->record;
	AUTO_COMBINATION combination = {0};
	bool sound;
	int status = dispute_breakers(referee, &record->findings, err);

	combination_add_all(&combination, &record->findings);
	if (combination.members.len > 1)
		observer_progress(referee->observer, "checking the %zu fixes together",
				  combination.members.len);
	if (status == 0)
		status = combination_verify(referee, &combination, &sound, err);
	if (status == 0 && !sound) {
		combination_release(&combination);
		status = combination_grow(referee, &record->findings, &combination, err);
	}
	if (status < 0) {
		observer_notice(
			referee->observer, "%s",
			combination.members.len > 1
				? "each fix was verified alone, but they could not be checked together"
				: "the fix was not checked against the whole suite");
		combine_unverified(record);
		return -1;
	}
	*mends_suite = combination.mends_suite;
	write_to_record(record, &combination);
	return record->patch ? find_mended(referee, &combination, &record->findings, err) : 0;
}

void combine_unverified(struct record *record)
{
	AUTO_COMBINATION combination = {0};

	combination_add_all(&combination, &record->findings);
	write_to_record(record, &combination);
}

static bool conflicts_with_one_left_out(const struct finding *finding, const struct findings *findings)
{
	EACH(other, findings) {
		AUTO_EDITS both = {0};

		if (other->separate && has_fix(finding) && edits_merge(&both, &finding->fix) &&
		    !edits_merge(&both, &other->fix))
			return true;
	}
	return false;
}

int combine_keep_conflicts(const struct referee *referee, struct findings *findings, struct error *err)
{
	AUTO_COMBINATION combination = {0};
	AUTO_FINDINGS conflicting = {0};

	combination_add_all(&combination, findings);
	mark_separate(findings, &combination);
	if (find_mended(referee, &combination, findings, err) < 0)
		return -1;
	EACH(finding, findings)
		if (finding->separate || conflicts_with_one_left_out(finding, findings))
			*PUSH(&conflicting) = finding_copy(finding);
	findings_release(findings);
	*findings = TAKE(conflicting);
	return 0;
}
