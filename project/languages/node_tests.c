#include "project/languages/node_tests.h"

#include "util/embed.h"
#include "util/json.h"
#include "util/regex.h"
#include "util/text.h"

#define REPORTER REPORTS_FOLDER "/reporter.cjs"

EMBED(reporter_source, "project/languages/node_reporter.cjs")

/* None of these runners takes its reporter from a variable, but Node takes a file to load first. */
void node_ask(struct buf *script, struct fileset *files, const char *command)
{
	(void)files;
	(void)command;
	buf_puts(script, "printf %s ");
	text_shell_word(script, reporter_source().data);
	buf_puts(script, " >" REPORTER " &&\nexport NODE_OPTIONS=\"--require " REPORTER
			 "${NODE_OPTIONS:+ $NODE_OPTIONS}\"\n");
}

static enum test_outcome outcome_of(const cJSON *test)
{
	const char *status = json_text(test, "status");

	return streq(status, "passed") ? TEST_PASSED : streq(status, "failed") ? TEST_FAILED : TEST_SKIPPED;
}

/* The id is "file > group > title". A file that is a test as a whole has its path for a title. */
static void add_test(struct test_report *out, const char *file, const cJSON *test)
{
	const char *title = json_text(test, "title");
	AUTO_STRVEC parts = {0};
	AUTO_BUF id = {0};

	if (file)
		strvec_push(&parts, file);
	json_get_strings(&parts, test, "ancestorTitles");
	if (title && !streq(title, file))
		strvec_push(&parts, title);
	strvec_join(&id, &parts, " > ");
	test_report_add(out, buf_text(&id), file, outcome_of(test));
}

bool node_read_report(struct test_report *out, struct span text)
{
	AUTO_JSON *json = NULL;
	const cJSON *file, *test;

	if (json_parse(&json, text, &(struct error){0}) < 0 || !cJSON_IsArray(json_get(json, "testResults")))
		return false;
	cJSON_ArrayForEach(file, json_get(json, "testResults")) {
		const char *path = json_text(file, "name");
		bool explained = false;

		cJSON_ArrayForEach(test, json_get(file, "assertionResults")) {
			add_test(out, path, test);
			explained |= outcome_of(test) == TEST_FAILED;
		}
		/* The file failed on import, or in a hook. */
		if (path && outcome_of(file) == TEST_FAILED && !explained)
			test_report_add(out, path, path, TEST_FAILED);
	}
	return true;
}

/* How bun starts the line of a test, without colours and with them. */
static const struct {
	const char *plain, *coloured;
	enum test_outcome outcome;
} bun_marks[] = {
	{"(pass) ", "✓ ", TEST_PASSED},
	{"(fail) ", "✗ ", TEST_FAILED},
	{"(skip) ", "» ", TEST_SKIPPED},
	{"(todo) ", "✎ ", TEST_SKIPPED},
};

static void read_bun_line(struct test_report *out, const char *file, struct span line)
{
	if (span_starts(line, "# Unhandled error"))
		test_report_add(out, file, file, TEST_FAILED);
	for (size_t i = 0; i < COUNT(bun_marks); i++) {
		if (!span_eat(&line, bun_marks[i].plain) && !span_eat(&line, bun_marks[i].coloured))
			continue;
		const char *time = span_ends(line, "s]") ? memrchr(line.data, '[', line.len) : NULL;
		struct span title = span_trim(span_head(line, time ? (size_t)(time - line.data) : line.len));
		AUTO_FREE char *id = xformat("%s > %.*s", file, SPAN_ARGS(title));

		test_report_add(out, id, file, bun_marks[i].outcome);
		return;
	}
}

/* The tests follow the name of their file. A long run ends by listing some of them again. */
void bun_read_output(struct test_report *out, struct span lines, struct fileset *files)
{
	(void)files;
	if (!regex_test(lines, "^bun test v\\d"))
		return;
	AUTO_REGEX *heading = regex_of("\\A(?:::group::)?(\\S.*\\.[cm]?[jt]sx?):\\z");
	AUTO_REGEX *ending = regex_of("\\A *\\d+ (?:tests? \\w+:|pass)\\z");
	AUTO_FREE char *file = NULL;

	for (struct span line, path; span_next_line(&lines, &line);)
		if (regex_next(heading, line, &(size_t){0}, &path) > 0)
			replace(&file, span_dup(path));
		else if (regex_matches(ending, line))
			replace(&file, NULL);
		else if (file)
			read_bun_line(out, file, line);
}
