#include "agent/loop/init_loop.h"

#include "agent/loop/repeats.h"
#include "agent/loop/tools.h"
#include "prompts/prompts.h"
#include "util/redact.h"
#include "util/text.h"

#define IDLE_LIMIT 3
#define CALL_LIMIT 20
#define REASON_LIMIT (2 * KIB)

/* Returns 1 if the call ends the conversation, else 0 or -1. */
static int take_call(struct buf *answer, const struct loop *loop, const struct proposer *proposer,
		     const struct meaning *meaning, struct error *err)
{
	if (streq(meaning->tool, "read"))
		return tool_read(answer, loop, meaning->arguments, err);
	if (streq(meaning->tool, "search"))
		return tool_search(answer, loop, meaning->arguments, err);
	if (streq(meaning->tool, "propose"))
		return proposer->try(answer, proposer->context,
				     span_of(json_text(meaning->arguments, "file")), err);
	AUTO_FREE char *reason = redact_dup(json_text(meaning->arguments, "reason"));

	record_add_summary(loop->referee->record, text_head(span_of(reason), REASON_LIMIT));
	return 1;
}

static int take_turn(const struct loop *loop, const struct proposer *proposer, const struct reply *reply,
		     struct conversation *conversation, struct repeats *repeats, struct error *err)
{
	EACH(call, &reply->calls) {
		AUTO_MEANING meaning = {0};
		AUTO_BUF answer = {0};
		int status = call_read(&meaning, call, prompt_init().tools, err);
		size_t number = repeats_note_call(repeats, call, &meaning);

		if (call - reply->calls.items >= CALL_LIMIT)
			status = error_set(err, ERROR_INPUT, "a turn may have %d calls", CALL_LIMIT);
		else if (status == 0 || streq(meaning.tool, "give_up"))
			status = take_call(&answer, loop, proposer, &meaning, err);
		if (status > 0 || (status < 0 && err->kind != ERROR_INPUT))
			return status;
		if (status < 0)
			buf_printf(&answer, "error: %s", err->message);
		repeats_mark_answer(repeats, number, &answer);
		call_answer(conversation, call, buf_span(&answer));
	}
	repeats_end_turn(repeats);
	return repeats_check(repeats, err);
}

int init_loop_run(const struct loop *loop, const struct proposer *proposer, struct span brief,
		  struct error *err)
{
	struct prompt prompt = prompt_init();
	AUTO_CONVERSATION *conversation = conversation_start("init", prompt.instructions, prompt.tools);
	AUTO(repeats_release) struct repeats repeats = {0};

	conversation_say(conversation, brief);
	for (int turn = 1, idle = 0; turn <= loop->max_turns; turn++) {
		AUTO_REPLY reply = {0};

		observer_progress(loop->referee->observer, "waiting for the model (turn %d)", turn);
		if (loop_ask(loop, conversation, &reply, err) < 0)
			return -1;
		int status = take_turn(loop, proposer, &reply, conversation, &repeats, err);

		if (status)
			return MIN(status, 0);
		idle = reply.calls.len ? 0 : idle + 1;
		if (idle == IDLE_LIMIT)
			return error_set(
				err, ERROR_FATAL,
				"the model called no tool %d times in a row; choose another with --model",
				IDLE_LIMIT);
		if (idle)
			conversation_say(conversation,
					 span_of("Only calls count: call propose, or give_up."));
	}
	return error_set(err, ERROR_FATAL, "the model had found no way after %d turn%s; raise --max-turns",
			 loop->max_turns, plural((size_t)loop->max_turns));
}
