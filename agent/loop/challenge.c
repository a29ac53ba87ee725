#include "agent/loop/challenge.h"

#include "agent/loop/call.h"
#include "agent/loop/dossier.h"
#include "prompts/prompts.h"
#include "util/redact.h"
#include "util/text.h"

#define REASON_LIMIT KIB
#define EXPECTED_OUTPUT_TOKENS 2500

double challenge_reserve(struct llm *llm, const struct change *change, double max_cost)
{
	double cost = llm_estimate(llm, dossier_likely_size(change), EXPECTED_OUTPUT_TOKENS);

	return isnan(cost) ? max_cost / 10 : fmin(cost, max_cost / 4);
}

/* With only one finding, a ruling needs no number. */
static bool apply_ruling(const struct finding_list *challenged, const cJSON *ruling)
{
	int number =
		!json_get(ruling, "finding") && challenged->len == 1 ? 1 : json_int(ruling, "finding", 0);

	if (number < 1 || (size_t)number > challenged->len || !cJSON_IsBool(json_get(ruling, "stands")))
		return false;
	struct finding *finding = challenged->items[number - 1];
	AUTO_FREE char *reason = redact_dup(json_text(ruling, "reason"));

	referee_take_ruling(finding, json_is_true(ruling, "stands"),
			    text_head(span_of(reason), REASON_LIMIT));
	return true;
}

/* Returns whether the reply ruled at all. */
static bool apply_reply(const struct finding_list *challenged, const struct reply *reply,
			struct conversation *conversation)
{
	bool ruled = false;

	EACH(call, &reply->calls) {
		AUTO_MEANING meaning = {0};
		const cJSON *ruling;
		struct error problem;

		if (call_read(&meaning, call, prompt_challenge().tools, &problem) == 0)
			error_format(&problem, ERROR_INPUT, "give a ruling for each finding, from 1 to %zu",
				     challenged->len);
		cJSON_ArrayForEach(ruling, json_get(meaning.tool ? meaning.arguments : NULL, "rulings"))
			ruled |= apply_ruling(challenged, ruling);
		AUTO_FREE char *answer = xformat("error: %s", problem.message);

		call_answer(conversation, call, span_of(answer));
	}
	return ruled;
}

static int ask_for_rulings(const struct loop *loop, const struct finding_list *challenged, struct span text,
			   struct error *err)
{
	struct prompt prompt = prompt_challenge();
	AUTO_CONVERSATION *conversation = conversation_start("challenge", prompt.instructions, prompt.tools);

	/* Some models refuse tool_choice, so the call can only be asked for: once more, if need be. */
	for (int attempt = 0; attempt < 2; attempt++) {
		AUTO_REPLY reply = {0};

		conversation_say(conversation, attempt ? span_of("Call `rule` now.") : text);
		if (loop_ask(loop, conversation, &reply, err) < 0)
			return -1;
		if (apply_reply(challenged, &reply, conversation))
			return 0;
	}
	return error_set(err, ERROR_FATAL, "the model gave no ruling");
}

static void log_challenge(struct trail *trail, const struct finding_list *challenged)
{
	cJSON *event = cJSON_CreateObject();
	AUTO_BUF ids = {0};

	EACH(finding, challenged)
		buf_printf(&ids, "%s%s", ids.len ? ", " : "put to the challenge: ", (*finding)->id);
	json_add_text(event, "message", buf_text(&ids));
	trail_log(trail, "claims", event);
}

bool challenge_awaits(const struct finding *finding)
{
	return finding_verdict(finding) == VERDICT_CONFIRMED && finding->source == SOURCE_MODEL &&
	       !finding->judgement.challenged;
}

int challenge_run(const struct loop *loop, struct findings *findings, struct error *err)
{
	const struct observer *observer = loop->referee->observer;
	struct loop unreserved = {.llm = loop->llm, .referee = loop->referee};
	AUTO(array_release) struct finding_list challenged = {0};
	AUTO_BUF text = {0};

	EACH(finding, findings)
		if (challenge_awaits(finding))
			*PUSH(&challenged) = finding;
	if (!challenged.len)
		return 0;
	observer_progress(observer, "challenging %zu finding%s", challenged.len, plural(challenged.len));
	log_challenge(loop->referee->trail, &challenged);
	if (dossier_render(&text, loop->referee, &challenged, err) < 0 ||
	    ask_for_rulings(&unreserved, &challenged, buf_span(&text), err) < 0)
		return -1;
	EACH(finding, &challenged)
		if (challenge_awaits(*finding))
			observer_notice(observer, "the challenge did not rule on %s, so its verdict stands",
					(*finding)->id);
	return 0;
}

void challenge_early(const struct loop *loop)
{
	struct record *record = loop->referee->record;
	AUTO_FINDINGS all = {0};
	AUTO_FINDINGS waiting = {0};

	if (!loop->challenges || !isfinite(halt_seconds_left(loop->halt)))
		return;
	record_copy_findings(record, SOURCE_MODEL, &all);
	EACH(finding, &all)
		if (finding_is_provisional(finding) && !finding->carried_from && !finding->challenged_early)
			*PUSH(&waiting) = TAKE(*finding);
	challenge_run(loop, &waiting, &(struct error){0});
	EACH(finding, &waiting) {
		finding->challenged_early = true;
		record_revise(record, finding);
	}
}

void challenge_early_until(const struct loop *loop, struct task *task)
{
	while (!task_wait_for(task, fmax(halt_seconds_left(loop->halt) / 3, 1))) {
		referee_await_tests(loop->referee, 0, NULL, &(struct error){0});
		challenge_early(loop);
	}
}

struct background_work {
	referee_work *work;
	const struct referee *referee;
	struct findings *findings;
	struct error *err;
	int status;
};

static void do_work(void *context)
{
	struct background_work *job = context;

	job->status = job->work(job->referee, job->findings, job->err);
}

int challenge_early_during(const struct loop *loop, referee_work *work, struct findings *findings,
			   struct error *err)
{
	struct background_work job = {work, loop->referee, findings, err};
	struct task task;

	task_start(&task, do_work, &job);
	challenge_early_until(loop, &task);
	return job.status;
}
