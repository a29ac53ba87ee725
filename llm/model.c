#include "llm/model.h"

#define MILLION 1e6
#define CACHE_WRITE_FACTOR 1.25

/*
 * List prices of autumn 2026, from the models.dev catalogue, with the rise that Google has announced for
 * 2027. A bill always counts before them. `own_name` is the maker's, where the price is the same there.
 */
// clang-format off
static const struct {
	const char *id, *own_name;
	struct prices prices;
} table[] = {
	{"anthropic/claude-haiku-5.5", "claude-haiku-5-5", {{0.10, 0.50, 0.01, 0.125}, 100000, {0.50, 2.50, 0.05, 0.625}}},
	{"anthropic/claude-sonnet-5.5", "claude-sonnet-5-5", {{2, 10, 0.10, 2.50}}},
	{"anthropic/claude-opus-5.5", "claude-opus-5-5", {{4, 20, 0.20, 5}}},
	{"anthropic/claude-haiku-4.5", "claude-haiku-4-5", {{1, 5, 0.10, 1.25}}},
	{"openai/gpt-6-luna", "gpt-6-luna", {{0.10, 0.50, 0.01, 0.125}, 272000, {0.20, 0.75, 0.02, 0.25}}},
	{"openai/gpt-6-sol", "gpt-6-sol", {{2, 10, 0.20, 2.50}, 272000, {4, 15, 0.40, 5}}},
	{"google/gemini-3.1-pro-preview", "gemini-3.1-pro-preview", {{2, 12, 0.20, 2}, 200000, {4, 18, 0.40, 4}}},
	{"google/gemini-3.8-flash", "gemini-3.8-flash", {{1.50, 7.50, 0.15, 1.50}}},
	{"deepseek/deepseek-v4.1-flash", NULL, {{0.03, 0.60, 0.006, 0.03}}},
};
// clang-format on

/* Clouds and gateways add a prefix, a date or a version: "us.anthropic.claude-haiku-4-5-20251001-v1:0". */
static bool is_named(const char *id, const char *own_name)
{
	const char *at = own_name ? strstr(id, own_name) : NULL;

	if (!at || (at > id && at[-1] != '/' && at[-1] != '.'))
		return false;
	at += strlen(own_name);
	return !*at || *at == '@' || starts_with(at, "-20") || starts_with(at, "-v1");
}

/* OpenAI's catalogue does not say which models reason, so their names must. */
static bool is_openai_reasoner(const char *id)
{
	if (starts_with(id, "gpt-"))
		return !starts_with(id, "gpt-3") && !starts_with(id, "gpt-4") && !strstr(id, "-chat");
	return id[0] == 'o' && isdigit((unsigned char)id[1]);
}

static enum family family_of(const char *id)
{
	for (const char *const *name = STRINGS("claude", "sonnet", "opus", "haiku"); *name; name++)
		if (strcasestr(id, *name))
			return FAMILY_CLAUDE;
	if (strcasestr(id, "stral") || strcasestr(id, "xtral")) /* Devstral, Codestral and their like */
		return FAMILY_MISTRAL;
	if (strcasestr(id, "deepseek"))
		return FAMILY_DEEPSEEK;
	return is_openai_reasoner(id) ? FAMILY_OPENAI : FAMILY_OTHER;
}

struct model model_built_in(const char *id)
{
	enum family family = family_of(id);

	for (size_t i = 0; i < COUNT(table); i++)
		if (streq(id, table[i].id) || is_named(id, table[i].own_name))
			return (struct model){family, .priced = true, .reasons = true,
					      .prices = table[i].prices};
	return (struct model){family, .reasons = family == FAMILY_CLAUDE || family == FAMILY_OPENAI};
}

static bool read_dollars(double *out, struct span text)
{
	text = span_trim(text);
	span_eat(&text, "$");
	AUTO_FREE char *digits = span_dup(text);
	char *end;

	*out = strtod(digits, &end);
	return end != digits && !*end && *out >= 0 && *out <= MILLION;
}

int model_set_price(struct model *model, const char *price, struct error *err)
{
	const struct rates *list = &model->prices.usual;
	struct span rest = span_of(price), first;
	double input, output;

	if (!span_next(&rest, ',', &first))
		return 0;
	if (!read_dollars(&input, first) || !read_dollars(&output, rest))
		return error_set(
			err, ERROR_INPUT,
			"--price (assay.price) takes the dollars for a million tokens in and out, as in 2,10, not '%s'",
			price);
	/* The cache's discount is the list's. With no list, none is assumed, so that the cap is safe. */
	double read = model->priced && list->input > 0 ? list->cache_read / list->input : 1;

	model->prices = (struct prices){{input, output, input * read, input * CACHE_WRITE_FACTOR}};
	model->priced = true;
	return 0;
}

const cJSON *model_find(const cJSON *catalogue, const char *id)
{
	const cJSON *entries = json_get(catalogue, "data"), *entry;

	cJSON_ArrayForEach(entry, entries) {
		struct span listed = span_of(json_text(entry, "id"));

		/* Gemini puts "models/" before a name, and Ollama ":latest" after it. */
		if (span_is(listed, id) || (span_eat(&listed, "models/") && span_is(listed, id)) ||
		    (span_eat(&listed, id) && span_is(listed, ":latest")))
			return entry;
	}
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
		.family = family_of(json_text(entry, "id") ? json_text(entry, "id") : ""),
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
