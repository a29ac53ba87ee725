#include "agent/referee/combine.h"

#include "agent/referee/proof.h"
#include "patch/patch.h"
#include "util/parallel.h"

/* Some of the fixes, merged. */
struct blend {
	ARRAY(struct finding *) members;
	struct edits edits;
	bool mends_suite;
};

#define AUTO_BLEND AUTO(blend_release) struct blend

static void blend_release(struct blend *blend)
{
	free(blend->members.items);
	edits_release(&blend->edits);
	*blend = (struct blend){0};
}

static bool has_fix(const struct finding *finding)
{
	return finding->verdict == VERDICT_CONFIRMED && finding->fix.len;
}

static bool blend_add(struct blend *blend, struct finding *finding)
{
	if (!has_fix(finding) || !edits_merge(&blend->edits, &finding->fix))
		return false;
	*PUSH(&blend->members) = finding;
	return true;
}

struct audit {
	struct suite *suite;
	struct blend *blend;
	atomic_bool unsound;
	struct error *errors;
};

/* The first job is the suite, since it takes longest; each of the others is one member's proof. */
static void audit_one(void *context, size_t index)
{
	struct audit *audit = context;
	struct blend *blend = audit->blend;
	AUTO_SUITE_RULING ruling = {0};
	AUTO(evidence_release) struct evidence runs = {0};
	bool sound = true;
	struct error err;
	int status = 0;

	if (index == 0) {
		status = suite_judge_fix(audit->suite, &blend->edits, &ruling, &runs, &err);
		sound = !ruling.broken;
		blend->mends_suite = ruling.mended;
		EACH(member, &blend->members)
			sound &= ruling.mended || !(*member)->mends_suite;
	} else if (blend->members.items[index - 1]->source == SOURCE_MODEL) {
		status = proof_passes_with(audit->suite->lab, blend->members.items[index - 1], &blend->edits,
					   &sound, &err);
	}
	if (status < 0 && err.kind != ERROR_INPUT)
		audit->errors[index] = err;
	if (status < 0 || !sound)
		audit->unsound = true;
}

static int blend_verify(struct suite *suite, struct blend *blend, bool *sound, struct error *err)
{
	size_t jobs = blend->members.len + 1;
	AUTO_FREE struct error *errors = xalloc(jobs, sizeof(*errors));
	struct audit audit = {.suite = suite, .blend = blend, .errors = errors};

	/* A lone fix has been through the gates. */
	if (blend->members.len > 1)
		parallel_for(jobs, processor_count(), audit_one, &audit);
	else
		blend->mends_suite = blend->members.len && blend->members.items[0]->mends_suite;
	*sound = !audit.unsound;
	return error_first(err, errors, jobs);
}

/* When all together are unsound: takes the fixes one at a time, and keeps each that does no harm. */
static int blend_grow(struct suite *suite, struct findings *findings, struct blend *good, struct error *err)
{
	EACH(finding, findings) {
		AUTO_BLEND trial = {0};
		bool sound = false;

		EACH(member, &good->members)
			blend_add(&trial, *member);
		if (blend_add(&trial, finding) && blend_verify(suite, &trial, &sound, err) < 0)
			return -1;
		if (sound) {
			blend_release(good);
			*good = TAKE(trial);
		}
	}
	return 0;
}

static void publish(struct record *record, const struct blend *blend)
{
	AUTO_BUF patch = {0};
	AUTO_BUF diff = {0};
	bool emitted = blend->edits.len && v4a_emit(&patch, &blend->edits, &(struct error){0}) == 0;

	unified_emit(&diff, &blend->edits);
	replace(&record->patch, emitted ? buf_take(&patch) : NULL);
	replace(&record->diff, emitted ? buf_take(&diff) : NULL);
	EACH(finding, &record->findings)
		finding->separate = has_fix(finding);
	EACH(member, &blend->members)
		(*member)->separate = !emitted;
}

int combine_verified(struct suite *suite, struct record *record, bool *mends_suite, struct error *err)
{
	AUTO_BLEND blend = {0};
	bool sound;

	EACH(finding, &record->findings)
		blend_add(&blend, finding);
	if (blend.members.len > 1)
		observer_progress(lab_options(suite->lab)->observer, "checking the %zu fixes together",
				  blend.members.len);
	int status = blend_verify(suite, &blend, &sound, err);

	if (status == 0 && !sound) {
		blend_release(&blend);
		status = blend_grow(suite, &record->findings, &blend, err);
	}
	if (status < 0) {
		observer_notice(lab_options(suite->lab)->observer,
				"each fix was verified alone, but they could not be checked together");
		combine_unverified(record);
		return -1;
	}
	*mends_suite = blend.mends_suite;
	publish(record, &blend);
	return 0;
}

void combine_unverified(struct record *record)
{
	AUTO_BLEND blend = {0};

	EACH(finding, &record->findings)
		blend_add(&blend, finding);
	publish(record, &blend);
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
