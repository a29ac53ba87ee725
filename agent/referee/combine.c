#include "agent/referee/combine.h"

#include "agent/referee/gate.h"
#include "patch/patch.h"
#include "util/parallel.h"

/* Some of the fixes, merged, and the findings that this mends. */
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
	bool with_suite;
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
		status = check->with_suite ? check_suites(check->referee, combination, &sound, err) : 0;
	} else if (combination->members.items[index - 1]->source == SOURCE_MODEL) {
		status = proof_passes_with(check->referee, combination->members.items[index - 1],
					   &combination->edits, &sound, err);
	}
	if (status < 0 || !sound)
		check->unsound = true;
	return status < 0 && err->kind != ERROR_INPUT ? -1 : 0;
}

static int combination_verify(const struct referee *referee, struct combination *combination, bool with_suite,
			      bool *sound, struct error *err)
{
	struct joint_check check = {referee, combination, with_suite};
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

/* The search for the combination that mends the most. */
struct search {
	const struct referee *referee;
	const struct findings *findings;
	bool with_suite; /* otherwise the proofs alone decide */
	struct combination best;
};

static void search_release(struct search *search)
{
	combination_release(&search->best);
}

static bool is_member(const struct combination *combination, const struct finding *finding)
{
	EACH(member, &combination->members)
		if (*member == finding)
			return true;
	return false;
}

static bool is_left_out(const struct search *search, const struct finding *finding)
{
	return has_fix(finding) && !is_member(&search->best, finding);
}

static bool fixes_merge(const struct finding *a, const struct finding *b)
{
	AUTO_EDITS both = {0};

	return edits_merge(&both, &a->fix) && edits_merge(&both, &b->fix);
}

static bool share_a_file(const struct finding *a, const struct finding *b)
{
	EACH(edit, &a->fix)
		if (edits_find(&b->fix, edit->path))
			return true;
	return false;
}

/* How likely it is that one fix keeps the other out. */
static int rivalry(const struct finding *a, const struct finding *b)
{
	return share_a_file(a, b) + !fixes_merge(a, b);
}

static bool is_rival(const struct combination *combination, const struct finding *member,
		     const struct finding *outsider)
{
	int own = rivalry(member, outsider);

	EACH(other, &combination->members)
		if (rivalry(*other, outsider) > own)
			return false;
	return true;
}

/* Each is a way to take one more finding in. It fills `*out`, or returns false if it does not apply. */
typedef bool admission(struct edits *out, const struct combination *combination,
		       const struct finding *outsider);

static bool by_merging(struct edits *out, const struct combination *combination,
		       const struct finding *outsider)
{
	edits_add_all(out, &combination->edits);
	return edits_merge(out, &outsider->fix);
}

/* One fix may cover both bugs. Only a proof can show that, so a revert is never displaced. */
static bool by_displacing(struct edits *out, const struct combination *combination,
			  const struct finding *outsider)
{
	edits_add_all(out, &outsider->fix);
	EACH(member, &combination->members) {
		bool stays = (*member)->source != SOURCE_MODEL || !is_rival(combination, *member, outsider);

		if (stays && !edits_merge(out, &(*member)->fix) && (*member)->source != SOURCE_MODEL)
			return false;
	}
	return true;
}

static bool by_blending(struct edits *out, const struct combination *combination,
			const struct finding *outsider)
{
	AUTO_BUF patch = {0};

	edits_add_all(out, &combination->edits);
	return edits_blend(out, &outsider->fix) &&
	       v4a_emit(&patch, out, span_of(outsider->patch), &(struct error){0}) == 0;
}

/* The proofs go first, since most such trials fail them, and the suite takes far longer. */
static int try_to_admit(struct search *search, struct finding *outsider, admission *way, struct error *err)
{
	AUTO_COMBINATION trial = {0};
	bool sound;

	if (!is_left_out(search, outsider) || !way(&trial.edits, &search->best, outsider))
		return 0;
	EACH(member, &search->best.members)
		*PUSH(&trial.members) = *member;
	*PUSH(&trial.members) = outsider;
	if (combination_verify(search->referee, &trial, false, &sound, err) < 0 ||
	    (sound && search->with_suite &&
	     combination_verify(search->referee, &trial, true, &sound, err) < 0))
		return -1;
	if (sound) {
		combination_release(&search->best);
		search->best = TAKE(trial);
	}
	return 0;
}

/* Takes in each finding whose proof passes with the combination as it is. */
static int admit_mended(struct search *search, struct error *err)
{
	EACH(finding, search->findings) {
		bool passes = false;

		if (is_left_out(search, finding) && finding->source == SOURCE_MODEL &&
		    proof_passes_with(search->referee, finding, &search->best.edits, &passes, err) < 0)
			return -1;
		if (passes)
			*PUSH(&search->best.members) = finding;
	}
	return 0;
}

/*
 * Tries all the fixes that merge. If they are unsound, takes one at a time, and keeps each that does no harm.
 */
static int search_merges(struct search *search, struct error *err)
{
	bool sound;

	combination_add_all(&search->best, search->findings);
	if (search->best.members.len > 1)
		observer_progress(search->referee->observer, "checking the %zu fixes together",
				  search->best.members.len);
	if (combination_verify(search->referee, &search->best, search->with_suite, &sound, err) < 0)
		return -1;
	if (sound)
		return 0;
	combination_release(&search->best);
	for (int merged = 1; merged >= 0; merged--)
		EACH(finding, search->findings)
			if (finding->merged == merged && try_to_admit(search, finding, by_merging, err) < 0)
				return -1;
	return 0;
}

/* For the fixes that are left out. A fix as the model wrote it is preferred to a blend of two. */
static int search_further(struct search *search, struct error *err)
{
	static admission *const ways[] = {by_displacing, by_blending};

	for (size_t i = 0; i < COUNT(ways); i++)
		EACH(finding, search->findings)
			if (admit_mended(search, err) < 0 || try_to_admit(search, finding, ways[i], err) < 0)
				return -1;
	return admit_mended(search, err);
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

void combine_try_proofs(const struct referee *referee)
{
	AUTO_FINDINGS findings = {0};
	AUTO_COMBINATION all = {0};

	record_copy_findings(referee->record, SOURCE_MODEL, &findings);
	combination_add_all(&all, &findings);
	fix_tests_try_proofs(referee->fix_tests, &all.edits, &(struct error){0});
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

static size_t count_fixes(const struct findings *findings)
{
	size_t count = 0;

	EACH(finding, findings)
		count += has_fix(finding);
	return count;
}

int combine_verified(const struct referee *referee, bool *mends_suite, struct error *err)
{
	struct record *record = referee->record;
	AUTO(search_release) struct search search = {referee, &record->findings, .with_suite = true};

	if (dispute_breakers(referee, &record->findings, err) < 0 || search_merges(&search, err) < 0) {
		observer_notice(
			referee->observer, "%s",
			count_fixes(&record->findings) > 1
				? "each fix was verified alone, but they could not be checked together"
				: "the fix was not checked against the whole suite");
		combine_unverified(record);
		return -1;
	}
	int status = search_further(&search, err);

	*mends_suite = search.best.mends_suite;
	write_to_record(record, &search.best);
	EACH(finding, &record->findings)
		if (has_fix(finding) && finding->source == SOURCE_MODEL)
			finding->judgement.in_suite =
				proof_facts_membership(fix_tests_facts(referee->fix_tests), finding);
	return status;
}

void combine_unverified(struct record *record)
{
	AUTO_COMBINATION combination = {0};

	combination_add_all(&combination, &record->findings);
	write_to_record(record, &combination);
}

static bool keeps_one_out(const struct search *search, const struct finding *member)
{
	EACH(finding, search->findings)
		if (is_left_out(search, finding) && is_rival(&search->best, member, finding))
			return true;
	return false;
}

int combine_keep_conflicts(const struct referee *referee, struct findings *findings, struct error *err)
{
	AUTO(search_release) struct search search = {referee, findings};
	AUTO_FINDINGS conflicting = {0};

	if (search_merges(&search, err) < 0 || search_further(&search, err) < 0)
		return -1;
	EACH(finding, findings)
		if (is_left_out(&search, finding) || (has_fix(finding) && keeps_one_out(&search, finding)))
			*PUSH(&conflicting) = finding_copy(finding);
	findings_release(findings);
	*findings = TAKE(conflicting);
	return 0;
}
