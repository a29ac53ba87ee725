#include "bench/attempt.h"

#include "agent/review/review.h"
#include "bench/baseline.h"
#include "bench/folder.h"
#include "bench/score.h"

struct result attempt_result(const struct attempt *attempt)
{
	return (struct result){
		.id = xstrdup(digest_random().hex),
		.model = xstrdup(attempt->model),
		.diff_only = attempt->plan->diff_only,
		.conditions = xstrdup(folder_conditions(attempt->plan).hex),
		.case_name = xstrdup(attempt->case_repo->source->name),
		.case_digest = xstrdup(attempt->case_repo->digest.hex),
		.run = attempt->run,
	};
}

/* The result is saved first, so that whatever a killed review spent can be traced to its model. */
static int review(const struct attempt *attempt, double allowance, struct record *record,
		  struct result *result, struct error *err)
{
	AUTO_CASE_REQUEST case_request = {0};

	if (halt_check(attempt->user->halt, err) < 0)
		return -1;
	result->folder = folder_for(attempt->plan, result);
	if (result_save(result, err) < 0 ||
	    case_request_open(&case_request, attempt->case_repo, attempt->user, err) < 0)
		return -1;
	case_request.settings.model = xstrdup(attempt->model);
	case_request.settings.max_cost = allowance;
	case_request.settings.out = xstrdup(result->folder);
	int status = attempt->plan->diff_only ? baseline_run(&case_request.request, record, err)
					      : review_run(&case_request.request, record, err);

	if (status < 0)
		return -1;
	result->usage = record->usage;
	return result_save(result, err);
}

static int score(const struct attempt *attempt, const struct record *record, struct result *result,
		 struct error *err)
{
	AUTO_SCORER scorer = {0};

	if (scorer_open(&scorer, attempt->case_repo, attempt->user, err) < 0 ||
	    scorer_judge(&scorer, record, result, err) < 0)
		return -1;
	EACH(finding, &record->findings)
		result->stopped[finding->judgement.gate]++;
	result->complete = record->complete;
	result->reason = xstrdup(record->reason);
	result->blocked = record_blocks(record);
	result->seconds = record->seconds;
	result->state = RESULT_SCORED;
	return result_save(result, err);
}

int attempt_make(const struct attempt *attempt, struct result *out, struct error *err)
{
	struct shared_cap *shared_cap = attempt->shared_cap;
	struct allowance allowance = {0};

	/* A review that its share cut short is made again in full, while there is more to give. */
	for (bool in_full = false; !allowance.all; in_full = true) {
		AUTO_RECORD record = {0};
		int drawn = shared_cap_draw(shared_cap, attempt->costs, in_full, &allowance,
					    attempt->user->halt, err);

		if (drawn < 0)
			return -1;
		if (!drawn)
			break;
		result_release(out);
		*out = attempt_result(attempt);
		int status = review(attempt, allowance.dollars, &record, out, err);

		shared_cap_settle(shared_cap, attempt->costs, &allowance, &record.usage);
		if (status < 0 || halt_check(attempt->user->halt, err) < 0)
			return -1;
		if (allowance.dollars >= shared_cap->review_cap || !record.usage.capped)
			return score(attempt, &record, out, err);
	}
	return error_set(err, ERROR_FATAL,
			 "the cost cap of $%g is reached: $%.4f is spent; raise --max-cost to go on",
			 shared_cap->cap, shared_cap_spent(shared_cap));
}
