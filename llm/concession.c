#include "llm/concession.h"

/* Some servers let these escape from their chat template as a 500. */
#define TEMPLATE_FAULTS (CONCEDE_ORDER | CONCEDE_ARGUMENTS)

static const struct {
	const char *sign;
	enum concession concession;
} signs[] = {
	{"cache_control", CONCEDE_CACHING},
	{"prompt_cache_key", CONCEDE_CACHING},
	{"stream_options", CONCEDE_USAGE},
	{"include_usage", CONCEDE_USAGE},
	{"max_tokens", CONCEDE_LIMIT_NAME},
	{"max_completion_tokens", CONCEDE_LIMIT_NAME},
	{"adaptive", CONCEDE_THINKING},
	{"output_config", CONCEDE_THINKING},
	{"effort", CONCEDE_THINKING},
	{"thinking.type", CONCEDE_THINKING},
	{"role", CONCEDE_ORDER},
	{"arguments", CONCEDE_ARGUMENTS},
	{"tool_use.input", CONCEDE_ARGUMENTS},
	{"signature", CONCEDE_REASONING},
	{"thinking", CONCEDE_REASONING},
	{"reasoning", CONCEDE_REASONING},
	{"encrypted", CONCEDE_REASONING},
	{"'rs_", CONCEDE_REASONING},
	{" rs_", CONCEDE_REASONING},
	{"duplicate item", CONCEDE_REASONING}, /* the ids of items go with it */
};

unsigned concessions_for(const char *words, bool is_refusal)
{
	unsigned concessions = 0;

	for (size_t i = 0; i < COUNT(signs); i++)
		if (strcasestr(words, signs[i].sign))
			concessions |= signs[i].concession;
	return is_refusal ? concessions : concessions & TEMPLATE_FAULTS;
}

static void add_item(struct dialogue *out, const struct item *item, unsigned concessions)
{
	struct item *last = out->len ? &out->items[out->len - 1] : NULL;

	if (item->kind == ITEM_REASONING && concessions & CONCEDE_REASONING)
		return;
	if (item->kind == ITEM_USER && last && last->kind == ITEM_RESULT && concessions & CONCEDE_ORDER) {
		replace(&last->text,
			xformat("%s\n\n[From the user, not the tool]\n%s", last->text, item->text));
		return;
	}
	struct item *copy = dialogue_add_copy(out, item);

	if (item->kind == ITEM_CALL && concessions & CONCEDE_ARGUMENTS)
		replace(&copy->text, arguments_as_object(item->text));
}

static bool is_silent(const struct dialogue *turn)
{
	EACH(item, turn)
		if (!item_is_models(item) || item->kind == ITEM_CALL ||
		    (item->kind == ITEM_TEXT && span_trim(span_of(item->text)).len))
			return false;
	return true;
}

void concessions_apply(struct dialogue *out, const struct dialogue *history, unsigned concessions)
{
	for (struct dialogue rest = *history, turn; dialogue_next_turn(&rest, &turn);)
		if (!(concessions & CONCEDE_SILENCE && is_silent(&turn)))
			EACH(item, &turn)
				add_item(out, item, concessions);
}
