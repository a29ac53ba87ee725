#include "agent/loop/turn.h"

#include "agent/loop/arguments.h"
#include "agent/loop/challenge.h"
#include "agent/loop/tools.h"
#include "agent/referee/twins.h"
#include "prompts/prompts.h"
#include "util/path.h"
#include "util/redact.h"
#include "util/text.h"

#define CALL_LIMIT 40
#define SUMMARY_LIMIT (2 * KIB)
#define UNREADABLE_TITLE_LIMIT 200

static const struct {
	const char *name;
	tool_function *run;
} tools[] = {{"shell", tool_shell}, {"compare", tool_compare}, {"read", tool_read}, {"search", tool_search}};

/* What became of one call. */
struct outcome {
	const struct call *call;
	struct meaning meaning;
	struct error problem; /* its kind is 0 unless the call failed */
	size_t number;	      /* as `repeats` knows it */
	struct buf answer;
	size_t finding; /* from 1, among the turn's submissions */
};

struct turn {
	const struct loop *loop;
	enum turn_kind kind;
	struct turn_state *state;
	int number; /* it rises through all the conversations of a review */
	struct findings submitted;
	bool finishes;
	bool looked;  /* a tool has shown something */
	bool refused; /* a call failed, or a submission needs mending */
	ARRAY(struct outcome) outcomes;
};

void turn_state_release(struct turn_state *state)
{
	conversation_release(&state->conversation);
	repeats_release(&state->repeats);
	free(state->summary);
}

static void turn_release(struct turn *turn)
{
	findings_release(&turn->submitted);
	EACH(outcome, &turn->outcomes) {
		meaning_release(&outcome->meaning);
		buf_release(&outcome->answer);
	}
	free(turn->outcomes.items);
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
			" If base goes wrong in another way, quote what only head prints. If base fails only because "
			"it lacks a feature that the change adds, have the proof first touch a name that base lacks.");
	if (last)
		buf_printf(out, "\nThe run on %s:\n%.*s\nexit status %d", last->tree,
			   SPAN_ARGS(span_trim_end(span_of(last->output))), last->status);
}

static bool is_finish(const struct outcome *outcome)
{
	return streq(outcome->meaning.tool, "finish");
}

static tool_function *looking_tool(const struct outcome *outcome)
{
	for (size_t i = 0; i < COUNT(tools); i++)
		if (streq(outcome->meaning.tool, tools[i].name))
			return tools[i].run;
	return NULL;
}

/* What `finish` means is plain, whatever became of its summary. */
static void take_finish(struct turn *turn, struct outcome *outcome)
{
	AUTO_FREE char *redacted = redact_dup(json_text(outcome->meaning.arguments, "summary"));

	replace(&turn->state->summary, span_dup(text_head(span_of(redacted), SUMMARY_LIMIT)));
	outcome->problem.kind = 0;
	turn->finishes = true;
}

static void read_calls(struct turn *turn, const struct reply *reply)
{
	EACH(call, &reply->calls) {
		struct outcome *outcome = PUSH(&turn->outcomes);

		outcome->call = call;
		if (call_read(&outcome->meaning, call, prompt_review().tools, &outcome->problem) == 0)
			outcome->problem.kind = 0;
		if (is_finish(outcome)) {
			take_finish(turn, outcome);
			continue;
		}
		if (turn->outcomes.len > CALL_LIMIT)
			error_format(&outcome->problem, ERROR_INPUT,
				     "a turn may have %d calls; make this one again", CALL_LIMIT);
		outcome->number = repeats_note_call(&turn->state->repeats, call, &outcome->meaning);
	}
	repeats_end_turn(&turn->state->repeats);
}

