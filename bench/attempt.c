#include "bench/attempt.h"

#include "agent/review/review.h"
#include "bench/baseline.h"
#include "bench/folder.h"
#include "bench/score.h"
#include "llm/budget.h"

struct result attempt_result(const struct attempt *attempt)
{
	return (struct result){
		.id = xstrdup(digest_random().hex),
		.model = xstrdup(attempt->model),
		.diff_only = attempt->plan->diff_only,
		.conditions = xstrdup(folder_conditions(attempt->plan).hex),
		.case_name = xstrdup(attempt->stage->source->name),
		.case_digest = xstrdup(attempt->stage->digest.hex),
		.run = attempt->run,
	};
}

/* The result is saved first, so that whatever a killed review spent can be traced to its model. */
static int review(const struct attempt *attempt, double allowance, struct record *record,
		  struct result *result, struct error *err)
{
	AUTO_VISIT visit = {0};

	if (halt_check(attempt->user->halt, err) < 0)
		return -1;
	result->folder = folder_for(attempt->plan, result);
	if (result_save(result, err) < 0 || visit_open(&visit, attempt->stage, attempt->user, err) < 0)
		return -1;
	visit.settings.model = xstrdup(attempt->model);
	visit.settings.max_cost = allowance;
	visit.settings.out = xstrdup(result->folder);
	int status = attempt->plan->diff_only ? baseline_run(&visit.request, record, err)
					      : review_run(&visit.request, record, err);

	if (status < 0)
		return -1;
	result->usage = record->usage;
	return result_save(result, err);
}

static int score(const struct attempt *attempt, const struct record *record, struct result *result,
		 struct error *err)
{
	AUTO_SCORER scorer = {0};

	if (scorer_open(&scorer, attempt->stage, attempt->user, err) < 0 ||
	    scorer_judge(&scorer, record, result, err) < 0)
		return -1;
	EACH(finding, &record->findings)
		result->stopped[finding->gate]++;
	result->complete = record->complete;
	result->reason = xstrdup(record->reason);
	result->blocked = record_blocks(record);
	result->seconds = record->seconds;
	result->state = RESULT_SCORED;
	return result_save(result, err);
}

static bool mentions_cap(const char *text)
{
	return text && strstr(text, BUDGET_CAP_WORDS);
}

/* A challenge that could not be paid for leaves only a notice. */
static bool ran_out_of_money(const struct record *record)
{
	EACH(notice, &record->notices)
		if (mentions_cap(*notice))
			return true;
	return mentions_cap(record->reason);
}

int attempt_make(const struct attempt *attempt, struct result *out, struct error *err)
{
	struct purse *purse = attempt->purse;
	struct allowance allowance = {0};

	/* A review that its share cut short is made again in full, while there is more to give. */
	for (bool in_full = false; !allowance.all; in_full = true) {
		AUTO_RECORD record = {0};
		int drawn =
			purse_draw(purse, attempt->appetite, in_full, &allowance, attempt->user->halt, err);

		if (drawn < 0)
			return -1;
		if (!drawn)
			break;
		result_release(out);
		*out = attempt_result(attempt);
		int status = review(attempt, allowance.dollars, &record, out, err);

		purse_settle(purse, attempt->appetite, &allowance, &record.usage);
		if (status < 0 || halt_check(attempt->user->halt, err) < 0)
			return -1;
		if (allowance.dollars >= purse->review_cap || !ran_out_of_money(&record))
			return score(attempt, &record, out, err);
	}
	return error_set(err, ERROR_FATAL,
			 "the cost cap of $%g is reached: $%.4f is spent; raise --max-cost to go on",
			 purse->cap, purse_spent(purse));
}
