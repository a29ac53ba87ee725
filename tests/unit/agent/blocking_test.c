/* When a red suite blocks, as a table of runs. Nothing is run. */
#include "agent/referee/blocking.h"
#include "tests/unit/test.h"

/*
 * A run is written as "green" or "red", or "hung" or "absent", and then its tests: +passed, -failed,
 * ~skipped. The word "denied" adds a denial by the sandbox, and "slow" makes the run take as long as a hang.
 * A sign alone is a test with no name.
 */
static const struct row {
	const char *name;
	const char *head[3], *base, *control[2];
	bool tests_changed;
	enum blame blame;
} rows[] = {
	{"a third run is wanted", {"red", "red"}, "green", {0}, false, BLAME_NEEDS_HEAD},
	{"base is run again", {"red", "red", "red"}, "green", {0}, false, BLAME_NEEDS_CONTROL},
	{"uncounted", {"red", "red", "red"}, "green", {"green"}, false, BLAME_CHANGE},
	{"silent on success", {"red -a", "red -a", "red -a"}, "green", {"green"}, false, BLAME_CHANGE},
	{"an old test", {"red -a", "red -a", "red -a"}, "green +a", {"green +a"}, false, BLAME_CHANGE},
	{"another is flaky on base",
	 {"red -a", "red -a", "red -a"},
	 "green +a +b",
	 {"red +a -b"},
	 false,
	 BLAME_CHANGE},
	{"a module fails to load",
	 {"red -m", "red -m", "red -m"},
	 "green +m::a",
	 {"green +m::a"},
	 false,
	 BLAME_CHANGE},
	{"head passes at last", {"red", "red", "green"}, "green", {0}, false, BLAME_FLAKY},
	{"base fails at last", {"red", "red", "red"}, "green", {"red"}, false, BLAME_FLAKY},
	{"other tests fail each time", {"red -a +b", "red +a -b"}, "green +a +b", {0}, false, BLAME_FLAKY},
	{"a test that only head's code yields",
	 {"red +a -b", "red +a -b", "red +a -b"},
	 "green +a",
	 {0},
	 false,
	 BLAME_UNEXPLAINED},

	{"base is no control for new tests",
	 {"red -b", "red -b", "red -b"},
	 "green",
	 {0},
	 true,
	 BLAME_NEEDS_CONTROL},
	{"a control is run twice",
	 {"red -b", "red -b", "red -b"},
	 "green",
	 {"green +b"},
	 true,
	 BLAME_NEEDS_CONTROL},
	{"a new test passes on base's code",
	 {"red -b", "red -b", "red -b"},
	 "green",
	 {"green +b", "green +b"},
	 true,
	 BLAME_CHANGE},
	{"but only once", {"red -b", "red -b", "red -b"}, "green", {"green +b", "red -b"}, true, BLAME_FLAKY},
	{"a new test fails everywhere",
	 {"red +a -b", "red +a -b", "red +a -b"},
	 "green +a",
	 {"red +a -b"},
	 true,
	 BLAME_UNEXPLAINED},
	{"an edited test fails everywhere",
	 {"red -a", "red -a", "red -a"},
	 "green +a",
	 {"red -a"},
	 true,
	 BLAME_UNEXPLAINED},
	{"a new test skips itself on base",
	 {"red -b", "red -b", "red -b"},
	 "green +a",
	 {"green +a ~b"},
	 true,
	 BLAME_UNEXPLAINED},
	{"an edited script", {"red", "red", "red"}, "green", {"red"}, true, BLAME_UNEXPLAINED},
	{"a new feature breaks an old test",
	 {"red -a +b", "red -a +b", "red -a +b"},
	 "green +a",
	 {"red +a -b", "red +a -b"},
	 true,
	 BLAME_CHANGE},

	{"a quiet runner",
	 {"red + -a", "red + -a", "red + -a"},
	 "green + +",
	 {"green + +"},
	 false,
	 BLAME_CHANGE},
	{"quiet, beside a new feature",
	 {"red + -a", "red + -a", "red + -a"},
	 "green +",
	 {"red + -b", "red + -b"},
	 true,
	 BLAME_CHANGE},
	{"quiet, and the test skips itself",
	 {"red + -a", "red + -a", "red + -a"},
	 "green +",
	 {"green + ~"},
	 true,
	 BLAME_UNEXPLAINED},
	{"quiet, on a red base",
	 {"red + -a -b", "red + -a -b", "red + -a -b"},
	 "red + + -a",
	 {0},
	 false,
	 BLAME_NEWLY_FAILING},

	{"head alone is denied", {"red denied", "red denied"}, "green", {0}, false, BLAME_SANDBOX},
	{"base is denied too",
	 {"red denied", "red denied", "red denied"},
	 "green denied",
	 {"green denied"},
	 false,
	 BLAME_CHANGE},

	{"a new test is denied",
	 {"red denied -b", "red denied -b"},
	 "green",
	 {"red denied -b"},
	 true,
	 BLAME_SANDBOX},
	{"new code is denied",
	 {"red denied -a", "red denied -a"},
	 "green +a",
	 {"green +a"},
	 true,
	 BLAME_SANDBOX},
	{"an unrelated new test is denied",
	 {"red denied -a ~b", "red denied -a ~b", "red denied -a ~b"},
	 "green +a",
	 {"green denied +a ~b", "green denied +a ~b"},
	 true,
	 BLAME_CHANGE},

	{"a hang", {"hung", "hung"}, "green", {"green"}, false, BLAME_CHANGE},
	{"a slow new test", {"hung", "hung"}, "green", {"hung"}, true, BLAME_UNEXPLAINED},
	{"base was slow already", {"hung", "hung"}, "green slow", {0}, false, BLAME_TOO_SLOW},
	{"both hang", {"hung", "hung"}, "hung", {0}, false, BLAME_TOO_SLOW},
	{"no command", {"absent", "absent"}, "absent", {0}, false, BLAME_UNRUNNABLE},

	{"red alike", {"red -a +b", "red -a +b"}, "red -a +b", {0}, false, BLAME_NOTHING},
	{"random names", {"red -x1", "red -x2"}, "red -x3", {0}, false, BLAME_NOTHING},
	{"one more fails",
	 {"red -a -b", "red -a -b", "red -a -b"},
	 "red -a +b",
	 {0},
	 false,
	 BLAME_NEWLY_FAILING},
	{"one more is flaky",
	 {"red -a -b", "red -a -b", "red -a +b"},
	 "red -a +b",
	 {0},
	 false,
	 BLAME_NOTHING},
	{"a new one fails too",
	 {"red -a -b", "red -a -b", "red -a -b"},
	 "red -a",
	 {0},
	 true,
	 BLAME_UNEXPLAINED},
};

