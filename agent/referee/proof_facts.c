#include "agent/referee/proof_facts.h"

#include "agent/referee/fix.h"
#include "patch/patch.h"
#include "util/parallel.h"

/* A proof that looks like a test. Only its membership changes. */
struct candidate {
	struct edits fix, proof;
	char *command;
	struct rider rider;
};

void proof_facts_release(struct proof_facts *facts)
{
	EACH(candidate, &facts->candidates) {
		edits_release(&(*candidate)->fix);
		edits_release(&(*candidate)->proof);
		free((*candidate)->command);
		free(*candidate);
	}
	array_release(&facts->candidates);
	strvec_release(&facts->passing);
	strvec_release(&facts->failing);
}

/* The user may have committed a carried proof by now, and what was learnt of it is stored. */
void proof_facts_add(struct proof_facts *facts, const struct finding *finding)
{
	const struct edit *test = finding->carried_from ? NULL : rider_test_of(finding);

	if (!test)
		return;
	LOCKED(&facts->mutex);
	struct candidate *own = *PUSH(&facts->candidates) = xalloc(1, sizeof(*own));

	edits_add_all(&own->fix, &finding->fix);
	edits_add_all(&own->proof, &finding->proof);
	own->command = xstrdup(finding->test_command);
	own->rider = (struct rider){&own->proof, edits_find(&own->proof, test->path)};
}

static bool holds(const struct edits *all, const struct edits *part)
{
	AUTO_EDITS both = {0};

	edits_add_all(&both, all);
	return edits_merge(&both, part) && streq(fix_key(&both).hex, fix_key(all).hex);
}

static struct digest key_of_proof(const char *command, const struct edits *proof, const struct edits *fix)
{
	return digest_of_all(STRINGS(command, fix_key(proof).hex, fix_key(fix).hex));
}

/* A merge does not show that it holds a fix whose lines touch another's. The caller holds the mutex. */
static bool mends(const struct proof_facts *facts, const struct edits *fix, const struct candidate *candidate)
{
	return strvec_has(&facts->passing, key_of_proof(candidate->command, &candidate->proof, fix).hex) ||
	       holds(fix, &candidate->fix);
}

/* A later proof goes first, as it may replace an earlier one of the same name. */
void proof_facts_choose_riders(struct riders *out, struct proof_facts *facts, const struct edits *fix)
{
	LOCKED(&facts->mutex);

	for (size_t i = facts->candidates.len; i-- > 0;) {
		const struct candidate *candidate = facts->candidates.items[i];

		if (!candidate->rider.membership && mends(facts, fix, candidate))
			riders_add(out, candidate->rider, fix);
	}
}

void proof_facts_learn(struct proof_facts *facts, const struct riders *riders)
{
	LOCKED(&facts->mutex);

	EACH(rider, riders)
		EACH(candidate, &facts->candidates)
			if (rider->membership && rider->files == &(*candidate)->proof)
				(*candidate)->rider = *rider;
}

enum membership proof_facts_membership(struct proof_facts *facts, const struct finding *finding)
{
	struct digest key = fix_key(&finding->proof);
	LOCKED(&facts->mutex);

	EACH(candidate, &facts->candidates)
		if ((*candidate)->rider.membership && streq(fix_key(&(*candidate)->proof).hex, key.hex) &&
		    holds(&finding->fix, &(*candidate)->fix))
			return (*candidate)->rider.membership;
	return rider_test_of(finding) ? finding->judgement.in_suite : MEMBERSHIP_NO;
}

void proof_facts_remember(struct proof_facts *facts, const struct finding *finding, const struct edits *fix,
			  bool passes)
{
	struct digest key = key_of_proof(finding->test_command, &finding->proof, fix);
	LOCKED(&facts->mutex);

	strvec_push(passes ? &facts->passing : &facts->failing, key.hex);
}

bool proof_facts_recall(bool *passes, struct proof_facts *facts, const struct finding *finding,
			const struct edits *fix)
{
	struct digest key = key_of_proof(finding->test_command, &finding->proof, fix);
	LOCKED(&facts->mutex);

	*passes = strvec_has(&facts->passing, key.hex);
	return *passes || strvec_has(&facts->failing, key.hex);
}
