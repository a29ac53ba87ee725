/* Which builds a run is lent, and which have to make room. */
#include "agent/lab/build_shelf.h"
#include "tests/unit/test.h"

#define AUTO_SHELF AUTO(build_shelf_release) struct build_shelf
#define SHELF_START                                                                                          \
	{                                                                                                    \
		100, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER                                     \
	}

static const char *claim(struct build_shelf *shelf, struct build_label label)
{
	const char *name;
	struct error err;

	assert_ok(build_shelf_claim(&name, shelf, &label, NULL, &err), err);
	return name;
}

static void assert_lends(struct build_shelf *shelf, struct build_label label, const char *expected)
{
	AUTO_BUILD_LOAN loan = {shelf};
	AUTO_BUF names = {0};

	build_shelf_lend(&loan, &label);
	strvec_join(&names, &loan.names, " ");
	assert_string_equal(buf_text(&names), expected);
}

static void lends_only_within_a_family(void **state)
{
	AUTO_SHELF shelf = SHELF_START;

	(void)state;
	build_shelf_settle(&shelf, claim(&shelf, (struct build_label){{"f"}, .plan = {"a"}}), 1, false);
	build_shelf_settle(&shelf, claim(&shelf, (struct build_label){{"f"}, .plan = {"b"}}), 1, false);
	build_shelf_settle(&shelf, claim(&shelf, (struct build_label){{"g"}, .plan = {"c"}}), 1, false);
	assert_lends(&shelf, (struct build_label){{"f"}, .plan = {"a"}}, "0");
	assert_lends(&shelf, (struct build_label){{"f"}, .plan = {"a"}, .merges = true}, "0 1");
	assert_lends(&shelf, (struct build_label){{"f"}, .plan = {"new"}}, "");
	assert_lends(&shelf, (struct build_label){{"f"}}, "1");
	assert_lends(&shelf, (struct build_label){{"h"}, .merges = true}, "");
}

static void tries_a_build_once_unless_it_was_interrupted(void **state)
{
	AUTO_SHELF shelf = SHELF_START;
	struct build_label label = {{"f"}, {"t"}, {"a"}}, same_tree = {{"f"}, {"t"}};
	struct halt halted = {.requested = true};
	const char *name = claim(&shelf, label), *other;
	struct error err;

	(void)state;
	assert_int_equal(build_shelf_claim(&other, &shelf, &label, &halted, &err), -1);
	assert_int_equal(build_shelf_claim(&other, &shelf, &same_tree, &halted, &err), -1);
	assert_null(claim(&shelf, (struct build_label){{"f"}, {"another tree"}}));
	build_shelf_settle(&shelf, name, 0, true);
	name = claim(&shelf, label);
	assert_non_null(name);
	build_shelf_settle(&shelf, name, 0, false);
	assert_null(claim(&shelf, label));
	assert_lends(&shelf, label, "");
}

static void gives_up_the_least_used_once_no_job_has_it(void **state)
{
	AUTO_SHELF shelf = SHELF_START;
	AUTO_BUILD_LOAN loan = {&shelf};
	AUTO_STRVEC unwanted = {0};
	struct build_label old = {{"f"}, .plan = {"a"}};

	(void)state;
	build_shelf_settle(&shelf, claim(&shelf, old), 30, false);
	build_shelf_lend(&loan, &old);
	build_shelf_settle(&shelf, claim(&shelf, (struct build_label){{"f"}, .plan = {"b"}}), 30, false);
	assert_lends(&shelf, old, "");
	build_shelf_unwanted(&unwanted, &shelf);
	assert_int_equal(unwanted.len, 0);
	build_loan_release(&loan);
	build_shelf_unwanted(&unwanted, &shelf);
	assert_true(unwanted.len == 1 && strvec_has(&unwanted, "0"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lends_only_within_a_family),
		cmocka_unit_test(tries_a_build_once_unless_it_was_interrupted),
		cmocka_unit_test(gives_up_the_least_used_once_no_job_has_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
