#include "agent/loop/turn.h"

#include "agent/loop/challenge.h"
#include "agent/loop/tools.h"
#include "agent/referee/twins.h"
#include "util/path.h"
#include "util/redact.h"
#include "util/text.h"

#define CALL_LIMIT 40
#define ARGUMENTS_LIMIT (2 * MIB)
#define SUMMARY_LIMIT (2 * KIB)
#define UNREADABLE_TITLE_LIMIT 200

static const struct {
	const char *name;
	tool_function *run;
} tools[] = {{"shell", tool_shell}, {"compare", tool_compare}, {"read", tool_read}, {"search", tool_search}};

/* What became of one call. */
struct outcome {
	struct buf answer;
	size_t finding; /* from 1, among the turn's submissions */
	bool finishes;
};

struct turn {
	const struct loop *loop;
	enum turn_kind kind;
	int number; /* it rises through all the conversations of a review */
	struct findings submitted;
	bool refused; /* a call failed, or a submission was dropped or could not be tried */
	char *summary;
	ARRAY(struct outcome) outcomes;
};

static void turn_release(struct turn *turn)
{
	findings_release(&turn->submitted);
	free(turn->summary);
	EACH(outcome, &turn->outcomes)
		buf_release(&outcome->answer);
	free(turn->outcomes.items);
}

int call_arguments(cJSON **out, const struct call *call, struct error *err)
{
	struct span text = span_trim(span_of(call->arguments));

	if (text.len > ARGUMENTS_LIMIT)
		return error_set(err, ERROR_INPUT, "the arguments are longer than %zu MiB",
				 ARGUMENTS_LIMIT / MIB);
	if (json_escapes_nul(text))
		return error_set(err, ERROR_INPUT,
				 "the arguments hold a NUL; have your code make that byte itself");
	if (json_parse(out, text.len ? text : span_of("{}"), err) < 0)
		return error_set(err, ERROR_INPUT, "the arguments are %s", err->message);
	return cJSON_IsObject(*out) ? 0 : error_set(err, ERROR_INPUT, "the arguments must be a JSON object");
}

void verdict_render(struct buf *out, const struct finding *finding)
{
	const struct command_run *last =
		finding->judgement.runs.len ? &finding->judgement.runs.items[finding->judgement.runs.len - 1]
					    : NULL;

	buf_puts(out, verdict_names[finding_verdict(finding)]);
	if (finding->judgement.origin && !finding->judgement.gate)
		buf_printf(out, " (%s)", origin_names[finding->judgement.origin]);
	if (finding_awaits_tests(finding))
		buf_puts(out, ", unless its fix breaks the tests, which are still running");
	if (!finding->judgement.gate)
		return;
	buf_printf(out, " at the %s gate: %s.", gate_names[finding->judgement.gate],
		   finding->judgement.reason);
	if (finding->judgement.gate == GATE_ORIGIN)
		buf_puts(
			out,
			" If base fails only because it lacks a feature that the change adds, have the proof "
			"first touch a name that base lacks.");
	if (last)
		buf_printf(out, "\nThe run on %s:\n%.*s\nexit status %d", last->tree,
			   SPAN_ARGS(span_trim_end(span_of(last->output))), last->status);
}

static int take_submission(struct turn *turn, struct outcome *outcome, const cJSON *arguments,
			   struct error *err)
{
	AUTO_FINDING finding = {0};

	if (finding_from_submission(&finding, arguments, err) < 0)
		return -1;
	finding.turn = turn->number;
	finding.merged = turn->kind == TURN_MERGE;
	/* At once, since the turn's other calls may take minutes. */
	record_put(turn->loop->referee->record, &finding);
	*PUSH(&turn->submitted) = TAKE(finding);
	outcome->finding = turn->submitted.len;
	return 0;
}

static int take_finish(struct turn *turn, struct outcome *outcome, const cJSON *arguments, struct error *err)
{
	const char *summary;

	if (json_need_text(&summary, arguments, "summary", err) < 0)
		return -1;
	AUTO_FREE char *redacted = redact_dup(summary);

	replace(&turn->summary, span_dup(text_head(span_of(redacted), SUMMARY_LIMIT)));
	outcome->finishes = true;
	return 0;
}

static int take_call(struct turn *turn, struct outcome *outcome, const struct call *call, struct error *err)
{
	AUTO_JSON *arguments = NULL;

	if (turn->outcomes.len > CALL_LIMIT && !streq(call->name, "finish"))
		return error_set(err, ERROR_INPUT, "a turn may have %d calls; make this one again",
				 CALL_LIMIT);
	if (call_arguments(&arguments, call, err) < 0)
		return -1;
	if (streq(call->name, "submit_finding"))
		return take_submission(turn, outcome, arguments, err);
	if (streq(call->name, "finish"))
		return take_finish(turn, outcome, arguments, err);
	for (size_t i = 0; i < COUNT(tools); i++) {
		if (streq(call->name, tools[i].name)) {
			observer_progress(turn->loop->referee->observer, "the model calls %s", call->name);
			return tools[i].run(&outcome->answer, turn->loop, arguments, err);
		}
	}
	return error_set(err, ERROR_INPUT,
			 "there is no such tool; use shell, compare, read, search, submit_finding or finish");
}

static bool is_meant_as_claim(const struct call *call)
{
	for (size_t i = 0; i < COUNT(tools); i++)
		if (streq(call->name, tools[i].name))
			return strstr(call->arguments, "\"failure_text\"");
	return strcasestr(call->name, "submit") || strcasestr(call->name, "finding") ||
	       strstr(call->arguments, "\"failure_text\"");
}

