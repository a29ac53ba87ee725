/* Which model is the best value, as a table of scores over 20 bugs and 5 controls. */
#include "bench/value.h"
#include "tests/unit/test.h"

struct score {
	const char *label; /* a baseline's starts with "diff" */
	size_t fixed, false_blocks;
	double cost;
	bool skipped_a_case;
};

static const struct choice {
	const char *name;
	struct score scores[3]; /* the most fixed first */
	const char *best, *reason;
} choices[] = {
	{"close and cheaper", {{"a", 18, 0, 9}, {"b", 16, 0, 1}}, "b", "pays less for a fix"},
	{"cheap but far behind", {{"a", 18, 0, 9}, {"b", 9, 0, 0.1}}, "a", "clearly fewer bugs"},
	{"cheap but blocks", {{"a", 18, 0, 9}, {"b", 18, 1, 1}}, "a", "the fewest false blocks"},
	{"three on the frontier",
	 {{"a", 20, 0, 9}, {"b", 18, 0, 2}, {"c", 5, 0, 0.1}},
	 "b",
	 "Of the 2 models"},
	{"both free", {{"a", 18, 0, 0}, {"b", 17, 0, 0}}, "a", "Best value: a."},
	{"a loser with no price", {{"a", 18, 0, 9}, {"b", 2, 0, NAN}}, "a", "Best value: a."},
	{"a baseline stands aside", {{"diff a", 20, 0, 1}, {"a", 18, 0, 9}, {"b", 2, 0, 9}}, "a", "clearly"},
	{"baselines alone", {{"diff a", 20, 0, 1}, {"diff b", 20, 0, 2}}, "diff a", "pays less"},
	{"one model and its baseline", {{"a", 18, 0, 9}, {"diff a", 9, 0, 1}}, NULL, "two models"},
	{"no results", {{0}}, NULL, "two models"},
	{"a tie", {{"a", 18, 0, 2}, {"b", 18, 0, 2}}, NULL, "a and b are level"},
	{"a rival with no price", {{"a", 18, 0, 9}, {"b", 17, 0, NAN}}, NULL, "the cost of b is unknown"},
	{"nothing fixed", {{"a", 0, 0, 9}, {"b", 0, 0, 1}}, NULL, "no model fixed a bug"},
	{"other cases", {{"a", 18, 0, 9}, {"b", 9, 0, 1, true}}, NULL, "the same cases"},
};

static void chooses(void **state)
{
	const struct choice *choice = *state;
	AUTO_SUMMARY summary = {0};
	struct result firsts[] = {{.diff_only = false}, {.diff_only = true}};

	strvec_push_all(&summary.cases, STRINGS("one", "two"));
	for (size_t i = 0; i < COUNT(choice->scores) && choice->scores[i].label; i++) {
		const struct score *score = &choice->scores[i];
		struct row *row = PUSH(&summary.rows);

		row->label = xstrdup(score->label);
		row->first = &firsts[starts_with(score->label, "diff")];
		row->cells = xalloc(2, sizeof(*row->cells));
		row->cells[0].reviews = 1;
		row->cells[1].reviews = !score->skipped_a_case;
		row->total = (struct tally){.reviews = 1 + row->cells[1].reviews,
					    .bugs = 20,
					    .fixed = score->fixed,
					    .controls = 5,
					    .false_blocks = score->false_blocks,
					    .usage.cost = score->cost};
	}
	value_choose(&summary);
	assert_contains(summary.value_reason, choice->reason);
	EACH(row, &summary.rows)
		assert_int_equal(row->best_value, streq(row->label, choice->best));
}

int main(void)
{
	struct CMUnitTest tests[COUNT(choices)];

	for (size_t i = 0; i < COUNT(choices); i++)
		tests[i] = (struct CMUnitTest){
			.name = choices[i].name, .test_func = chooses, .initial_state = (void *)&choices[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
