#include "llm/conversation.h"

#include "llm/budget.h"
#include "util/redact.h"
#include "util/text.h"

/* What a provider adds of its own to explain tools to the model, and to frame each item. */
#define PREAMBLE_TOKENS 400
#define FRAME_BYTES 80

/* No server has a context smaller than this, so a lower count is a stand-in, and shows nothing. */
#define LEAST_CONTEXT 1024
#define ADVISED_CONTEXT 32000
/* Code has three or four bytes to a token. */
#define USUAL_BYTES_PER_TOKEN 4
#define MOST_BYTES_PER_TOKEN 10

static char *cleaned(struct span text)
{
	AUTO_BUF redacted = {0};
	struct buf repaired = {0};

	redact(&redacted, text);
	text_repair(&repaired, buf_span(&redacted));
	return buf_take(&repaired);
}

struct conversation *conversation_start(const char *name, struct span instructions, struct span tools)
{
	struct conversation *conversation = xalloc(1, sizeof(*conversation));
	struct error ignored;

	/* The tools are compiled in, so a mistake in them is a bug. */
	if (json_parse(&conversation->tools, tools, &ignored) < 0 || !cJSON_IsArray(conversation->tools))
		abort();
	conversation->name = xstrdup(name);
	conversation->instructions = cleaned(instructions);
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
	cJSON_Delete((*conversation)->logged_body);
	dialogue_release(&(*conversation)->history);
	free(TAKE(*conversation));
}

static struct item *add_ours(struct conversation *conversation, enum item_kind kind, struct span text)
{
	AUTO_FREE char *clean = cleaned(text);

	conversation->unmeasured_bytes += strlen(clean) + FRAME_BYTES;
	return dialogue_add(&conversation->history, kind, span_of(clean), NULL);
}

void conversation_say(struct conversation *conversation, struct span user_text)
{
	add_ours(conversation, ITEM_USER, user_text);
}

void conversation_answer(struct conversation *conversation, const char *call_id, struct span output)
{
	add_ours(conversation, ITEM_RESULT, output)->call_id = xstrdup(call_id);
}

/* The input should include what was cached, but some servers count the two apart. */
static long prompt_tokens(const struct usage *used)
{
	long cached = used->cached_tokens + used->cache_write_tokens;

	return used->input_tokens + (cached > used->input_tokens ? cached : 0);
}

static void add_output(struct conversation *conversation, const struct dialogue *output)
{
	EACH(item, output) {
		AUTO_BUF original = {0};

		json_print(&original, item->original);
		conversation->unmeasured_bytes += MAX(original.len, strlen(item->text) + FRAME_BYTES);
		dialogue_add_copy(&conversation->history, item);
	}
}

void conversation_take(struct conversation *conversation, const struct answer *answer)
{
	const struct usage *used = &answer->usage;
	bool is_kept = answer->ending == ENDING_WHOLE;

	if (is_kept)
		add_output(conversation, &answer->output);
	if (!used->input_tokens)
		return;
	if (!conversation->first_tokens)
		conversation->first_tokens = prompt_tokens(used);
	conversation->measured_tokens = prompt_tokens(used) + (is_kept ? used->output_tokens : 0);
	conversation->unmeasured_bytes = 0;
}

long conversation_tokens(const struct conversation *conversation)
{
	return conversation->measured_tokens + budget_tokens(conversation->unmeasured_bytes);
}

/* What a server must give the model. It may drop reasoning, whose items have no text. */
static size_t text_bytes(const struct conversation *conversation)
{
	AUTO_BUF tools = {0};
	size_t bytes = strlen(conversation->instructions);

	json_print(&tools, conversation->tools);
	EACH(item, &conversation->history)
		bytes += strlen(item->text);
	return bytes + tools.len;
}

/*
 * A context's size is nearly always a power of two, and a prompt that is cut to fit comes within a hair of
 * it.
 */
static bool fills_a_context(long tokens)
{
	long nearest = lround(exp2(round(log2((double)tokens))));

	return nearest > LEAST_CONTEXT && labs(tokens - nearest) <= 2;
}

int conversation_check_count(const struct conversation *conversation, const struct usage *used,
			     bool may_be_local, struct error *err)
{
	long tokens = prompt_tokens(used);
	size_t bytes = text_bytes(conversation);

	if (tokens < LEAST_CONTEXT)
		return 0;
	bool is_far_too_few = (size_t)tokens * MOST_BYTES_PER_TOKEN < bytes;
	bool is_few = (size_t)tokens * USUAL_BYTES_PER_TOKEN < bytes;
	/* Whole messages go, the oldest first, once a later request does not fit. The oldest is the diff. */
	bool has_shrunk = tokens < conversation->first_tokens * 9 / 10;

	if (!is_far_too_few && !(may_be_local && is_few && (fills_a_context(tokens) || has_shrunk)))
		return 0;
	return error_set(
		err, ERROR_FATAL,
		"the server cut the prompt: it read only %ld tokens of the %zu KiB that were sent; "
		"raise its context length to %ld tokens or more (for Ollama, OLLAMA_CONTEXT_LENGTH), "
		"or choose another --model",
		tokens, bytes / KIB, MAX(budget_tokens(bytes), ADVISED_CONTEXT));
}
