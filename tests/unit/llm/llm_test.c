/* Keys and URLs, prices, and the cap. Nothing here sends a request. */
#include "llm/budget.h"
#include "llm/conversation.h"
#include "llm/endpoint.h"
#include "tests/unit/test.h"
#include "util/parallel.h"

#include <math.h>

#define SONNET "anthropic/claude-sonnet-5.5"
#define BEARER " Authorization: Bearer "
#define assert_dollars(value, expected) assert_true(fabs((value) - (expected)) < 1e-9)

static const struct {
	const char *base_url, *dialect, *expected, *key_header, *model;
} addresses[] = {
	{NULL, NULL, "https://openrouter.ai/api/v1/responses openrouter" BEARER "router"},
	{"https://OpenRouter.AI/api/v1/", "local",
	 "https://openrouter.ai/api/v1/responses local" BEARER "router"},
	{NULL, "messages", "https://openrouter.ai/api/v1/messages messages" BEARER "router"},
	{"https://api.openai.com/v1/responses/", NULL,
	 "https://api.openai.com/v1/responses openai" BEARER "openai"},
	{"https://api.anthropic.com", NULL,
	 "https://api.anthropic.com/v1/messages messages x-api-key: anthropic", "X-Key"},
	{"https://generativelanguage.googleapis.com/v1beta", NULL,
	 "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions chat" BEARER "gemini"},
	{"https://eu.openrouter.ai/v1", NULL,
	 "https://eu.openrouter.ai/v1/responses openrouter" BEARER "other"},
	{"https://openrouter.ai.test/v1", NULL,
	 "https://openrouter.ai.test/v1/responses local" BEARER "other"},
	{"https://api.anthropic.com.test/v1/messages", NULL,
	 "https://api.anthropic.com.test/v1/messages messages x-api-key: other"},
	{"https://a.test/openrouter.ai", "openrouter",
	 "https://a.test/openrouter.ai/responses openrouter" BEARER "other"},
	{"https://a.test/anthropic/v1", NULL, "https://a.test/anthropic/v1/responses local api-key: other",
	 "api-key"},
	{"https://a.test/chat/completions", "messages",
	 "https://a.test/messages messages authorization: Bearer other", "authorization"},
	{"http://[::1]:8080?v=1", "openai", "http://[::1]:8080/responses?v=1 openai" BEARER "other"},
	{"https://api.mistral.ai/v1", NULL, "https://api.mistral.ai/v1/chat/completions chat" BEARER "other"},
	{"https://bedrock-mantle.r.api.aws/anthropic", NULL,
	 "https://bedrock-mantle.r.api.aws/anthropic/v1/messages messages" BEARER "other"},
	{"https://r.services.ai.azure.com/anthropic/v1", NULL,
	 "https://r.services.ai.azure.com/anthropic/v1/messages messages x-api-key: other"},
	{"https://r.openai.azure.com/openai/v1", NULL,
	 "https://r.openai.azure.com/openai/v1/responses openai" BEARER "other"},
	{"https://r.openai.azure.com/openai/deployments/d?api-version=1", NULL,
	 "https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=1 chat api-key: other"},
	{"https://a.test/publishers/anthropic/models", NULL,
	 "https://a.test/publishers/anthropic/models/claude-sonnet-5-5:streamRawPredict messages" BEARER
	 "other",
	 NULL, SONNET},
	{"https://generativelanguage.googleapis.com", NULL, "Google does not serve", NULL, SONNET},
	{"http://api.anthropic.com/v1", NULL, "use https:// for api.anthropic.com"},
	{"http://openrouter.ai/api/v1", NULL, "use https:// for openrouter.ai"},
	{"https://openrouter.ai@a.test/", NULL, "may not hold a user name or password"},
	{"localhost:8080/v1", NULL, "starts with http:// or https://"},
	{"file:///etc/passwd", NULL, "starts with http:// or https://"},
	{NULL, "anthropic", "'anthropic' is not a dialect"},
	{NULL, NULL, "takes only a header's name", "X-Key: secret"},
	{NULL, NULL, "cannot be Host", "host"},
};

static void each_key_goes_to_its_own_host(void **state)
{
	(void)state;
	setenv("OPENROUTER_API_KEY", " router\r\n", 1);
	setenv("OPENAI_API_KEY", "openai", 1);
	setenv("ANTHROPIC_API_KEY", "anthropic", 1);
	setenv("GEMINI_API_KEY", "gemini", 1);
	setenv("ASSAY_API_KEY", "other", 1);
	for (size_t i = 0; i < COUNT(addresses); i++) {
		struct llm_options options = {.base_url = addresses[i].base_url,
					      .dialect = addresses[i].dialect,
					      .key_header = addresses[i].key_header,
					      .model = addresses[i].model ? addresses[i].model : "m"};
		AUTO_ENDPOINT endpoint = {0};
		struct error err;

		if (endpoint_open(&endpoint, &options, &err) < 0) {
			assert_contains(err.message, addresses[i].expected);
			assert_int_equal(err.kind, ERROR_INPUT);
			continue;
		}
		AUTO_FREE char *url = endpoint_locate(&endpoint, NULL);
		AUTO_FREE char *found = xformat("%s %s %s", url, endpoint_dialect_name(&endpoint),
						endpoint.headers.items[endpoint.headers.len - 1]);

		assert_string_equal(found, addresses[i].expected);
	}
}

