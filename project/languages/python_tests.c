#include "project/languages/python_tests.h"

#include "project/junit.h"
#include "util/regex.h"

#define UNITTEST_ID "(\\w+ \\([\\w.<>]+\\))"
#define UNITTEST_SUMMARY "^Ran \\d+ tests? in .*\\n\\n(?:OK|FAILED|NO TESTS RAN).*"

/* A name alone makes no test: a function has to check something, and a class has to hold a test. */
void python_gather_tests(struct buf *out, struct span source)
{
	AUTO_REGEX *definition =
		regex_of("^(?:@.*\\n(?:[ \\t)\\]].*\\n)*+)*+(?:(?:async )?def test|class (?:Test|.*Test))"
			 ".*(?:[\\r\\n]++[ \\t)#].*)*+");
	struct span found;

	for (size_t at = 0; regex_next(definition, source, &at, &found) > 0;)
		if (regex_test(found, "\\bdef test") &&
		    regex_test(found, "^class .*TestCase\\b|\\bassert|\\bpytest\\.|\\bself\\.fail"))
			buf_add(out, span_trim(found));
}

/*
 * Where the project writes a JUnit report itself, or turns the plugin off, asking for one could break its
 * suite.
 */
void pytest_ask(struct buf *script, struct fileset *files, const char *command)
{
	const char *settings = "\\.?pytest\\.(?:ini|toml)|pyproject\\.toml|setup\\.cfg|tox\\.ini";

	if (strstr(command, "no:junitxml") || fileset_any_matches(files, settings, "junit-?xml") ||
	    fileset_any_matches(files, "^(?:Makefile|.*\\.sh)", "no:junitxml"))
		return;
	/* Only the older family of the format gives each test's file. */
	buf_puts(script, "export PYTEST_ADDOPTS=\"$PYTEST_ADDOPTS --junitxml=" REPORTS_FOLDER
			 "/pytest.xml -o junit_family=xunit1\"\n");
}

/* Restores the id that pytest prints, a/b.py::C::test, from the class name a.b.C. */
static char *pytest_id(const struct junit_case *test)
{
	AUTO_FREE char *module = xformat(
		"%.*s.", (int)(strlen(test->file) - (ends_with(test->file, ".py") ? 3 : 0)), test->file);
	AUTO_FREE char *class_name = xformat("%s.", test->class_name);
	struct span classes = span_of(class_name);
	AUTO_BUF id = {0};

	/* A module that was skipped whole, or that failed on import, has no class. */
	if (!*test->class_name)
		return xstrdup(*test->file ? test->file : test->name);
	for (char *slash = strchr(module, '/'); slash; slash = strchr(slash, '/'))
		*slash = '.';
	/* For an inherited test, the file is that of the base class. */
	if (!span_eat(&classes, module))
		return xformat("%s::%s", test->class_name, test->name);
	buf_puts(&id, test->file);
	for (struct span name; span_next(&classes, '.', &name);)
		buf_printf(&id, "::%.*s", SPAN_ARGS(name));
	buf_printf(&id, "::%s", test->name);
	return buf_take(&id);
}

bool pytest_read_report(struct test_report *out, struct span xml)
{
	return junit_read_named(out, xml, pytest_id);
}

/* The id is "test_a (m.C.test_a)", where what stands in brackets leads to the file. */
static void add_unittest(struct test_report *out, struct span id, enum test_outcome outcome)
{
	AUTO_FREE char *name = span_dup(id);
	AUTO_FREE char *place = xstrdup(strchr(name, '(') + 1);

	place[strlen(place) - 1] = '\0';
	test_report_add(out, name, place, outcome);
}

static size_t number_in(struct span summary, const char *pattern)
{
	AUTO_FREE char *digits = regex_first(summary, pattern);

	return digits ? strtoul(digits, NULL, 10) : 0;
}

/*
 * Reads the lines that -v prints. What a test prints comes between its name and its outcome, so the outcome
 * is looked for up to the next name. A test with none has not passed, unless its run went on to a summary.
 */
static void read_verbose(struct test_report *out, struct span run, const struct strvec *failed, bool ended)
{
	AUTO_REGEX *start = regex_of("^" UNITTEST_ID "(?:\\n.*?)?? \\.\\.\\.(?: |$)");
	AUTO_REGEX *verdict = regex_of(
		"(?:\\A|^)(ok|FAIL|ERROR|expected failure|unexpected success|skipped)(?: ['\"].*)?$");
	struct span id, next = {0}, word;
	size_t at = 0;

	for (bool more = regex_next(start, run, &at, &id) > 0; more; id = next) {
		struct span said = span_skip(run, at);
		AUTO_FREE char *name = span_dup(id);

		more = regex_next(start, run, &at, &next) > 0;
		said = more ? span_head(said, (size_t)(next.data - said.data)) : said;
		if (regex_next(verdict, said, &(size_t){0}, &word) <= 0)
			word = span_of(ended ? "ok" : "ERROR");
		if (strvec_sorted_has(failed, name) || (!ended && !starts_with(name, "test")))
			continue;
		if (span_is(word, "skipped") || span_is(word, "expected failure"))
			add_unittest(out, id, TEST_SKIPPED);
		else
			add_unittest(out, id,
				     span_is(word, "ok") || (ended && !span_starts(word, "un"))
					     ? TEST_PASSED
					     : TEST_FAILED);
	}
}

/* Without -v only failures are named, and the rest follows from the summary. */
static void read_run(struct test_report *out, struct span run, struct span summary)
{
	AUTO_TEST_REPORT own = {0};
	AUTO_STRVEC failed = {0};
	size_t failed_outside = 0;

	regex_all(&failed, run, "^(?:FAIL|ERROR|UNEXPECTED SUCCESS): " UNITTEST_ID);
	strvec_sort(&failed);
	read_verbose(&own, run, &failed, summary.len);
	bool verbose = own.tests.len;

	/*
	 * Each subtest that fails repeats the name of its test. Fixtures fail without counting as tests that
	 * ran.
	 */
	EACH(id, &failed)
		if (id == failed.items || !streq(id[-1], *id)) {
			add_unittest(&own, span_of(*id), TEST_FAILED);
			failed_outside += starts_with(*id, "setUp") || starts_with(*id, "tearDown");
		}
	if (!verbose) {
		size_t ran = MIN(number_in(summary, "^Ran (\\d+)"), TEST_COUNT_LIMIT);
		size_t skipped =
			number_in(summary, "skipped=(\\d+)") + number_in(summary, "expected failures=(\\d+)");
		size_t others = skipped + own.tests.len - failed_outside;

		test_report_fill(&own, TEST_SKIPPED, skipped);
		test_report_fill(&own, TEST_PASSED, ran > others ? ran - others : 0);
	}
	test_report_move(out, &own);
}

void unittest_read_output(struct test_report *out, struct span lines, struct fileset *files)
{
	AUTO_REGEX *ending = regex_of(UNITTEST_SUMMARY);
	struct span summary;
	size_t start = 0;

	(void)files;
	for (size_t at = 0; regex_next(ending, lines, &at, &summary) > 0; start = at) {
		AUTO_FREE char *ran = regex_first(summary, "\\A.*(?= in )");
		AUTO_FREE char *verdict = regex_first(summary, "^.*\\z");

		read_run(out, span_skip(span_head(lines, at), start), summary);
		replace(&out->decisive_line, xformat("%s: %s", ran, verdict));
		out->counted = true;
	}
	read_run(out, span_skip(lines, start), span_of(""));
}
