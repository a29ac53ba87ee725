#include "llm/conversation.h"

#include "llm/budget.h"
#include "util/redact.h"

/* What a provider adds of its own to explain tools to the model. */
#define PREAMBLE_TOKENS 400

struct conversation *conversation_start(const char *name, struct span instructions, struct span tools)
{
	struct conversation *conversation = xalloc(1, sizeof(*conversation));
	struct buf clean = {0};
	struct error ignored;

	/* The tools are compiled in, so a mistake in them is a bug. */
	if (json_parse(&conversation->tools, tools, &ignored) < 0 || !cJSON_IsArray(conversation->tools))
		abort();
	redact(&clean, instructions);
	conversation->name = xstrdup(name);
	conversation->instructions = buf_take(&clean);
	conversation->items = cJSON_CreateArray();
	conversation->measured_tokens = PREAMBLE_TOKENS;
	conversation->unmeasured_bytes = instructions.len + tools.len;
	return conversation;
}

void conversation_release(struct conversation **conversation)
{
	if (!*conversation)
		return;
	free((*conversation)->name);
	free((*conversation)->instructions);
	cJSON_Delete((*conversation)->tools);
	cJSON_Delete((*conversation)->items);
	cJSON_Delete((*conversation)->logged_settings);
	free(TAKE(*conversation));
}

static void add_redacted(cJSON *parent, const char *key, struct span text)
{
	AUTO_BUF clean = {0};

	redact(&clean, text);
	json_add_span(parent, key, buf_span(&clean));
}

static void append(struct conversation *conversation, cJSON *owned)
{
	AUTO_BUF printed = {0};

	json_print(&printed, json_add(conversation->items, NULL, owned));
	conversation->unmeasured_bytes += printed.len;
}

void conversation_say(struct conversation *conversation, struct span user_text)
{
	cJSON *item = cJSON_CreateObject();

	json_add_text(item, "type", "message");
	json_add_text(item, "role", "user");
	cJSON *part = json_add_object(json_add_array(item, "content"), NULL);

	json_add_text(part, "type", "input_text");
	add_redacted(part, "text", user_text);
	append(conversation, item);
}

void conversation_answer(struct conversation *conversation, const char *call_id, struct span output)
{
	cJSON *item = cJSON_CreateObject();

	json_add_text(item, "type", "function_call_output");
	json_add_text(item, "call_id", call_id);
	add_redacted(item, "output", output);
	append(conversation, item);
}

void conversation_extend(struct conversation *conversation, const cJSON *output, const struct usage *used)
{
	const cJSON *item;

	cJSON_ArrayForEach(item, output)
		append(conversation, cJSON_Duplicate(item, true));
	if (used->input_tokens) {
		conversation->measured_tokens = used->input_tokens + used->output_tokens;
		conversation->unmeasured_bytes = 0;
	}
}

long conversation_tokens(const struct conversation *conversation)
{
	return conversation->measured_tokens + budget_tokens(conversation->unmeasured_bytes);
}

static bool is_reasoning(const cJSON *item)
{
	return streq(json_text(item, "type"), "reasoning");
}

/* Only the members that hold text count, since a provider may attach signed blobs to any item. */
static size_t text_bytes(const cJSON *item)
{
	const cJSON *content = json_get(item, "content"), *part;
	size_t bytes = 0;

	for (const char *const *key = STRINGS("content", "text", "arguments", "output"); *key; key++)
		bytes += span_of(json_text(item, *key)).len;
	cJSON_ArrayForEach(part, content)
		bytes += text_bytes(part);
	return bytes;
}

size_t conversation_text_bytes(const struct conversation *conversation)
{
	AUTO_BUF tools = {0};
	size_t bytes = strlen(conversation->instructions);
	const cJSON *item;

	json_print(&tools, conversation->tools);
	cJSON_ArrayForEach(item, conversation->items)
		bytes += is_reasoning(item) ? 0 : text_bytes(item);
	return bytes + tools.len;
}

bool conversation_forget_reasoning(struct conversation *conversation)
{
	bool found = false;
	cJSON *item;

	cJSON_ArrayForEach(item, conversation->items)
		found |= is_reasoning(item);
	if (!found)
		return false;
	for (cJSON *next = conversation->items->child; (item = next);) {
		next = item->next;
		if (is_reasoning(item))
			cJSON_Delete(cJSON_DetachItemViaPointer(conversation->items, item));
		else
			cJSON_DeleteItemFromObjectCaseSensitive(item, "id");
	}
	conversation->logged_items = 0;
	return true;
}

static bool mend_arguments(cJSON *call)
{
	const char *text = json_text(call, "arguments");
	AUTO_JSON *arguments = NULL;
	AUTO_JSON *wrapper = cJSON_CreateObject();
	AUTO_BUF printed = {0};
	struct error ignored;

	if (!text || (json_parse(&arguments, span_of(text), &ignored) == 0 && cJSON_IsObject(arguments)))
		return false;
	json_add_text(wrapper, "malformed", text);
	json_print(&printed, wrapper);
	cJSON_SetValuestring(json_get(call, "arguments"), buf_text(&printed));
	return true;
}

bool conversation_mend_arguments(struct conversation *conversation)
{
	bool found = false;
	cJSON *item;

	cJSON_ArrayForEach(item, conversation->items)
		found |= mend_arguments(item);
	if (found)
		conversation->logged_items = 0;
	return found;
}

cJSON *conversation_news(struct conversation *conversation, const cJSON *settings)
{
	cJSON *news = cJSON_CreateObject();
	const cJSON *member;
	size_t count = 0;

	cJSON_ArrayForEach(member, settings)
		if (!cJSON_Compare(member, json_get(conversation->logged_settings, member->string), true))
			json_add(news, member->string, cJSON_Duplicate(member, true));
	cJSON_Delete(conversation->logged_settings);
	conversation->logged_settings = cJSON_Duplicate(settings, true);
	cJSON *input = json_add_array(news, "input");

	cJSON_ArrayForEach(member, conversation->items)
		if (count++ >= conversation->logged_items)
			json_add(input, NULL, cJSON_Duplicate(member, true));
	conversation->logged_items = count;
	return news;
}
