#include "agent/referee/suite_check.h"

#include "agent/referee/hunks.h"
#include "repo/tree.h"
#include "util/regex.h"

void suite_check_release(struct suite_check *check)
{
	suite_result_release(&check->third);
	suite_result_release(&check->control[0]);
	suite_result_release(&check->control[1]);
	edits_release(&check->tests);
}

static bool names_a_removed_path(const struct referee *referee, const struct suite *suite)
{
	AUTO_STRVEC words = {0};

	regex_all(&words, span_of(suite_command(suite)), "(?:\\./)?([\\w.][\\w./+-]*)");
	EACH(word, &words) {
		AUTO_FREE char *path = folder_follow(suite_folder(suite), span_of(*word));
		struct entry base, head;
		struct error ignored;

		if (path && *path &&
		    tree_find(&base, referee->repo, &referee->range->tree[SIDE_BASE], path, &ignored) == 0 &&
		    tree_find(&head, referee->repo, &referee->range->tree[SIDE_HEAD], path, &ignored) == 0 &&
		    base.mode && !head.mode)
			return true;
	}
	return false;
}

static int gather_tests(struct suite_check *check, struct error *err)
{
	AUTO_HUNK_SET set = {0};

	if (hunk_set_load(&set, check->referee, SIDE_BASE, err) < 0)
		return -1;
	EACH(hunk, &set.hunks)
		hunk->chosen = hunk->in_test;
	hunk_set_apply(&check->tests, &set);
	check->experiment.tests_changed =
		check->tests.len ||
		!streq(suite_command_on(check->suite, SIDE_BASE), suite_command(check->suite));
	return 0;
}

/*
 * Head's new tests may keep the whole control from compiling. If it never reached a failing test whose file
 * the change leaves alone, base as it stands is the control for that test.
 */
static bool control_missed_an_old_test(const struct suite_check *check)
{
	EACH(test, &check->experiment.head[0]->report.tests)
		if (test->outcome == TEST_FAILED && test->file && !edits_find(&check->tests, test->file) &&
		    suite_had(check->experiment.base, test->id, TEST_PASSED) &&
		    !suite_has(&check->control[0], test->id))
			return true;
	return false;
}

static int run_control(struct suite_check *check, struct error *err)
{
	struct experiment *experiment = &check->experiment;
	size_t index = experiment->control[0] != NULL;
	struct suite_result *result = &check->control[index];

	if (suite_run(check->suite, SIDE_BASE, experiment->tests_changed ? &check->tests : NULL, result,
		      err) < 0) {
		if (err->kind != ERROR_INPUT)
			return -1;
		result->status = 1; /* base has no room for head's tests */
	}
	if (experiment->tests_changed && !index && !blame_is_cleared_by(experiment, result) &&
	    control_missed_an_old_test(check))
		experiment->tests_changed = false;
	else
		experiment->control[index] = result;
	return 0;
}

static int run_experiment(struct suite_check *check, struct error *err)
{
	int status = 0;

	while (status == 0) {
		check->blame = blame_decide(&check->experiment);
		if (check->blame == BLAME_NEEDS_CONTROL) {
			status = run_control(check, err);
		} else if (check->blame == BLAME_NEEDS_HEAD) {
			status = suite_run(check->suite, SIDE_HEAD, NULL, &check->third, err);
			check->experiment.head[2] = &check->third;
		} else {
			break;
		}
	}
	return status;
}

int suite_check_run(struct suite_check *check, struct error *err)
{
	const struct referee *referee = check->referee;
	struct experiment *experiment = &check->experiment;
	struct suite *suite = check->suite;

	if (suite_on(suite, SIDE_HEAD, &experiment->head[0], err) < 0)
		return -1;
	if (suite_check_is_green(check))
		return 0;
	experiment->head[1] = &suite->sides[SIDE_HEAD].retry;
	experiment->command_outdated =
		referee->head_has_other_commands || names_a_removed_path(referee, suite);
	experiment->lack = lab_newly_lacks(referee->lab, suite->project);
	if (suite_on(suite, SIDE_BASE, &experiment->base, err) < 0 || gather_tests(check, err) < 0)
		return -1;
	return run_experiment(check, err);
}

bool suite_check_is_green(const struct suite_check *check)
{
	return suite_is_green(check->experiment.head[0]);
}

bool suite_check_blames_change(const struct suite_check *check)
{
	return !suite_check_is_green(check) && check->blame == BLAME_CHANGE;
}
