#include "agent/referee/combine.h"

#include "agent/referee/proof.h"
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
	return finding->verdict == VERDICT_CONFIRMED && finding->fix.len;
}

static bool combination_add(struct combination *combination, struct finding *finding)
{
	if (!has_fix(finding) || !edits_merge(&combination->edits, &finding->fix))
		return false;
	*PUSH(&combination->members) = finding;
	return true;
}

struct joint_check {
	struct suite *suite;
	struct combination *combination;
	atomic_bool unsound;
	struct error *errors;
};

/* The first job is the suite, since it takes longest; each of the others is one member's proof. */
static void check_one(void *context, size_t index)
{
	struct joint_check *check = context;
	struct combination *combination = check->combination;
	AUTO_SUITE_RULING ruling = {0};
	AUTO(evidence_release) struct evidence runs = {0};
	bool sound = true;
	struct error err;
	int status = 0;

	if (index == 0) {
		status = suite_judge_fix(check->suite, &combination->edits, &ruling, &runs, &err);
		sound = !ruling.broken;
		combination->mends_suite = ruling.mended;
		EACH(member, &combination->members)
			sound &= ruling.mended || !(*member)->mends_suite;
	} else if (combination->members.items[index - 1]->source == SOURCE_MODEL) {
		status = proof_passes_with(check->suite->lab, combination->members.items[index - 1],
					   &combination->edits, &sound, &err);
	}
	if (status < 0 && err.kind != ERROR_INPUT)
		check->errors[index] = err;
	if (status < 0 || !sound)
		check->unsound = true;
}

static int combination_verify(struct suite *suite, struct combination *combination, bool *sound,
			      struct error *err)
{
	size_t jobs = combination->members.len + 1;
	AUTO_FREE struct error *errors = xalloc(jobs, sizeof(*errors));
	struct joint_check check = {.suite = suite, .combination = combination, .errors = errors};

	/* A lone fix has been through the gates. */
	if (combination->members.len > 1)
		parallel_for(jobs, processor_count(), check_one, &check);
	else
		combination->mends_suite =
			combination->members.len && combination->members.items[0]->mends_suite;
	*sound = !check.unsound;
	return error_first(err, errors, jobs);
}

/* When all together are unsound: takes the fixes one at a time, and keeps each that does no harm. */
static int combination_grow(struct suite *suite, struct findings *findings, struct combination *good,
			    struct error *err)
{
	EACH(finding, findings) {
		AUTO_COMBINATION trial = {0};
		bool sound = false;

		EACH(member, &good->members)
			combination_add(&trial, *member);
		if (combination_add(&trial, finding) && combination_verify(suite, &trial, &sound, err) < 0)
			return -1;
		if (sound) {
			combination_release(good);
			*good = TAKE(trial);
		}
	}
	return 0;
}

static void publish(struct record *record, const struct combination *combination)
{
	AUTO_BUF patch = {0};
	AUTO_BUF diff = {0};
	bool emitted =
		combination->edits.len && v4a_emit(&patch, &combination->edits, &(struct error){0}) == 0;

	unified_emit(&diff, &combination->edits);
	replace(&record->patch, emitted ? buf_take(&patch) : NULL);
	replace(&record->diff, emitted ? buf_take(&diff) : NULL);
	EACH(finding, &record->findings)
		finding->separate = has_fix(finding);
	EACH(member, &combination->members)
		(*member)->separate = !emitted;
}

int combine_verified(struct suite *suite, struct record *record, bool *mends_suite, struct error *err)
{
	AUTO_COMBINATION combination = {0};
	bool sound;

	EACH(finding, &record->findings)
		combination_add(&combination, finding);
	if (combination.members.len > 1)
		observer_progress(lab_options(suite->lab)->observer, "checking the %zu fixes together",
				  combination.members.len);
	int status = combination_verify(suite, &combination, &sound, err);

	if (status == 0 && !sound) {
		combination_release(&combination);
		status = combination_grow(suite, &record->findings, &combination, err);
	}
	if (status < 0) {
		observer_notice(lab_options(suite->lab)->observer,
				"each fix was verified alone, but they could not be checked together");
		combine_unverified(record);
		return -1;
	}
	*mends_suite = combination.mends_suite;
	publish(record, &combination);
	return 0;
}

void combine_unverified(struct record *record)
{
	AUTO_COMBINATION combination = {0};

	EACH(finding, &record->findings)
		combination_add(&combination, finding);
	publish(record, &combination);
}

static void merge_under_lock(struct record *record)
{
	LOCKED(&record->mutex);

	combine_unverified(record);
}

void combine_for_now(struct record *record)
{
	merge_under_lock(record);
	record_checkpoint(record);
}
