#include "llm/answer.h"

#include "llm/failure.h"

void answer_release(struct answer *answer)
{
	replace(&answer->why, NULL);
	dialogue_release(&answer->output);
}

void reply_release(struct reply *reply)
{
	EACH(call, &reply->calls) {
		free(call->id);
		free(call->name);
		free(call->arguments);
	}
	free(reply->calls.items);
	free(reply->text);
	*reply = (struct reply){0};
}

void answer_end(struct answer *answer, enum ending ending, const char *why)
{
	if (ending <= answer->ending)
		return;
	answer->ending = ending;
	replace(&answer->why, xstrdup(why));
}

int answer_check(const struct answer *answer, struct error *err)
{
	AUTO_FREE char *why = failure_quote(span_of(answer->why));

	if (answer->ending == ENDING_BROKEN)
		return error_set(err, ERROR_TRANSIENT, "the model's answer ended with the status '%s'", why);
	if (answer->ending == ENDING_REFUSED)
		return error_set(err, ERROR_FATAL,
				 "the model refused to review this change (%s); try another --model",
				 *why ? why : "no reason given");
	if (answer->ending == ENDING_CONTEXT_FULL)
		return error_set(err, ERROR_FATAL,
				 "the conversation filled the model's context; review a smaller change, "
				 "or give the model a larger context");
	EACH(item, &answer->output)
		if (answer->ending == ENDING_WHOLE && item->kind == ITEM_CALL && !*item->name)
			return error_set(err, ERROR_TRANSIENT, "the server sent a tool call with no name");
	return 0;
}

void answer_to_reply(struct reply *out, const struct answer *answer)
{
	AUTO_BUF text = {0};

	*out = (struct reply){.cut_off = answer->ending == ENDING_CUT_OFF};
	EACH(item, &answer->output) {
		if (item->kind == ITEM_TEXT)
			buf_puts(&text, item->text);
		if (item->kind == ITEM_CALL && !out->cut_off)
			*PUSH(&out->calls) = (struct call){xstrdup(item->call_id), xstrdup(item->name),
							   xstrdup(item->text)};
	}
	out->text = buf_take(&text);
}

long usage_count(const cJSON *object, const char *key)
{
	int count = json_int(object, key, 0);

	return MAX(count, 0);
}

static double dollars_of(const cJSON *object, const char *key)
{
	double dollars = json_number(object, key, NAN);

	return dollars >= 0 && isfinite(dollars) ? dollars : NAN;
}

double usage_bill(const cJSON *usage)
{
	double upstream = dollars_of(json_get(usage, "cost_details"), "upstream_inference_cost");

	/* With the user's own provider key, `cost` is only OpenRouter's fee; else it includes the rest. */
	return dollars_of(usage, "cost") + (json_is_true(usage, "is_byok") ? upstream : 0);
}