static int take_submission(struct turn *turn, struct outcome *outcome, struct error *err)
{
	AUTO_FINDING finding = {0};

	if (finding_from_submission(&finding, outcome->meaning.arguments, err) < 0)
		return -1;
	finding.turn = turn->number;
	finding.merged = turn->kind == TURN_MERGE;
	/* At once, since the turn's other calls may take minutes. */
	record_put(turn->loop->referee->record, &finding);
	*PUSH(&turn->submitted) = TAKE(finding);
	outcome->finding = turn->submitted.len;
	return 0;
}

static bool may_delay(const struct turn *turn, enum delay delay)
{
	return turn->kind == TURN_REVIEW && !turn->state->was_delayed[delay];
}

/* A result that the model will never read is not worth its time. */
static int take_look(struct turn *turn, struct outcome *outcome, struct error *err)
{
	if (turn->kind == TURN_LAST || (turn->finishes && !may_delay(turn, DELAY_TO_READ))) {
		buf_puts(&outcome->answer, "This was not run, since the review was to end with this turn.");
		return 0;
	}
	turn->looked = true;
	observer_progress(turn->loop->referee->observer, "the model calls %s", outcome->meaning.tool);
	return looking_tool(outcome)(&outcome->answer, turn->loop, outcome->meaning.arguments, err);
}

static int take_call(struct turn *turn, struct outcome *outcome)
{
	if (outcome->problem.kind)
		return -1;
	if (looking_tool(outcome))
		return take_look(turn, outcome, &outcome->problem);
	return is_finish(outcome) ? 0 : take_submission(turn, outcome, &outcome->problem);
}

static bool is_meant_as_claim(const struct outcome *outcome)
{
	const struct call *call = outcome->call;

	return json_get(outcome->meaning.arguments, "failure_text") ||
	       strstr(call->arguments, "\"failure_text\"") || strcasestr(call->name, "submit") ||
	       strcasestr(call->name, "finding");
}

/* The model has seen something. Unless it says so again in usable form, the review is not clean. */
static void keep_unreadable(const struct turn *turn, const struct outcome *outcome)
{
	cJSON *arguments = outcome->meaning.arguments;
	AUTO_FINDING finding = {.turn = turn->number,
				.severity = SEVERITY_MEDIUM,
				.explanation = xstrdup(""),
				.test_command = xstrdup("")};
	AUTO_FREE char *reason = xformat("its call was not usable: %s", outcome->problem.message);

	if (arguments)
		redact_json(arguments);
	replace(&reason, redact_dup(reason));
	finding_name(&finding, STRINGS(outcome->call->name, outcome->call->arguments));
	struct span title =
		text_head(span_trim(span_of(json_text(arguments, "title"))), UNREADABLE_TITLE_LIMIT);

	finding.title = title.len ? span_dup(title) : xformat("unreadable call %s", finding.id);
	finding.line = MAX(json_int(arguments, "line", 1), 1);
	if (path_confine(&finding.path, span_of(json_text(arguments, "path")), &(struct error){0}) < 0)
		finding.path = xstrdup(FINDING_NO_PATH);
	referee_reject_unreadable(&finding, reason);
	record_put(turn->loop->referee->record, &finding);
}

/* Goes on after a fatal error, so that even then the record gets every submission. */
static int take_calls(struct turn *turn, struct error *err)
{
	int status = 0;

	EACH(outcome, &turn->outcomes) {
		if (take_call(turn, outcome) == 0)
			continue;
		turn->refused = true;
		if (turn->kind != TURN_MERGE && is_meant_as_claim(outcome))
			keep_unreadable(turn, outcome);
		buf_printf(&outcome->answer, "error: %s", outcome->problem.message);
		if (outcome->problem.kind != ERROR_INPUT && status == 0) {
			*err = outcome->problem;
			status = -1;
		}
	}
	return status;
}

static bool needs_mending(const struct finding *finding)
{
	return !finding_is_proven(finding) && !(finding->unsure && finding->judgement.unfounded);
}

static bool may_be_misdated(const struct finding *finding, const struct change *change)
{
	if (finding->unsure || finding->judgement.verdict != VERDICT_PRE_EXISTING)
		return false;
	EACH(file, &change->files)
		if (edits_find(&finding->fix, file->path))
			return true;
	return false;
}