static void assert_refused(struct llm_options options, enum error_kind kind, const char *message)
{
	AUTO_LLM *llm = NULL;
	struct error err;

	assert_int_equal(llm_open(&llm, &options, &err), -1);
	assert_contains(err.message, message);
	assert_int_equal(err.kind, kind);
}

static void bad_settings_are_named(void **state)
{
	(void)state;
	setenv("ASSAY_API_KEY", "other", 1);
	setenv("OPENROUTER_API_KEY", "", 1);
	assert_refused((struct llm_options){.model = SONNET}, ERROR_FATAL, "set OPENROUTER_API_KEY");
	setenv("OPENAI_API_KEY", "", 1);
	setenv("ANTHROPIC_API_KEY", "anthropic", 1);
	assert_refused((struct llm_options){.model = SONNET}, ERROR_FATAL,
		       "To use ANTHROPIC_API_KEY, pass --base-url https://api.anthropic.com/v1");
	for (const char *const *price = STRINGS("2", "2,", ",2", "1,2,3", "-1,2", "nan,1", "2/10"); *price;
	     price++)
		assert_refused((struct llm_options){.model = SONNET, .price = *price}, ERROR_INPUT,
			       "as in 2,10");
	/* A replay gets past the missing key, as far as its file. */
	assert_refused((struct llm_options){.model = SONNET, .replay = "/dev/null"}, ERROR_INPUT,
		       "events.jsonl");
	setenv("OPENROUTER_API_KEY", "one\nHeader: two", 1);
	assert_refused((struct llm_options){.model = SONNET}, ERROR_FATAL, "OPENROUTER_API_KEY holds");
	assert_refused((struct llm_options){.model = SONNET, .dialect = "openai"}, ERROR_INPUT,
		       "does not serve");
	assert_refused((struct llm_options){.model = SONNET, .effort = "hard"}, ERROR_INPUT, "not an effort");
	assert_refused((struct llm_options){.model = ""}, ERROR_INPUT, "--model");
	setenv("ASSAY_STALL_SECONDS", "5s", 1);
	assert_refused((struct llm_options){.model = SONNET}, ERROR_INPUT, "ASSAY_STALL_SECONDS must be");
	unsetenv("ASSAY_STALL_SECONDS");
}

static double list_cost(const char *id, struct usage usage)
{
	struct model model = model_built_in(id);

	return model.priced ? prices_apply(&model.prices, &usage) : NAN;
}

static void list_prices_follow_the_cache_and_the_length(void **state)
{
	struct usage mixed = {.input_tokens = 10000,
			      .cached_tokens = 6000,
			      .cache_write_tokens = 3000,
			      .output_tokens = 500};

	(void)state;
	assert_dollars(list_cost(SONNET, mixed), 0.002 + 0.0006 + 0.0075 + 0.005);
	assert_dollars(list_cost("anthropic/claude-haiku-5.5", (struct usage){.input_tokens = 100000}), 0.01);
	assert_dollars(list_cost("anthropic/claude-haiku-5.5", (struct usage){.input_tokens = 200000}), 0.1);
	assert_dollars(list_cost("gpt-6-sol", (struct usage){.output_tokens = 1000}), 0.01);
	assert_dollars(list_cost("claude-sonnet-5-5", mixed), list_cost(SONNET, mixed));
	assert_dollars(list_cost("us.anthropic.claude-haiku-4-5-20251001-v1:0",
				 (struct usage){.input_tokens = 1000}),
		       0.001);
	assert_true(isnan(list_cost("gpt-6-sol-pro", mixed)));
	assert_true(isnan(list_cost("mystery", mixed)));
	assert_true(model_built_in("o3").reasons && !model_built_in("gpt-4o").reasons);
}

static void the_users_price_keeps_only_a_listed_discount(void **state)
{
	struct model listed = model_built_in(SONNET), unknown = model_built_in("mystery");
	struct usage cached = {.input_tokens = 1000, .cached_tokens = 1000, .output_tokens = 100};
	struct error err;

	(void)state;
	assert_ok(model_set_price(&listed, "4,20", &err), err);
	assert_ok(model_set_price(&unknown, " $4, $20 ", &err), err);
	assert_dollars(prices_apply(&listed.prices, &cached), 0.0002 + 0.002);
	assert_dollars(prices_apply(&unknown.prices, &cached), 0.004 + 0.002);
}

