/* Keys and URLs, prices, and the cap. Nothing here sends a request. */
#include "llm/budget.h"
#include "llm/endpoint.h"
#include "tests/unit/test.h"
#include "util/parallel.h"

#include <math.h>

#define SONNET "anthropic/claude-sonnet-5.5"
#define assert_dollars(value, expected) assert_true(fabs((value) - (expected)) < 1e-9)

static void each_key_goes_to_its_own_host(void **state)
{
	static const struct {
		const char *base_url, *dialect, *expected;
	} rows[] = {
		{NULL, NULL, "https://openrouter.ai/api/v1/responses openrouter router"},
		{"https://OpenRouter.AI/api/v1/", "local",
		 "https://openrouter.ai/api/v1/responses local router"},
		{"https://api.openai.com/v1/responses/", NULL,
		 "https://api.openai.com/v1/responses openai openai"},
		{"https://eu.openrouter.ai/v1", NULL,
		 "https://eu.openrouter.ai/v1/responses openrouter other"},
		{"https://openrouter.ai.test/v1", NULL,
		 "https://openrouter.ai.test/v1/responses local other"},
		{"https://a.test/openrouter.ai", "openrouter",
		 "https://a.test/openrouter.ai/responses openrouter other"},
		{"http://[::1]:8080?v=1", "openai", "http://[::1]:8080/responses?v=1 openai other"},
		{"http://openrouter.ai/api/v1", NULL, "use https:// for openrouter.ai"},
		{"https://openrouter.ai@a.test/", NULL, "may not hold a user name or password"},
		{"localhost:8080/v1", NULL, "starts with http:// or https://"},
		{"file:///etc/passwd", NULL, "starts with http:// or https://"},
		{NULL, "anthropic", "'anthropic' is not a dialect"},
	};

	(void)state;
	setenv("OPENROUTER_API_KEY", " router\r\n", 1);
	setenv("OPENAI_API_KEY", "openai", 1);
	setenv("ASSAY_API_KEY", "other", 1);
	for (size_t i = 0; i < COUNT(rows); i++) {
		struct llm_options options = {
			.base_url = rows[i].base_url, .dialect = rows[i].dialect, .model = "m"};
		AUTO_ENDPOINT endpoint = {0};
		struct error err;

		if (endpoint_open(&endpoint, &options, &err) < 0) {
			assert_contains(err.message, rows[i].expected);
			assert_int_equal(err.kind, ERROR_INPUT);
			continue;
		}
		AUTO_FREE char *url = endpoint_locate(&endpoint, "responses");
		AUTO_FREE char *found =
			xformat("%s %s %s", url, endpoint_dialect_name(&endpoint), endpoint.key);

		assert_string_equal(found, rows[i].expected);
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
	assert_true(isnan(list_cost("mystery", mixed)));
	assert_true(model_built_in("o3").reasons && !model_built_in("gpt-4o").reasons);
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
		cmocka_unit_test(the_catalogue_is_read),
		cmocka_unit_test(a_small_cap_lowers_the_output),
		cmocka_unit_test(threads_share_the_cap),
		cmocka_unit_test(bills_teach_the_price),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
