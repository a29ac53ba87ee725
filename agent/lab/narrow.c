#include "agent/lab/narrow.h"

#include "repo/edited.h"
#include "util/parallel.h"
#include "util/path.h"

void narrowed_suites_release(struct narrowed_suites *narrowed)
{
	EACH(suite, &narrowed->owned) {
		suite_release(*suite);
		free(*suite);
	}
	array_release(&narrowed->owned);
	array_release(&narrowed->asked);
	strvec_release(&narrowed->changed);
}

bool selection_was_empty(const struct suite_result *result)
{
	return result->narrowed && suite_is_green(result) && result->report.counted &&
	       !result->report.tests.len && !result->report.exited_early;
}

bool selection_has_worked(const struct suite_result *result)
{
	return result->timed_out || selection_was_empty(result) ||
	       test_report_count(&result->report, suite_is_green(result) ? TEST_PASSED : TEST_FAILED);
}

/* One selection has to serve both sides, and the user's own command may test several projects at once. */
static bool can_narrow(const struct suite *whole)
{
	return !whole->cannot_narrow && streq(suite_command_on(whole, SIDE_BASE), suite_command(whole)) &&
	       (!whole->options->own_command || lab_in_use(whole->options->lab)->len == 1);
}

static int select_tests(struct affected *out, const struct suite *whole, const struct strvec *paths,
			struct error *err)
{
	AUTO_FILESET head = {0};
	AUTO_FILESET base = {0};

	if (lab_files(whole->options->lab, SIDE_HEAD, &head, err) < 0 ||
	    lab_files(whole->options->lab, SIDE_BASE, &base, err) < 0)
		return -1;
	affected_find(out,
		      &(struct affected_query){&head, &base, whole->project, suite_command(whole), paths});
	return fileset_check(&head, err) < 0 ? -1 : fileset_check(&base, err);
}

/* A fix often leads to the change's own selection, and then shares its results. */
static struct suite *adopt(struct narrowed_suites *narrowed, struct suite *whole, struct affected *selection)
{
	if (selection->reach == REACH_ALL)
		return whole;
	EACH(known, &narrowed->owned) {
		const struct affected *other = &(*known)->selection;

		if ((*known)->whole == whole && other->reach == selection->reach &&
		    streq(other->command, selection->command) && streq(other->script, selection->script))
			return *known;
	}
	struct suite *suite = *PUSH(&narrowed->owned) = xalloc(1, sizeof(*suite));

	suite_start(suite, whole->options, whole->project, whole);
	suite->selection = TAKE(*selection);
	return suite;
}

static int find_or_select(struct suite **out, struct narrowed_suites *narrowed, struct suite *whole,
			  const struct strvec *paths, struct error *err)
{
	LOCKED(&narrowed->mutex);
	struct digest key = digest_of_all(strvec_strings(paths));
	AUTO_AFFECTED selection = {0};

	EACH(asked, &narrowed->asked) {
		if (asked->whole == whole && streq(asked->paths.hex, key.hex)) {
			*out = asked->suite;
			return 0;
		}
	}
	if (select_tests(&selection, whole, paths, err) < 0)
		return -1;
	*out = adopt(narrowed, whole, &selection);
	*PUSH(&narrowed->asked) = (struct narrowing){whole, key, *out};
	return 0;
}

/* A runner's own selection may turn out to hold every test. */
static bool saves_nothing(const struct suite *suite)
{
	const struct suite_result *some = suite_known_on_head(suite),
				  *all = suite_known_on_head(suite->whole);

	return some && all && suite_is_green(some) && suite_is_green(all) &&
	       some->report.tests.len >= all->report.tests.len;
}

int suite_narrow(struct suite **out, struct narrowed_suites *narrowed, struct suite *whole,
		 const struct edits *fix, struct error *err)
{
	AUTO_STRVEC paths = {0};

	*out = whole;
	if (!narrowed->changed.len || !can_narrow(whole))
		return 0;
	strvec_push_all(&paths, strvec_strings(&narrowed->changed));
	if (fix)
		EACH(edit, fix)
			strvec_push_new(&paths, STRINGS(edit->path));
	strvec_sort(&paths);
	if (find_or_select(out, narrowed, whole, &paths, err) < 0)
		return -1;
	if (saves_nothing(*out))
		*out = whole;
	return 0;
}

int suite_narrow_to_new(struct suite **out, struct narrowed_suites *narrowed, struct suite *whole,
			const struct edits *files, struct error *err)
{
	AUTO_FILESET before = {0};
	AUTO_FILESET after = {0};
	AUTO_AFFECTED selection = {0};
	AUTO_STRVEC paths = {0};
	struct oid tree;

	*out = whole;
	if (!can_narrow(whole) || affected_is_compiled(whole->project))
		return 0;
	if (lab_files(whole->options->lab, SIDE_HEAD, &before, err) < 0 ||
	    edited_store(&tree, before.repo, before.tree, files, err) < 0 ||
	    fileset_open(&after, before.repo, &tree, err) < 0)
		return -1;
	EACH(file, files)
		if (folder_holds(whole->project->root, file->path))
			strvec_push(&paths, file->path);
	affected_find(&selection, &(struct affected_query){&after, &before, whole->project,
							   suite_command(whole), &paths});
	LOCKED(&narrowed->mutex);

	*out = adopt(narrowed, whole, &selection);
	return fileset_check(&after, err);
}
