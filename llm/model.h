/* llm/model.h: what is known of a model before it is asked: its prices and its limits. */
#pragma once

#include "util/json.h"
#include "util/usage.h"

/* Dollars per million tokens. */
struct rates {
	double input, output, cache_read, cache_write;
};

struct prices {
	struct rates usual;
	long long_prompt; /* a prompt of more tokens than this is charged at `dearer`; 0: none is */
	struct rates dearer;
	double per_request; /* dollars */
};

/* Whose habits a model has, as far as its name tells. */
enum family {
	FAMILY_OTHER,
	FAMILY_CLAUDE,
	FAMILY_OPENAI, /* those that reason */
	FAMILY_MISTRAL,
	FAMILY_DEEPSEEK,
};

struct model {
	enum family family;
	bool priced, reasons;
	struct prices prices;
	long max_output_tokens, context_tokens; /* 0 if unknown */
};

/* From the built-in table, with no request. For a model that is not in it, `priced` is false. */
struct model model_built_in(const char *id);

/* The entry of `id` in a GET /models body, or NULL; and what such an entry of OpenRouter's says. */
const cJSON *model_find(const cJSON *catalogue, const char *id);
struct model model_from_entry(const cJSON *entry);

/* Puts the user's "IN,OUT" in place of the list prices. NULL or "" changes nothing; else an ERROR_INPUT. */
int model_set_price(struct model *model, const char *price, struct error *err);

/* The dollars that the tokens of one request cost. */
double prices_apply(const struct prices *prices, const struct usage *usage);
