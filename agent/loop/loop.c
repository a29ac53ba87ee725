#include "agent/loop/loop.h"

#include "agent/lab/meter.h"
#include "agent/loop/challenge.h"
#include "agent/loop/turn.h"
#include "agent/referee/combine.h"
#include "prompts/prompts.h"

#define IDLE_LIMIT 3
#define KNOWN_LIMIT 40
#define MERGE_TURNS 2
#define PATIENCE_SECONDS 10

int loop_ask(const struct loop *loop, struct conversation *conversation, struct reply *out, struct error *err)
{
	int status = llm_ask(loop->llm, conversation, loop->reserve, out, err);

	record_spend(loop->referee->record, llm_usage(loop->llm));
	if (status == 0)
		reply_recover_calls(out);
	return status;
}

/*
 * A recording from before the challenge ran beside the tests has rulings only for the findings that passed
 * them.
 */
double loop_patience(const struct loop *loop)
{
	if (llm_replays_late_challenge(loop->llm))
		return INFINITY;
	return fmin(PATIENCE_SECONDS, halt_seconds_left(loop->halt) / 4);
}

void loop_list_known(struct buf *out, const struct findings *known)
{
	for (size_t i = 0; i < MIN(known->len, KNOWN_LIMIT); i++) {
		const struct finding *finding = &known->items[i];
		enum verdict verdict = finding_verdict(finding);

		buf_printf(out, "- %s:%d %s: %s", finding->path, finding->line, finding->title,
			   verdict_names[verdict]);
		if (verdict == VERDICT_DROPPED && finding->carried_from)
			buf_puts(
				out,
				" (it was confirmed, and its proof now fails in another way); if the bug is still there, submit it again");
		else if (verdict == VERDICT_DROPPED || finding->judgement.verdict == VERDICT_UNJUDGED)
			buf_printf(out, " (%.*s); submit it again if you can mend it",
				   SPAN_ARGS(span_of(finding_reason(finding))));
		else if (verdict == VERDICT_CONFIRMED && !finding_patch(finding))
			buf_puts(out, ", but its fix is out of date; submit it again with a new one");
		buf_putc(out, '\n');
	}
}

/*
 * The suite runs while the model thinks, so a failure is told in a later turn. Returns whether there was one.
 */
static bool tell_of_suite(struct record *record, struct conversation *conversation)
{
	AUTO_FINDINGS found = {0};

	record_copy_findings(record, SOURCE_SUITE, &found);
	if (!found.len)
		return false;
	AUTO_FREE char *text =
		xformat("%s Submit the cause, if you have not.\n%.*s", found.items->explanation,
			SPAN_ARGS(command_run_excerpt(found.items->judgement.runs.items, NULL, 30)));

	conversation_say(conversation, span_of(text));
	return true;
}

/* For tests that had not finished when the model was given their findings' verdicts. */
static int tell_of_disputes(const struct referee *referee, struct conversation *conversation,
			    struct error *err)
{
	AUTO_FINDINGS disputed = {0};

	if (referee_await_tests(referee, 0, &disputed, err) < 0)
		return -1;
	EACH(finding, &disputed) {
		AUTO_BUF text = {0};

		buf_printf(&text, "The tests have finished, and \"%s\" is now ", finding->title);
		verdict_render(&text, finding);
		conversation_say(conversation, buf_span(&text));
	}
	return 0;
}

/* Returns whether any line is known to be missed. */
static bool tell_of_missed_lines(const struct referee *referee, struct conversation *conversation)
{
	AUTO_BUF text = {0};

	if (!meter_describe(&text, referee->suites->options.meter))
		return false;
	conversation_say(conversation, buf_span(&text));
	return true;
}

static const char *nudge(const struct reply *reply, const struct repeats *repeats, int turns_left)
{
	if (turns_left == 1)
		return "This is your last turn: submit what you can prove, and call finish.";
	if (repeats->stale_turns == REPEATS_LIMIT - 1)
		return "You are repeating yourself. Submit any bug that you have not, and call finish now.";
	if (reply->cut_off)
		return "Your reply ran out of tokens and was discarded. Think less, and make fewer calls in a turn.";
	return reply->calls.len ? NULL : "Only calls count: submit_finding for each bug, then finish.";
}