static void a_cut_prompt_shows_in_the_count(void **state)
{
	static const struct {
		size_t bytes;
		long first, tokens;
		bool may_be_local, is_cut;
	} rows[] = {
		{20000, 0, 4096, true, true},	 {20000, 0, 2050, true, true},
		{40000, 0, 8191, true, true},	 {20000, 0, 4096, false, false},
		{15000, 0, 4096, true, false},	 {20000, 0, 4000, true, false},
		{20000, 3900, 2500, true, true}, {20000, 3900, 3900, true, false},
		{50000, 0, 4000, false, true},
	};

	(void)state;
	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_FREE char *text = xformat("%*s", (int)rows[i].bytes, "");
		AUTO_CONVERSATION *conversation = conversation_start("test", span_of(text), span_of("[]"));
		struct error err;

		conversation_take(conversation, &(struct answer){.usage.input_tokens = rows[i].first});
		assert_int_equal(conversation_check_count(conversation,
							  &(struct usage){.input_tokens = rows[i].tokens},
							  rows[i].may_be_local, &err),
				 -rows[i].is_cut);
	}
}

static void the_catalogue_is_read(void **state)
{
	const char *text =
		"{\"data\":[{\"id\":\"auto\",\"pricing\":{\"prompt\":\"-1\",\"completion\":\"-1\"}},"
		"{\"id\":\"m\",\"pricing\":{\"prompt\":\"0.000001\",\"completion\":\"2e-6\",\"request\":\"0.5\","
		"\"overrides\":[{\"min_prompt_tokens\":1000,\"prompt\":\"0.000003\"}]}}]}";
	AUTO_JSON *catalogue = NULL;
	struct error err;

	(void)state;
	assert_ok(json_parse(&catalogue, span_of(text), &err), err);
	assert_false(model_from_entry(model_find(catalogue, "auto")).priced);
	struct model model = model_from_entry(model_find(catalogue, "m"));

	assert_dollars(prices_apply(&model.prices, &(struct usage){.input_tokens = 1000}), 0.501);
	assert_dollars(
		prices_apply(&model.prices, &(struct usage){.input_tokens = 2000, .output_tokens = 1000}),
		0.508);
}

static void start_sonnet(struct budget *budget, double cap)
{
	struct model model = model_built_in(SONNET);

	budget_start(budget, cap);
	budget_set_prices(budget, &model.prices);
}

static void a_small_cap_lowers_the_output(void **state)
{
	AUTO(budget_release) struct budget budget = {0};
	struct hold hold = {.input_tokens = 8000, .output_tokens = 16000};
	struct usage used = {.input_tokens = 8000, .output_tokens = 1000, .cost = NAN};
	struct error err;

	(void)state;
	start_sonnet(&budget, 0.05);
	assert_ok(budget_hold(&budget, &hold, 0.01, NULL, &err), err);
	assert_in_range(hold.output_tokens, 1999, 2000); /* 0.05, less the reserve and 0.02 for the input */
	budget_settle(&budget, &hold, &used, &used);
	assert_dollars(budget_usage(&budget).cost, 0.026);
	assert_true(budget_usage(&budget).cost_estimated);
	assert_int_equal(budget_hold(&budget, &hold, NAN, NULL, &err), -1);
	assert_contains(err.message, "$0.0260 is spent, and the next request could cost $0.0320");
}

/* Every attempt costs its worst case. */
static void spend_everything(void *budget, size_t index)
{
	struct hold hold;
	struct error err;

	while (hold = (struct hold){1000 * (long)(index + 1), 16000},
	       budget_hold(budget, &hold, 0, NULL, &err) == 0) {
		struct usage used = {1, hold.input_tokens, 0, hold.input_tokens, hold.output_tokens, NAN};

		halt_sleep(NULL, 0.005, &err);
		budget_settle(budget, &hold, &used, &used);
	}
}

static void threads_share_the_cap(void **state)
{
	AUTO(budget_release) struct budget budget = {0};

	(void)state;
	start_sonnet(&budget, 1);
	parallel_for(8, 8, spend_everything, &budget);
	assert_in_range(lround(budget_usage(&budget).cost * 1000), 985, 1000);
}

static void bills_teach_the_price(void **state)
{
	AUTO(budget_release) struct budget budget = {0};
	struct usage guess = {.input_tokens = 5000}, cut = {.cost = NAN};
	struct usage billed = {.input_tokens = 5000, .output_tokens = 1000, .cost = 0.03};

	(void)state;
	budget_start(&budget, 1);
	assert_dollars(budget_usage(&budget).cost, 0);
	budget_settle(&budget, NULL, &cut, &guess);
	assert_true(isnan(budget_usage(&budget).cost) && isnan(budget_worst_case(&budget, 1, 1)));
	budget_settle(&budget, NULL, &billed, &guess);
	assert_dollars(budget_worst_case(&budget, 0, 1000), 0.015);
	assert_dollars(budget_usage(&budget).cost, 0.03 + 0.015);
	assert_true(budget_usage(&budget).cost_estimated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_key_goes_to_its_own_host),
		cmocka_unit_test(bad_settings_are_named),
		cmocka_unit_test(list_prices_follow_the_cache_and_the_length),
		cmocka_unit_test(the_users_price_keeps_only_a_listed_discount),
		cmocka_unit_test(a_cut_prompt_shows_in_the_count),
		cmocka_unit_test(the_catalogue_is_read),
		cmocka_unit_test(a_small_cap_lowers_the_output),
		cmocka_unit_test(threads_share_the_cap),
		cmocka_unit_test(bills_teach_the_price),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
