#include "agent/loop/repeats.h"

#define SHORT_ANSWER 600

void repeats_release(struct repeats *repeats)
{
	array_release(&repeats->made);
}

/* Conformed arguments have the schema's order and spelling. */
static struct digest digest_of_call(const struct call *call, const struct meaning *meaning)
{
	AUTO_BUF arguments = {0};

	if (meaning->arguments)
		json_print(&arguments, meaning->arguments);
	else
		buf_puts(&arguments, call->arguments);
	return digest_of_all(STRINGS(meaning->tool ? meaning->tool : call->name, buf_text(&arguments)));
}

size_t repeats_note_call(struct repeats *repeats, const struct call *call, const struct meaning *meaning)
{
	struct digest digest = digest_of_call(call, meaning);

	EACH(made, &repeats->made) {
		if (streq(made->call.hex, digest.hex)) {
			repeats->has_old = true;
			return (size_t)(made - repeats->made.items);
		}
	}
	repeats->has_new = true;
	PUSH(&repeats->made)->call = digest;
	return repeats->made.len - 1;
}

void repeats_end_turn(struct repeats *repeats)
{
	bool has_old = TAKE(repeats->has_old);

	repeats->stale_turns = TAKE(repeats->has_new) ? 0 : repeats->stale_turns + has_old;
}

void repeats_mark_answer(struct repeats *repeats, size_t number, struct buf *answer)
{
	struct digest *known = &repeats->made.items[number].answer, digest = digest_of(buf_span(answer));

	if (!streq(known->hex, digest.hex)) {
		*known = digest;
		return;
	}
	if (answer->len > SHORT_ANSWER)
		buf_set_len(answer, 0);
	buf_end_line(answer);
	buf_puts(answer,
		 "You have made this very call before, and its answer is the same. Do not repeat it.");
}

int repeats_check(const struct repeats *repeats, struct error *err)
{
	if (repeats->stale_turns < REPEATS_LIMIT)
		return 0;
	return error_set(
		err, ERROR_FATAL,
		"the model only repeated its earlier calls for %d turns; choose another with --model",
		REPEATS_LIMIT);
}
