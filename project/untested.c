#include "project/untested.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

/* The projects of one language, and what the suite's command can have run of them. */
struct survey {
	struct fileset *files;
	const struct suite_facts *suite;
	const struct language *language;
	struct strvec manifests; /* of the projects */
	struct strvec fixtures;	 /* the folders of projects that are only input for tests */
	struct strvec judged;	 /* the roots that need no second look */
	bool none_passed;
	bool reached;  /* the command may run tests in this language */
	bool only_one; /* it is one call of a runner that we know, so that its report is the whole story */
	char *folder;  /* where it runs, if it enters one folder and stays there */
};

static void survey_release(struct survey *survey)
{
	strvec_release(&survey->manifests);
	strvec_release(&survey->fixtures);
	strvec_release(&survey->judged);
	free(survey->folder);
}

void untested_release(struct untested *untested)
{
	free(untested->root);
	free(untested->test_file);
	*untested = (struct untested){0};
}

/* A command that starts in one project's folder, and stays there, does not reach the others. */
static char *starting_folder(const struct fileset *files, struct span command)
{
	AUTO_FREE char *folder =
		regex_first(command, "(?s)\\Acd (?:\\./)?(\\w[\\w./-]*?)/? *&&(?!.*(?:\\bcd |\\.\\./))");

	EACH(path, &files->paths)
		if (path_is_within(*path, folder) && language_of(*path) && !path_is_test(*path))
			return TAKE(folder);
	return NULL;
}

/* A command that we do not recognise may run anything if the user chose it, or if it calls Make. */
static void read_command(struct survey *survey)
{
	const struct suite_facts *suite = survey->suite;
	struct span command = span_of(suite->command);
	AUTO_FREE char *step = regex_first(command, "\\A(?:cd [^;&|\\n]+&& *)?([^;&|\\n]+)\\z");
	bool calls_make = regex_test(command, "\\bmake\\b");
	const struct language *called = NULL;

	for (const struct language *const *each = languages; *each && !called && !calls_make; each++)
		if ((*each)->runner_call && regex_test(span_of(step), (*each)->runner_call))
			called = *each;
	survey->only_one = called;
	survey->folder = starting_folder(survey->files, command);
	survey->reached = called ? called == survey->language
				 : suite->own_command || calls_make || suite->language == survey->language;
}

/* A manifest directly in a test folder lists what the tests need. One further down marks a fixture. */
static void find_projects(struct survey *survey)
{
	AUTO_STRVEC found = {0};

	if (survey->language->roots)
		fileset_find(&found, survey->files, survey->language->roots);
	EACH(manifest, &found) {
		struct span folder = path_folder(*manifest), tests = path_test_folder(*manifest);

		if (!tests.len && !path_is_aside(*manifest))
			strvec_push(&survey->manifests, *manifest);
		else if (tests.len && tests.len < folder.len)
			strvec_adopt(&survey->fixtures, span_dup(folder));
	}
}

static bool is_source(const struct survey *survey, const char *path)
{
	if (!path_is_listed(path, survey->language->sources))
		return false;
	EACH(fixture, &survey->fixtures)
		if (path_is_within(path, *fixture))
			return false;
	return !path_is_aside(path);
}

/* The manifest of the nearest project; "" for files that have none, which belong to the top. */
static const char *manifest_of(const struct survey *survey, const char *path)
{
	const char *nearest = "";

	EACH(manifest, &survey->manifests) {
		size_t len = (size_t)(path_name(*manifest) - *manifest);

		if (strncmp(path, *manifest, len) == 0 &&
		    (!*nearest || len > (size_t)(path_name(nearest) - nearest)))
			nearest = *manifest;
	}
	return nearest;
}

static bool belongs(const struct survey *survey, const char *path, const char *manifest)
{
	return is_source(survey, path) && streq(manifest_of(survey, path), manifest);
}

/*
 * A script that only checks things may be a helper of another language's tests, so it counts if none passed.
 */
static bool holds_tests(const struct survey *survey, const char *path)
{
	if (!survey->language->gather_tests && !path_is_test(path))
		return false;
	struct span text = fileset_read(survey->files, path);

	return file_defines_tests(path, text) ||
	       (survey->none_passed && path_is_test(path) && file_checks(path, text));
}

/* With no manifest, a script is no project just because some unrelated tests share its language. */
static bool is_about(const struct survey *survey, const char *test, const char *changed)
{
	AUTO_FREE char *stem = regex_first(span_of(path_name(changed)), "\\w+");
	AUTO_FREE char *word = stem ? xformat("(?i)(?<![a-z])%s(?![a-z])", stem) : NULL;

	return word &&
	       (regex_test(span_of(test), word) || regex_test(fileset_read(survey->files, test), word));
}