static enum delay choose_delay(const struct turn *turn)
{
	if (turn->looked)
		return DELAY_TO_READ;
	EACH(finding, &turn->submitted)
		if (may_delay(turn, DELAY_TO_DATE) && may_be_misdated(finding, turn->loop->referee->change))
			return DELAY_TO_DATE;
	return DELAY_NONE;
}

/* A model that insists on what was refused has nothing more to give. Its unusable claims stay unjudged. */
static void decide_finish(struct turn *turn)
{
	struct turn_state *state = turn->state;
	bool insists = state->repeats.stale_turns >= REPEATS_LIMIT - 1;

	EACH(finding, &turn->submitted)
		turn->refused |= needs_mending(finding);
	state->delay = turn->finishes && !turn->refused ? choose_delay(turn) : DELAY_NONE;
	state->was_delayed[state->delay] = true;
	state->was_delayed[DELAY_TO_READ] |= turn->finishes && turn->looked;
	state->finished = turn->finishes && (turn->refused ? insists && !turn->looked : !state->delay);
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
	if (!awaits || (turn->state->finished && isfinite(patience) && !twins_await_tests(referee->record)))
		return 0;
	if (referee_await_tests(referee, patience, NULL, err) < 0)
		return -1;
	EACH(finding, &turn->submitted)
		referee_catch_up(referee, finding);
	if (!turn->state->finished)
		challenge_early(loop);
	return 0;
}

static const char *answer_to_finish(const struct turn_state *state)
{
	static const char *const not_yet[DELAY_COUNT] = {
		[DELAY_NONE] =
			"Not yet: mend what was refused and submit that again, or give it up. Then call finish.",
		[DELAY_TO_READ] =
			"Not yet: read the results of your other calls, and submit what they show. Then "
			"call finish, with no call that looks beside it.",
		[DELAY_TO_DATE] =
			"Not yet: if the change did cause what was called pre-existing, submit that again "
			"with a proof that tells head from base. Then call finish.",
	};

	return state->finished ? "finished" : not_yet[state->delay];
}

static void answer(const struct turn *turn, struct outcome *outcome)
{
	cJSON *event = cJSON_CreateObject();

	if (outcome->finding)
		verdict_render(&outcome->answer, &turn->submitted.items[outcome->finding - 1]);
	if (is_finish(outcome)) {
		buf_puts(&outcome->answer, answer_to_finish(turn->state));
	} else {
		if (outcome->meaning.tool)
			arguments_list_unknown(&outcome->answer, outcome->meaning.arguments,
					       outcome->meaning.schema);
		if (outcome - turn->outcomes.items < CALL_LIMIT)
			repeats_mark_answer(&turn->state->repeats, outcome->number, &outcome->answer);
	}
	call_answer(turn->state->conversation, outcome->call, buf_span(&outcome->answer));
	json_add_text(event, "call_id", outcome->call->id);
	json_add_text(event, "tool", outcome->meaning.tool ? outcome->meaning.tool : outcome->call->name);
	json_add_span(event, "output", buf_span(&outcome->answer));
	trail_log(turn->loop->referee->trail, "result", event);
}

int turn_take(const struct loop *loop, enum turn_kind kind, const struct reply *reply,
	      struct turn_state *state, struct error *err)
{
	AUTO(turn_release) struct turn turn = {loop, kind, state, (int)llm_usage(loop->llm).requests};

	read_calls(&turn, reply);
	int status = take_calls(&turn, err);

	/* One finding's slow proof must not keep another from its challenge. */
	if (challenge_early_during(loop, referee_judge_all, &turn.submitted, err) < 0 || status < 0)
		return -1;
	decide_finish(&turn);
	if (wait_for_tests(&turn, err) < 0)
		return -1;
	EACH(outcome, &turn.outcomes)
		answer(&turn, outcome);
	return 0;
}
