#include "agent/referee/riders.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

static bool has_word(const char *text, struct span word)
{
	for (const char *at = text; word.len && (at = memmem(at, strlen(at), word.data, word.len)); at++)
		if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[word.len]))
			return true;
	return false;
}

/* Most runners name a test by its file, its module or its class, all of which hold this. */
static struct span stem_of(const struct edit *file)
{
	const char *name = path_name(file->path), *dot = strrchr(name, '.');

	return dot ? (struct span){name, (size_t)(dot - name)} : span_of(name);
}

static void list_tests(struct strvec *out, const struct edit *file)
{
	const struct language *language = language_of(file->path);

	if (language && language->defines_test)
		regex_all(out, buf_span(&file->after.bytes), language->defines_test);
}

static bool names_a_test_of(const char *text, const struct edit *file)
{
	AUTO_STRVEC names = {0};

	list_tests(&names, file);
	EACH(name, &names)
		if (has_word(text, span_of(*name)))
			return true;
	return false;
}

static bool refers_to(const char *text, const struct edit *file)
{
	return has_word(text, stem_of(file)) || names_a_test_of(text, file);
}

const struct edit *rider_test_of(const struct finding *finding)
{
	const struct command_run *failure = evidence_find(&finding->judgement.runs, "fails", NULL);

	EACH(file, &finding->proof)
		if ((file_defines_tests(file->path, buf_span(&file->after.bytes)) ||
		     (path_is_test(file->path) && kind_of(file->path) == KIND_SOURCE)) &&
		    (refers_to(finding->test_command, file) || (failure && refers_to(failure->output, file))))
			return file;
	return NULL;
}

void riders_add(struct riders *riders, struct rider rider, const struct edits *fix)
{
	EACH(file, rider.files) {
		if (edits_find(fix, file->path))
			return;
		EACH(other, riders)
			if (edits_find(other->files, file->path))
				return;
	}
	*PUSH(riders) = rider;
}

void riders_gather_files(struct edits *out, const struct riders *riders)
{
	EACH(rider, riders)
		edits_add_all(out, rider->files);
}

/* Two files may define tests of one name, so the file's own name comes first. */
static struct rider *owner_of(const struct riders *riders, const char *id)
{
	EACH(rider, riders)
		if (has_word(id, stem_of(rider->test)))
			return rider;
	EACH(rider, riders)
		if (names_a_test_of(id, rider->test))
			return rider;
	return NULL;
}

static size_t unnamed_tests(const struct suite_result *result)
{
	return suite_had(result, TEST_UNNAMED, TEST_PASSED) + suite_had(result, TEST_UNNAMED, TEST_FAILED);
}

/* Returns how many tests are new and belong to no rider by their names. */
static size_t read_names(struct riders *riders, const struct suite_result *head,
			 const struct suite_result *run)
{
	size_t strays = 0;

	for (enum test_outcome outcome = TEST_PASSED; outcome <= TEST_FAILED; outcome++) {
		EACH(test, &run->report.tests) {
			if (test->outcome != outcome || streq(test->id, TEST_UNNAMED) ||
			    suite_has(head, test->id))
				continue;
			struct rider *owner = owner_of(riders, test->id);

			if (owner)
				owner->membership = outcome == TEST_PASSED ? MEMBERSHIP_YES : MEMBERSHIP_NO;
			strays += !owner;
		}
	}
	return strays;
}

/* A quiet runner names only what fails, so it is the tests that ran in all that can be compared. */
static long growth(const struct suite_result *head, const struct suite_result *run)
{
	struct test_counts before = suite_counts(head), after = suite_counts(run);

	return (long)(after.passed + after.failed) - (long)(before.passed + before.failed);
}

static bool is_undecided(const struct rider *rider, const struct suite *suite)
{
	return rider->membership == MEMBERSHIP_UNKNOWN &&
	       folder_holds(suite_folder(suite), rider->test->path);
}

static size_t count_defined(const struct riders *riders, const struct suite *suite)
{
	AUTO_STRVEC names = {0};

	EACH(rider, riders) {
		size_t before = names.len;

		if (!is_undecided(rider, suite))
			continue;
		list_tests(&names, rider->test);
		if (names.len == before)
			strvec_push(&names, rider->test->path);
	}
	return names.len;
}

void riders_read(struct riders *riders, const struct suite *suite, const struct suite_result *head,
		 const struct suite_result *run)
{
	size_t strays = read_names(riders, head, run);
	long gained = unnamed_tests(run) ? growth(head, run) : 0;

	if (!run->report.counted || !head->report.counted || head->narrowed != run->narrowed)
		return;
	bool all_ran = gained > 0 && (size_t)gained >= count_defined(riders, suite);

	EACH(rider, riders)
		if (is_undecided(rider, suite) && (all_ran || (!gained && !strays)))
			rider->membership = all_ran ? MEMBERSHIP_YES : MEMBERSHIP_NO;
}

void riders_blame(struct riders *riders, const struct suite_result *head, const struct suite_result *run)
{
	bool explained = false;

	read_names(riders, head, run);
	EACH(rider, riders)
		explained |= rider->membership == MEMBERSHIP_NO;
	/* A test that passes may still upset the others. */
	EACH(rider, riders)
		if (!explained)
			rider->membership = riders->len == 1 ? MEMBERSHIP_NO : MEMBERSHIP_UNKNOWN;
}
