/* agent/change/stacks/results.c: reads the names of tests from the output of any runner that we know. */
#include "agent/change/stack.h"
#include "util/regex.h"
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
	{"PASS:? +(\\S+)", "FAIL:? +(\\S+)"},		  /* Automake; jest's files */
	{SUREFIRE_ID "$", SUREFIRE_ID " +<<< (?:FAILURE|ERROR)"},
};

static void collect(struct strvec *out, struct span output, bool passed)
{
	AUTO_BUF pattern = {0};
	struct span name;

	for (size_t i = 0; i < COUNT(formats); i++)
		buf_printf(&pattern, "%s%s",
			   i ? "|" : "^(?:", passed ? formats[i].passed : formats[i].failed);
	buf_putc(&pattern, ')');
	AUTO_REGEX *regex = regex_of(buf_text(&pattern));

	for (size_t at = 0; regex_next(regex, output, &at, &name) > 0;)
		strvec_adopt(out, span_dup(name));
	strvec_sort(out);
}

void stack_test_results(struct strvec *passed, struct strvec *failed, struct span output)
{
	AUTO_BUF plain = {0};
	AUTO_BUF lines = {0};

	text_strip_escapes(&plain, output);
	for (struct span rest = buf_span(&plain), line; span_next_line(&rest, &line);) {
		buf_add(&lines, span_trim_end(line.len > LINE_LIMIT ? span_of("") : line));
		buf_putc(&lines, '\n');
	}
	if (passed)
		collect(passed, buf_span(&lines), true);
	if (failed)
		collect(failed, buf_span(&lines), false);
}
