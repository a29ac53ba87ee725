#include "project/languages/node_tests.h"

#include "util/embed.h"
#include "util/json.h"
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