/* In an older recording, `finish` was never put off, so the replies end there. */
static bool recording_ends_at_finish(const struct loop *loop, const struct turn_state *state,
				     const struct error *err)
{
	return loop->referee->record->replayed && state->delay && err->kind == ERROR_FATAL;
}

static int converse(const struct loop *loop, struct turn_state *state, struct error *err)
{
	struct conversation *conversation = state->conversation;
	const struct observer *observer = loop->referee->observer;
	bool told_of_suite = false, told_of_lines = false;

	for (int turn = 1, idle = 0; turn <= loop->max_turns; turn++) {
		AUTO_REPLY reply = {0};

		told_of_lines = told_of_lines || tell_of_missed_lines(loop->referee, conversation);
		observer_progress(observer, "waiting for the model (turn %d)", turn);
		if (loop_ask(loop, conversation, &reply, err) < 0)
			return recording_ends_at_finish(loop, state, err) ? 0 : -1;
		if (turn_take(loop, turn < loop->max_turns ? TURN_REVIEW : TURN_LAST, &reply, state, err) < 0)
			return -1;
		if (state->finished)
			return 0;
		idle = reply.calls.len ? 0 : idle + 1;
		if (idle == IDLE_LIMIT)
			return error_set(err, ERROR_FATAL,
					 "the model %s %d times in a row; choose another with --model",
					 reply.cut_off ? "ran out of output tokens" : "called no tool",
					 IDLE_LIMIT);
		if (repeats_check(&state->repeats, err) < 0 ||
		    tell_of_disputes(loop->referee, conversation, err) < 0)
			return -1;
		told_of_suite = told_of_suite || tell_of_suite(loop->referee->record, conversation);
		const char *reminder = nudge(&reply, &state->repeats, loop->max_turns - turn);

		if (reminder)
			conversation_say(conversation, span_of(reminder));
	}
	return error_set(err, ERROR_FATAL, "the model had not finished after %d turn%s; raise --max-turns",
			 loop->max_turns, plural((size_t)loop->max_turns));
}

static void describe_conflicts(struct buf *out, const struct findings *conflicting)
{
	buf_puts(
		out,
		"These fixes conflict, so they cannot all be applied. For each set that conflicts, submit one of "
		"its findings again, unchanged but for a fix that mends them all. Then call finish.\n");
	EACH(finding, conflicting)
		buf_printf(out, "\n%s:%d %s\n%s", finding->path, finding->line, finding->title,
			   finding->patch);
}

/* A second turn is only for a model that was refused, or had to look first. */
int loop_merge_fixes(const struct loop *loop, struct turn_state *state, struct error *err)
{
	for (int turn = 0; turn < MERGE_TURNS; turn++) {
		AUTO_FINDINGS conflicting = {0};
		AUTO_BUF text = {0};
		AUTO_REPLY reply = {0};

		record_copy_findings(loop->referee->record, SOURCE_MODEL, &conflicting);
		if (challenge_early_during(loop, combine_keep_conflicts, &conflicting, err) < 0)
			return -1;
		if (!conflicting.len)
			return 0;
		observer_progress(loop->referee->observer, "asking the model to merge %zu fixes",
				  conflicting.len);
		describe_conflicts(&text, &conflicting);
		if (!turn)
			conversation_say(state->conversation, buf_span(&text));
		if (loop_ask(loop, state->conversation, &reply, err) < 0 ||
		    turn_take(loop, TURN_MERGE, &reply, state, err) < 0)
			return -1;
		if (state->finished || !reply.calls.len)
			return 0;
	}
	return 0;
}

int loop_review(const struct loop *loop, const struct brief *brief, size_t part, struct turn_state *state,
		struct error *err)
{
	AUTO_FREE char *name = part ? xformat("review-%zu", part + 1) : xstrdup("review");
	struct prompt prompt = prompt_review();
	AUTO_BUF text = {0};

	if (brief_render(&text, brief, part, err) < 0)
		return -1;
	state->conversation = conversation_start(name, prompt.instructions, prompt.tools);
	conversation_say(state->conversation, buf_span(&text));
	if (converse(loop, state, err) < 0)
		return -1;
	record_add_summary(loop->referee->record, span_of(state->summary));
	return 0;
}
