#include "llm/model.h"

#define MILLION 1e6

/* List prices of autumn 2026, from the models.dev catalogue. A bill always counts before them. */
static const struct {
	const char *id, *alias;
	struct prices prices;
} table[] = {
	{"anthropic/claude-haiku-5.5", NULL, {{0.10, 0.50, 0.01, 0.125}, 100000, {0.50, 2.50, 0.05, 0.625}}},
	{"anthropic/claude-sonnet-5.5", NULL, {{2, 10, 0.10, 2.50}}},
	{"anthropic/claude-opus-5.5", NULL, {{4, 20, 0.20, 5}}},
	{"anthropic/claude-haiku-4.5", NULL, {{1, 5, 0.10, 1.25}}},
	{"openai/gpt-6-luna", "gpt-6-luna", {{0.10, 0.50, 0.01, 0.125}, 272000, {0.20, 0.75, 0.02, 0.25}}},
	{"openai/gpt-6-sol", "gpt-6-sol", {{2, 10, 0.20, 2.50}, 272000, {4, 15, 0.40, 5}}},
	{"deepseek/deepseek-v4.1-flash", NULL, {{0.03, 0.60, 0.006, 0.03}}},
};

/* OpenAI's catalogue does not say which models reason, so their names must. */
static bool is_reasoning_name(const char *id)
{
	if (starts_with(id, "gpt-"))
		return !starts_with(id, "gpt-3") && !starts_with(id, "gpt-4") && !strstr(id, "-chat");
	return (id[0] == 'o' && isdigit((unsigned char)id[1])) || strstr(id, "anthropic/claude");
}

struct model model_built_in(const char *id)
{
	for (size_t i = 0; i < COUNT(table); i++)
		if (streq(id, table[i].id) || streq(id, table[i].alias))
			return (struct model){.priced = true, .reasons = true, .prices = table[i].prices};
	return (struct model){.reasons = is_reasoning_name(id)};
}

const cJSON *model_find(const cJSON *catalogue, const char *id)
{
	const cJSON *entries = json_get(catalogue, "data"), *entry;

	cJSON_ArrayForEach(entry, entries)
		if (streq(json_text(entry, "id"), id))
			return entry;
	return NULL;
}

/* Prices are strings. A router, whose price depends on where it routes, gives "-1". */
static double price_of(const cJSON *pricing, const char *key, double scale, double fallback)
{
	const char *text = json_text(pricing, key);
	char *end = NULL;
	double price = text ? strtod(text, &end) * scale : NAN;

	return end != text && price >= 0 && isfinite(price) ? price : fallback;
}

static struct rates rates_of(const cJSON *pricing, double input, double output)
{
	input = price_of(pricing, "prompt", MILLION, input);
	return (struct rates){input, price_of(pricing, "completion", MILLION, output),
			      price_of(pricing, "input_cache_read", MILLION, input),
			      price_of(pricing, "input_cache_write", MILLION, input)};
}

/* Overrides by length and by time of day fold into one tier that is never too cheap, as the cap needs. */
static void add_override(struct prices *prices, const cJSON *override)
{
	struct rates rates = rates_of(override, prices->usual.input, prices->usual.output);
	struct rates *dearer = &prices->dearer;
	long from = json_int(override, "min_prompt_tokens", 1);

	if (!prices->long_prompt || from < prices->long_prompt)
		prices->long_prompt = MAX(from, 1);
	*dearer = (struct rates){fmax(dearer->input, rates.input), fmax(dearer->output, rates.output),
				 fmax(dearer->cache_read, rates.cache_read),
				 fmax(dearer->cache_write, rates.cache_write)};
}

struct model model_from_entry(const cJSON *entry)
{
	const cJSON *pricing = json_get(entry, "pricing"), *overrides = json_get(pricing, "overrides"),
		    *override;
	struct rates usual = rates_of(pricing, NAN, NAN);
	AUTO_STRVEC parameters = {0};

	json_get_strings(&parameters, entry, "supported_parameters");
	struct model model = {
		.priced = !isnan(usual.input + usual.output),
		.reasons = strvec_has(&parameters, "reasoning"),
		.prices = {.usual = usual,
			   .dearer = usual,
			   .per_request = price_of(pricing, "request", 1, 0)},
		.max_output_tokens = json_int(json_get(entry, "top_provider"), "max_completion_tokens", 0),
		.context_tokens = json_int(entry, "context_length", 0),
	};

	cJSON_ArrayForEach(override, overrides)
		add_override(&model.prices, override);
	return model;
}

static const struct rates *prices_for(const struct prices *prices, long input_tokens)
{
	return prices->long_prompt && input_tokens > prices->long_prompt ? &prices->dearer : &prices->usual;
}

double prices_apply(const struct prices *prices, const struct usage *usage)
{
	const struct rates *rates = prices_for(prices, usage->input_tokens);
	long fresh = MAX(usage->input_tokens - usage->cached_tokens - usage->cache_write_tokens, 0);
	double input = (double)fresh * rates->input + (double)usage->cached_tokens * rates->cache_read +
		       (double)usage->cache_write_tokens * rates->cache_write;

	return (input + (double)usage->output_tokens * rates->output) / MILLION + prices->per_request;
}