static bool is_in_reach(const struct survey *survey, const char *path)
{
	const struct project *project = survey->suite->project;

	if (!project)
		return true;
	EACH(folder, &project->foreign)
		if (folder_holds(*folder, path))
			return false;
	return folder_holds(project->root, path);
}

static const char *find_test(const struct survey *survey, const char *manifest, const char *changed)
{
	/* A suite that checked nothing fails every part of a workspace, wherever the tests are kept. */
	bool anywhere = survey->none_passed && survey->suite->report && survey->reached;

	EACH(path, &survey->files->paths)
		if ((anywhere ? is_source(survey, *path) && is_in_reach(survey, *path)
			      : belongs(survey, *path, manifest)) &&
		    holds_tests(survey, *path) &&
		    (*manifest || survey->none_passed || is_about(survey, *path, changed)))
			return *path;
	return NULL;
}

/*
 * Where a runner gives no files, the names of the tests that passed are looked for in the project's sources.
 */
static bool defines_one_of(const struct survey *survey, const char *manifest, struct strvec *names)
{
	strvec_sort(names);
	EACH(path, &survey->files->paths) {
		AUTO_STRVEC defined = {0};

		if (belongs(survey, *path, manifest) &&
		    (survey->language->gather_tests || path_is_test(*path)))
			regex_all(&defined, fileset_read(survey->files, *path),
				  survey->language->defines_test);
		EACH(name, &defined)
			if (strvec_sorted_has(names, *name))
				return true;
	}
	return false;
}

static bool may_have_run(const struct survey *survey, const char *manifest)
{
	AUTO_FREE char *root = span_dup(path_folder(manifest));

	return survey->reached && (!survey->folder || !*root || path_is_within(root, survey->folder) ||
				   path_is_within(survey->folder, root));
}

static bool has_passed(const struct survey *survey, const char *manifest)
{
	const struct language *language = survey->language;
	const struct test_report *report = survey->suite->report;
	AUTO_STRVEC names = {0};
	bool unnamed = false, unplaced = false;

	if (survey->none_passed)
		return false;
	if (!report->counted)
		return may_have_run(survey, manifest);
	AUTO_REGEX *function = regex_of("(\\w+)(?:[/ []|\\z)");

	EACH(test, &report->tests) {
		struct span name;

		if (test->outcome != TEST_PASSED)
			continue;
		if (test->file && belongs(survey, test->file, manifest))
			return true;
		unnamed |= streq(test->id, TEST_UNNAMED);
		unplaced |= !test->file;
		if (!test->file && regex_next(function, span_of(test->id), &(size_t){0}, &name) > 0)
			strvec_adopt(&names, span_dup(name));
	}
	if (names.len && defines_one_of(survey, manifest, &names))
		return true;
	/*
	 * Had such a project's tests run, the report would show them. Another's runner may be one that we
	 * cannot read.
	 */
	bool would_show =
		language->always_counted ||
		(language->counted_if && fileset_matches(survey->files, manifest, language->counted_if));

	if (!may_have_run(survey, manifest))
		return false;
	if (unnamed || (unplaced && !language->always_counted))
		return true;
	return !would_show && !survey->only_one && survey->suite->green;
}

static bool judge_change(struct untested *out, struct survey *survey, const char *changed)
{
	const char *manifest = manifest_of(survey, changed);

	if (strvec_has(&survey->judged, manifest))
		return false;
	bool passed = has_passed(survey, manifest);
	const char *test = passed ? NULL : find_test(survey, manifest, changed);

	if (test)
		*out = (struct untested){span_dup(path_folder(manifest)), survey->language->name,
					 xstrdup(test)};
	else if (passed || *manifest || survey->none_passed)
		strvec_push(&survey->judged, manifest);
	return test;
}

static bool judge_language(struct untested *out, struct fileset *files, const struct strvec *changed_paths,
			   const struct suite_facts *suite, const struct language *language)
{
	const struct test_report *report = suite->report;
	AUTO(survey_release) struct survey survey = {files, suite, language};

	survey.none_passed =
		!report || (report->counted ? !test_report_count(report, TEST_PASSED) : !suite->green);
	read_command(&survey);
	find_projects(&survey);
	EACH(changed, changed_paths)
		if (is_source(&survey, *changed) && judge_change(out, &survey, *changed))
			return true;
	return false;
}

bool untested_decide(struct untested *out, struct fileset *files, const struct strvec *changed_paths,
		     const struct suite_facts *suite)
{
	if (suite->own_command && !suite->command)
		return false;
	for (const struct language *const *each = languages; *each; each++)
		if ((*each)->defines_test && judge_language(out, files, changed_paths, suite, *each))
			return true;
	return false;
}
