#include "agent/referee/twins.h"

#include "agent/referee/proof.h"
#include "agent/referee/shape.h"
#include "patch/patch.h"
#include "util/parallel.h"

static bool fix_a_common_file(const struct finding *older, const struct finding *newer)
{
	EACH(edit, &newer->fix) {
		AUTO_FREE char *header = xformat(" File: %s\n", edit->path);

		/* A fix that no longer applies still names its files. */
		if (edits_find(&older->fix, edit->path) || (older->patch && strstr(older->patch, header)))
			return true;
	}
	return false;
}

static bool may_be_twins(const struct finding *older, const struct finding *newer)
{
	return older->source == SOURCE_MODEL && newer->source == SOURCE_MODEL &&
	       fix_a_common_file(older, newer);
}

/* Both proofs must be known to fail on head. */
static int are_twins(struct lab *lab, const struct finding *older, const struct finding *newer, bool *out,
		     struct error *err)
{
	if (proof_passes_with(lab, older, &newer->fix, out, err) < 0)
		return -1;
	return *out && older->fix.len ? proof_passes_with(lab, newer, &older->fix, out, err) : 0;
}

static bool are_rivals(const struct finding *older, const struct finding *newer)
{
	return older->verdict == newer->verdict && finding_patch(newer) && may_be_twins(older, newer);
}

struct search {
	struct lab *lab;
	const struct findings *findings;
	size_t *twin_of; /* for each finding, the first older twin, or itself */
	struct error *errors;
};

/* One run with all the older fixes at once usually shows that none of them is this one's. */
static int rule_out_together(const struct search *search, const struct finding *newer, bool *out,
			     struct error *err)
{
	AUTO_EDITS all = {0};
	size_t rivals = 0;
	bool passes;

	*out = false;
	for (const struct finding *older = search->findings->items; older < newer; older++) {
		if (!are_rivals(older, newer))
			continue;
		if (!older->fix.len || !edits_merge(&all, &older->fix))
			return 0;
		rivals++;
	}
	if (rivals < 2)
		return 0;
	if (proof_passes_with(search->lab, newer, &all, &passes, err) < 0)
		return -1;
	*out = !passes;
	return 0;
}

static void find_twin(void *context, size_t index)
{
	const struct search *search = context;
	const struct finding *findings = search->findings->items, *newer = &findings[index];
	struct error *err = &search->errors[index];
	bool alone, twins = false;

	search->twin_of[index] = index;
	if (rule_out_together(search, newer, &alone, err) < 0 || alone)
		return;
	for (size_t older = 0; older < index && !twins; older++) {
		if (are_rivals(&findings[older], newer) &&
		    are_twins(search->lab, &findings[older], newer, &twins, err) < 0)
			return;
		if (twins)
			search->twin_of[index] = older;
	}
}

/* The bug keeps its first name, and takes the newer finding only for the sake of a fix that works. */
static void absorb(struct finding *older, struct finding *newer)
{
	enum severity severity = MAX(older->severity, newer->severity);

	if (!older->fix.len) {
		struct finding superseded = *older;

		*older = *newer;
		*newer = superseded;
		memcpy(older->id, superseded.id, sizeof(older->id));
		older->carried_from = TAKE(newer->carried_from);
		older->challenged = superseded.challenged;
	}
	older->severity = severity;
}

int twins_merge(struct lab *lab, struct findings *findings, struct error *err)
{
	AUTO_FREE size_t *twin_of = xalloc(findings->len, sizeof(*twin_of));
	AUTO_FREE struct error *errors = xalloc(findings->len, sizeof(*errors));
	int status = 0;

	parallel_for(findings->len, processor_count(), find_twin,
		     &(struct search){lab, findings, twin_of, errors});
	for (size_t i = findings->len; i-- > 0;) {
		if (errors[i].kind) {
			*err = errors[i];
			status = -1;
		} else if (twin_of[i] != i) {
			absorb(&findings->items[twin_of[i]], &findings->items[i]);
			findings_remove(findings, &findings->items[i]);
		}
	}
	return status;
}

void twins_mark_dismissed(struct finding *finding, const struct finding *dismissal)
{
	finding->verdict = VERDICT_DISMISSED;
	replace(&finding->reason, xstrdup(dismissal->reason));
	replace(&finding->dismissed_as, xstrdup(dismissal->id));
}

static int is_covered(struct lab *lab, struct finding *dismissal, const struct finding *finding, bool *out,
		      struct error *err)
{
	struct proof_run run = {.gate = "cross-check", .side = SIDE_HEAD};
	enum proof_outcome outcome;

	*out = false;
	if (!may_be_twins(dismissal, finding))
		return 0;
	if (shape_check_fix(dismissal, lab, err) < 0)
		edits_release(&dismissal->fix);
	/* A proof that passes by now would pass with any fix, and so cover any bug. */
	if (proof_run(lab, dismissal, &run, &outcome, err) < 0)
		return err->kind == ERROR_INPUT ? 0 : -1;
	return outcome == PROOF_SHOWED ? are_twins(lab, dismissal, finding, out, err) : 0;
}

int twins_dismiss(struct lab *lab, struct findings *findings, struct findings *dismissals, struct error *err)
{
	/* By id first, which needs no sandbox and so cannot fail. */
	EACH(finding, findings) {
		const struct finding *dismissal = findings_find(dismissals, finding->id);

		if (dismissal && finding->verdict != VERDICT_DROPPED)
			twins_mark_dismissed(finding, dismissal);
	}
	EACH(finding, findings) {
		EACH(dismissal, dismissals) {
			bool covered = false;

			if (finding->verdict == VERDICT_CONFIRMED &&
			    is_covered(lab, dismissal, finding, &covered, err) < 0)
				return -1;
			if (covered)
				twins_mark_dismissed(finding, dismissal);
		}
	}
	return 0;
}
