#include "agent/loop/init_loop.h"

#include "agent/loop/tools.h"
#include "agent/loop/turn.h"
#include "prompts/prompts.h"
#include "util/redact.h"
#include "util/text.h"

#define IDLE_LIMIT 3
#define CALL_LIMIT 20
#define REASON_LIMIT (2 * KIB)

/* Returns 1 if the call ends the conversation, else 0 or -1. */
static int take_call(struct buf *answer, const struct loop *loop, const struct proposer *proposer,
		     const struct call *call, struct error *err)
{
	AUTO_JSON *arguments = NULL;
	const char *text;

	if (call_arguments(&arguments, call, err) < 0)
		return -1;
	if (streq(call->name, "read"))
		return tool_read(answer, loop, arguments, err);
	if (streq(call->name, "search"))
		return tool_search(answer, loop, arguments, err);
	if (streq(call->name, "propose"))
		return json_need_text(&text, arguments, "file", err) < 0
			       ? -1
			       : proposer->try(answer, proposer->context, span_of(text), err);
	if (!streq(call->name, "give_up"))
		return error_set(err, ERROR_INPUT,
				 "there is no such tool; use read, search, propose or give_up");
	AUTO_FREE char *reason = redact_dup(json_text(arguments, "reason"));

	record_add_summary(loop->referee->record, text_head(span_of(reason), REASON_LIMIT));
	return 1;
}

static int take_turn(const struct loop *loop, const struct proposer *proposer, const struct reply *reply,
		     struct conversation *conversation, struct error *err)
{
	EACH(call, &reply->calls) {
		AUTO_BUF answer = {0};
		int status = call - reply->calls.items < CALL_LIMIT
				     ? take_call(&answer, loop, proposer, call, err)
				     : error_set(err, ERROR_INPUT, "a turn may have %d calls", CALL_LIMIT);

		if (status > 0 || (status < 0 && err->kind != ERROR_INPUT))
			return status;
		if (status < 0)
			buf_printf(&answer, "error: %s", err->message);
		conversation_answer(conversation, call->id, buf_span(&answer));
	}
	return 0;
}

int init_loop_run(const struct loop *loop, const struct proposer *proposer, struct span brief,
		  struct error *err)
{
	struct prompt prompt = prompt_init();
	AUTO_CONVERSATION *conversation = conversation_start("init", prompt.instructions, prompt.tools);

	conversation_say(conversation, brief);
	for (int turn = 1, idle = 0; turn <= loop->max_turns; turn++) {
		AUTO_REPLY reply = {0};

		observer_progress(loop->referee->observer, "waiting for the model (turn %d)", turn);
		if (loop_ask(loop, conversation, &reply, err) < 0)
			return -1;
		int status = take_turn(loop, proposer, &reply, conversation, err);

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