static const struct suite_result *parse(struct suite_result *out, const char *text)
{
	static const char signs[] = {[TEST_PASSED] = '+', [TEST_FAILED] = '-', [TEST_SKIPPED] = '~', 0};

	if (!text)
		return NULL;
	out->status = starts_with(text, "absent") ? 127 : !starts_with(text, "green");
	out->timed_out = starts_with(text, "hung");
	out->seconds = out->timed_out || strstr(text, "slow") ? 600 : 1;
	out->denials = strstr(text, "denied") ? DENIED_NETWORK : 0;
	for (struct span rest = span_of(text), word; span_next(&rest, ' ', &word);) {
		AUTO_FREE char *id = span_dup(span_skip(word, 1));
		const char *sign = strchr(signs, *word.data);

		if (sign)
			test_report_add(&out->report, *id ? id : TEST_UNNAMED, NULL,
					(enum test_outcome)(sign - signs));
	}
	test_report_sort(&out->report);
	return out;
}

static void decides(void **state)
{
	const struct row *row = *state;
	struct suite_result runs[6] = {0};
	struct experiment experiment = {
		.head = {parse(&runs[0], row->head[0]), parse(&runs[1], row->head[1]),
			 parse(&runs[2], row->head[2])},
		.base = parse(&runs[3], row->base),
		.control = {parse(&runs[4], row->control[0]), parse(&runs[5], row->control[1])},
		.tests_changed = row->tests_changed,
	};

	assert_int_equal(blame_decide(&experiment), row->blame);
	for (size_t i = 0; i < COUNT(runs); i++)
		suite_result_release(&runs[i]);
}

int main(void)
{
	struct CMUnitTest tests[COUNT(rows)];

	for (size_t i = 0; i < COUNT(rows); i++)
		tests[i] = (struct CMUnitTest){
			.name = rows[i].name, .test_func = decides, .initial_state = (void *)&rows[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
