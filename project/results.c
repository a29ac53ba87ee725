/* project/results.c: reads the names of tests from the output of any runner that we know. */
#include "project/stack.h"
#include "project/survey.h"
#include "util/text.h"

/* No name is longer, and skipping such lines keeps the patterns' backtracking bounded. */
#define LINE_LIMIT 1000

#define PYTEST_ID "(\\S+\\.\\w+(?:::[^\\s\\[]+(?:\\[.*?\\])?)?)"
#define UNITTEST_ID "(\\w+ \\([\\w.]+\\))"
#define CARGO_ID "test (.+?)(?: \\(line \\d+\\)(?: - [a-z ]+)?)? \\.\\.\\. "
#define CTEST_ID " *\\d+/\\d+ Test +#\\d+: (.+?) \\.* *"
#define TAP_ID " \\d+ (?:- )?(?!.*# (?i:skip|todo))(.+?)(?: # time=.*)?$"
#define TICKED_ID " (.+?)(?: \\(\\d+ tests?.*?\\))?(?: \\(?[\\d.]+ ?m?s\\)?)?$"
#define SUREFIRE_ID "(?:\\[\\w+\\] )?+(?!Tests run:)(\\S.*?) +(?:-- )?Time elapsed: [\\d.,]+ s(?:ec)?"

/* Each pattern starts at the start of a line, and its group is the name. */
static const struct format {
	const char *passed, *failed;
} formats[] = {
	{"PASSED " PYTEST_ID "$", "(?:FAILED|ERROR) " PYTEST_ID "(?: - .*)?$"},
	{UNITTEST_ID "(?:\\n.*)? \\.\\.\\. ok$", "(?:FAIL|ERROR): " UNITTEST_ID},
	{" *--- PASS: (\\S+)", " *--- FAIL: (\\S+)"}, /* Go */
	{CARGO_ID "ok$", CARGO_ID "FAILED$"},
	{CTEST_ID "Passed +[\\d.]+ sec",
	 CTEST_ID "(?:\\*\\*\\*(?!Skipped|Not Run \\(Dis)|Subprocess aborted)"},
	{"\\[ +OK \\] (\\S+)",
	 "\\[ +FAILED +\\] (?:(\\w+)|(\\S+) .*\\(\\d+ ms\\))$"}, /* GoogleTest, cmocka */
	{"\\S+:\\d+:(\\w+):PASS$", "\\S+:\\d+:(\\w+):FAIL"},	 /* Unity */
	{" *ok" TAP_ID, " *not ok" TAP_ID},
	{" *(?:✓|✔)" TICKED_ID,
	 " *(?:✕|×|✖|✗|✘)(?! failing tests:)" TICKED_ID}, /* jest, vitest, mocha, node */
	{"PASS: (\\S+)", "FAIL: (\\S+)"},		  /* Automake */
	{SUREFIRE_ID "$", SUREFIRE_ID " +<<< (?:FAILURE|ERROR)"},
};

/* Unless told to be verbose, jest names only files. They count where nothing finer is known. */
static const struct format whole_files = {"PASS +(\\S+)", "FAIL +(\\S+)"};

static void collect(struct strvec *out, struct span output, const char *alternatives)
{
	AUTO_FREE char *pattern = xformat("^(?:%s)", alternatives);

	all_matches(out, output, pattern);
	strvec_sort(out);
}

void stack_test_results(struct strvec *passed, struct strvec *failed, struct span output)
{
	AUTO_BUF plain = {0};
	AUTO_BUF lines = {0};
	AUTO_BUF passes = {0};
	AUTO_BUF failures = {0};

	text_strip_escapes(&plain, output);
	for (struct span rest = buf_span(&plain), line; span_next_line(&rest, &line);) {
		buf_add(&lines, span_trim_end(line.len > LINE_LIMIT ? span_of("") : line));
		buf_putc(&lines, '\n');
	}
	for (size_t i = 0; i < COUNT(formats); i++) {
		buf_printf(&passes, "%s%s", i ? "|" : "", formats[i].passed);
		buf_printf(&failures, "%s%s", i ? "|" : "", formats[i].failed);
	}
	collect(passed, buf_span(&lines), buf_text(&passes));
	collect(failed, buf_span(&lines), buf_text(&failures));
	if (passed->len || failed->len)
		return;
	collect(passed, buf_span(&lines), whole_files.passed);
	collect(failed, buf_span(&lines), whole_files.failed);
}
