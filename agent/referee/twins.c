#include "agent/referee/twins.h"

#include "agent/referee/fix.h"
#include "agent/referee/proof.h"
#include "patch/parse.h"
#include "patch/patch.h"
#include "util/parallel.h"

/* The older fix may no longer apply, so its files are taken from its patch. */
static bool fix_a_common_file(const struct finding *older, const struct finding *newer)
{
	AUTO_OPERATIONS operations = {0};

	operations_parse(&operations, span_of(older->patch), &(struct error){0});
	EACH(operation, &operations)
		if (edits_find(&newer->fix, operation->path))
			return true;
	return false;
}

static bool may_be_twins(const struct finding *older, const struct finding *newer)
{
	return older->source == SOURCE_MODEL && newer->source == SOURCE_MODEL &&
	       fix_a_common_file(older, newer);
}

bool twins_await_tests(struct record *record)
{
	AUTO_FINDINGS findings = {0};

	record_copy_findings(record, SOURCE_MODEL, &findings);
	EACH(waiting, &findings)
		EACH(other, &findings)
			if (other != waiting && finding_awaits_tests(waiting) &&
			    other->judgement.verdict == VERDICT_CONFIRMED && may_be_twins(other, waiting))
				return true;
	return false;
}

/* Both proofs must be known to fail on head. */
static int are_twins(const struct referee *referee, const struct finding *older, const struct finding *newer,
		     bool *out, struct error *err)
{
	if (proof_passes_with(referee, older, &newer->fix, out, err) < 0)
		return -1;
	return *out && older->fix.len ? proof_passes_with(referee, newer, &older->fix, out, err) : 0;
}

static bool are_candidates(const struct finding *older, const struct finding *newer)
{
	return finding_verdict(older) == finding_verdict(newer) && finding_patch(newer) &&
	       may_be_twins(older, newer);
}

struct search {
	const struct referee *referee;
	const struct findings *findings;
	size_t *twin_of; /* for each finding, the first older twin, or itself */
};

/* One run with all the older fixes at once usually shows that none of them is this one's. */
static int rule_out_together(const struct search *search, const struct finding *newer, bool *out,
			     struct error *err)
{
	AUTO_EDITS all = {0};
	size_t candidates = 0;
	bool passes;

	*out = false;
	for (const struct finding *older = search->findings->items; older < newer; older++) {
		if (!are_candidates(older, newer))
			continue;
		if (!older->fix.len || !edits_merge(&all, &older->fix))
			return 0;
		candidates++;
	}
	if (candidates < 2)
		return 0;
	if (proof_passes_with(search->referee, newer, &all, &passes, err) < 0)
		return -1;
	*out = !passes;
	return 0;
}

static int find_twin(void *context, size_t index, struct error *err)
{
	const struct search *search = context;
	const struct finding *findings = search->findings->items, *newer = &findings[index];

	bool alone, twins = false;

	search->twin_of[index] = index;
	if (rule_out_together(search, newer, &alone, err) < 0)
		return -1;
	for (size_t older = 0; older < index && !alone && !twins; older++) {
		if (are_candidates(&findings[older], newer) &&
		    are_twins(search->referee, &findings[older], newer, &twins, err) < 0)
			return -1;
		if (twins)
			search->twin_of[index] = older;
	}
	return 0;
}

/* The older finding stays. The newer one takes its place, under the older id, only if its fix does more. */
static void absorb(struct finding *older, struct finding *newer)
{
	enum severity severity = MAX(older->severity, newer->severity);

	if (!older->fix.len || newer->merged) {
		struct finding superseded = *older;

		*older = *newer;
		*newer = superseded;
		memcpy(older->id, superseded.id, sizeof(older->id));
		older->carried_from = TAKE(newer->carried_from);
		older->judgement.challenged = superseded.judgement.challenged;
	}
	older->severity = severity;
}

int twins_merge(const struct referee *referee, struct findings *findings, struct error *err)
{
	AUTO_FREE size_t *twin_of = xalloc(findings->len, sizeof(*twin_of));
	int status = parallel_try(findings->len, processor_count(), find_twin,
				  &(struct search){referee, findings, twin_of}, err);

	for (size_t i = findings->len; i-- > 0;) {
		if (twin_of[i] != i) {
			absorb(&findings->items[twin_of[i]], &findings->items[i]);
			findings_remove(findings, &findings->items[i]);
		}
	}
	return status;
}

static int is_covered(const struct referee *referee, struct finding *dismissal, const struct finding *finding,
		      bool *out, struct error *err)
{
	struct proof_run run = {.gate = "cross-check", .side = SIDE_HEAD};
	enum proof_outcome outcome;

	*out = false;
	if (!may_be_twins(dismissal, finding))
		return 0;
	fix_plan(&dismissal->fix, referee->repo, &referee->range->tree[SIDE_HEAD], dismissal->patch, err);
	/* A proof that passes by now would pass with any fix, and so cover any bug. */
	if (proof_run(referee, dismissal, &run, &outcome, err) < 0)
		return -1;
	return outcome == PROOF_SHOWED ? are_twins(referee, dismissal, finding, out, err) : 0;
}

void twins_dismiss_by_id(struct findings *findings, const struct findings *dismissals)
{
	EACH(finding, findings) {
		const struct finding *dismissal = findings_find(dismissals, finding->id);

		if (dismissal && finding_verdict(finding) != VERDICT_DROPPED)
			finding_dismiss(finding, &dismissal->dismissal);
	}
}

int twins_dismiss(const struct referee *referee, struct findings *findings, struct findings *dismissals,
		  struct error *err)
{
	twins_dismiss_by_id(findings, dismissals);
	EACH(finding, findings) {
		EACH(dismissal, dismissals) {
			bool covered = false;

			if (finding_verdict(finding) == VERDICT_CONFIRMED &&
			    is_covered(referee, dismissal, finding, &covered, err) < 0)
				return -1;
			if (covered)
				finding_dismiss(finding, &dismissal->dismissal);
		}
	}
	return 0;
}
