#include "llm/dialogue.h"

#include "util/lookup.h"

static void item_release(struct item *item)
{
	free(item->text);
	free(item->call_id);
	free(item->name);
	cJSON_Delete(item->original);
}

void dialogue_release(struct dialogue *dialogue)
{
	RELEASE_ALL(dialogue, item_release);
}

struct item *dialogue_add(struct dialogue *dialogue, enum item_kind kind, struct span text,
			  const cJSON *original)
{
	struct item *item = PUSH(dialogue);

	*item = (struct item){kind, span_dup(text), .original = cJSON_Duplicate(original, true)};
	return item;
}

struct item *dialogue_add_call(struct dialogue *dialogue, const char *id, const char *name,
			       struct span arguments, const cJSON *original)
{
	struct item *call = dialogue_add(dialogue, ITEM_CALL, arguments, original);

	call->call_id = span_dup(span_of(id));
	call->name = span_dup(span_of(name));
	return call;
}

struct item *dialogue_add_copy(struct dialogue *dialogue, const struct item *item)
{
	struct item *copy = dialogue_add(dialogue, item->kind, span_of(item->text), item->original);

	copy->call_id = xstrdup(item->call_id);
	copy->name = xstrdup(item->name);
	return copy;
}

bool item_is_models(const struct item *item)
{
	return item->kind != ITEM_USER && item->kind != ITEM_RESULT;
}

bool dialogue_next_turn(struct dialogue *rest, struct dialogue *turn)
{
	if (!rest->len)
		return false;
	*turn = (struct dialogue){rest->items, 1};
	while (turn->len < rest->len &&
	       item_is_models(&rest->items[turn->len]) == item_is_models(rest->items))
		turn->len++;
	*rest = (struct dialogue){rest->items + turn->len, rest->len - turn->len};
	return true;
}

void dialogue_name_calls(struct dialogue *added, const struct dialogue *earlier)
{
	AUTO_LOOKUP taken = {0};
	size_t number = 0;

	EACH(item, earlier)
		if (item->kind == ITEM_CALL)
			lookup_add(&taken, span_of(item->call_id), 0);
	EACH(item, added) {
		if (item->kind != ITEM_CALL)
			continue;
		/* Nine letters and digits, which is all that Mistral accepts. */
		while (!*item->call_id || lookup_find(&taken, span_of(item->call_id)))
			replace(&item->call_id, xformat("call%05zu", ++number));
		lookup_add(&taken, span_of(item->call_id), 0);
	}
}

/* cJSON lets a string hold a bare line break, and servers do not. */
static bool has_bare_control(const char *json)
{
	for (bool in_string = false; *json; json++) {
		if (in_string && (unsigned char)*json < ' ')
			return true;
		in_string ^= *json == '"';
		json += *json == '\\' && json[1];
	}
	return false;
}

char *arguments_as_object(const char *arguments)
{
	AUTO_JSON *json = NULL;
	struct buf printed = {0};

	if (!span_trim(span_of(arguments)).len)
		return xstrdup("{}");
	if (json_parse(&json, span_of(arguments), &(struct error){0}) < 0 || !cJSON_IsObject(json)) {
		json_release(&json);
		json = cJSON_CreateObject();
		json_add_text(json, "malformed", arguments);
	} else if (!has_bare_control(arguments)) {
		return xstrdup(arguments); /* printing it again could change a number, or lose a NUL */
	}
	json_print(&printed, json);
	return buf_take(&printed);
}