/* The model has seen something. Unless it says so again in usable form, the review is not clean. */
static void keep_unreadable(const struct turn *turn, const struct call *call, const struct error *problem)
{
	AUTO_JSON *arguments = NULL;
	AUTO_FINDING finding = {.turn = turn->number,
				.severity = SEVERITY_MEDIUM,
				.explanation = xstrdup(""),
				.test_command = xstrdup("")};
	AUTO_FREE char *reason = xformat("its call was not usable: %s", problem->message);
	struct error ignored;

	if (call_arguments(&arguments, call, &ignored) == 0)
		redact_json(arguments);
	replace(&reason, redact_dup(reason));
	finding_name(&finding, STRINGS(call->name, call->arguments));
	struct span title =
		text_head(span_trim(span_of(json_text(arguments, "title"))), UNREADABLE_TITLE_LIMIT);

	finding.title = title.len ? span_dup(title) : xformat("unreadable call %s", finding.id);
	finding.line = MAX(json_int(arguments, "line", 1), 1);
	if (path_confine(&finding.path, span_of(json_text(arguments, "path")), &ignored) < 0)
		finding.path = xstrdup(FINDING_NO_PATH);
	referee_reject_unreadable(&finding, reason);
	record_put(turn->loop->referee->record, &finding);
}

/* Goes on after a fatal error, so that even then the record gets every submission. */
static int take_calls(struct turn *turn, const struct reply *reply, struct error *err)
{
	int status = 0;

	EACH(call, &reply->calls) {
		struct outcome *outcome = PUSH(&turn->outcomes);
		struct error problem;

		if (take_call(turn, outcome, call, &problem) == 0)
			continue;
		turn->refused = true;
		if (turn->kind == TURN_REVIEW && is_meant_as_claim(call))
			keep_unreadable(turn, call, &problem);
		buf_printf(&outcome->answer, "error: %s", problem.message);
		if (problem.kind != ERROR_INPUT && status == 0) {
			*err = problem;
			status = -1;
		}
	}
	return status;
}

static void log_answer(struct trail *trail, const struct call *call, const struct outcome *outcome)
{
	cJSON *event = cJSON_CreateObject();

	json_add_text(event, "call_id", call->id);
	json_add_text(event, "tool", call->name);
	json_add_span(event, "output", buf_span(&outcome->answer));
	trail_log(trail, "result", event);
}

struct judging {
	struct turn *turn;
	struct error *err;
	int status;
};

static void judge_submitted(void *context)
{
	struct judging *judging = context;
	struct turn *turn = judging->turn;

	judging->status = referee_judge_all(turn->loop->referee, &turn->submitted, judging->err);
}

/* One finding's slow proof must not keep another from its challenge. */
static int judge(struct turn *turn, struct error *err)
{
	struct judging judging = {turn, err};
	struct task task;

	task_start(&task, judge_submitted, &judging);
	challenge_early_until(turn->loop, &task);
	return judging.status;
}

static bool would_finish(const struct turn *turn)
{
	EACH(outcome, &turn->outcomes)
		if (outcome->finishes)
			return !turn->refused;
	return false;
}

/* A model that has finished cannot use the tests' ruling, so the challenge need not wait for it. */
static int wait_for_tests(struct turn *turn, struct error *err)
{
	const struct loop *loop = turn->loop;
	const struct referee *referee = loop->referee;
	double patience = loop_patience(loop);
	bool awaits = false;

	EACH(finding, &turn->submitted)
		awaits |= finding_awaits_tests(finding);
	if (!awaits || (would_finish(turn) && isfinite(patience) && !twins_await_tests(referee->record)))
		return 0;
	if (referee_await_tests(referee, patience, NULL, err) < 0)
		return -1;
	EACH(finding, &turn->submitted)
		referee_catch_up(referee, finding);
	if (!would_finish(turn))
		challenge_early(loop);
	return 0;
}

int turn_take(const struct loop *loop, enum turn_kind kind, const struct reply *reply,
	      struct conversation *conversation, bool *finished, struct error *err)
{
	AUTO(turn_release) struct turn turn = {loop, kind, (int)llm_usage(loop->llm).requests};
	int status = take_calls(&turn, reply, err);

	if (judge(&turn, err) < 0 || status < 0)
		return -1;
	turn.refused |= findings_count(&turn.submitted, VERDICT_DROPPED) ||
			findings_count(&turn.submitted, VERDICT_UNJUDGED);
	if (wait_for_tests(&turn, err) < 0)
		return -1;
	for (size_t i = 0; i < turn.outcomes.len; i++) {
		struct outcome *outcome = &turn.outcomes.items[i];

		if (outcome->finding)
			verdict_render(&outcome->answer, &turn.submitted.items[outcome->finding - 1]);
		if (outcome->finishes)
			buf_puts(&outcome->answer,
				 turn.refused ? "Not yet: mend what was refused and submit that again, "
						"or give it up. Then call finish."
					      : "finished");
		*finished |= outcome->finishes && !turn.refused;
		conversation_answer(conversation, reply->calls.items[i].id, buf_span(&outcome->answer));
		log_answer(loop->referee->trail, &reply->calls.items[i], outcome);
	}
	if (*finished && kind == TURN_REVIEW)
		record_add_summary(loop->referee->record, span_of(turn.summary));
	return 0;
}
