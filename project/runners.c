#include "project/runners.h"

#include "project/language.h"
#include "project/test_places.h"
#include "util/path.h"
#include "util/text.h"

/* No name is longer, and skipping such lines keeps the patterns' backtracking bounded. */
#define LINE_LIMIT 1000

/* Bash expands this variable before it reads its command, and then reads the file that the result names. */
#define RUN_SCRIPT                                                                                           \
	"BASH_ENV=$(rm -rf " REPORTS_FOLDER " && mkdir " REPORTS_FOLDER " && cd " REPORTS_FOLDER             \
	" && printenv ASSAY_REPORTS >ask.sh && echo " REPORTS_FOLDER "/ask.sh)"

/* How summaries word their totals: "3 passed", "3 tests passed", "3 passing" or "pass 3". */
#define TOTAL(words) "(?|(\\d+) (?:tests? )?(?:" words ")\\b|^\\S+ (?:" words ") (\\d+)$)"
static const char *const totals[] = {
	[TEST_PASSED] = TOTAL("pass|passed|passing|xpassed"),
	[TEST_FAILED] = TOTAL("fail|failed|failing|errors?|cancelled"),
	[TEST_SKIPPED] = TOTAL("skipped|pending|ignored|todo|xfailed"),
};

/* A line in which an interpreter, a compiler or a shell says what went wrong. */
static const char cause[] =
	"^(?:E +| *)(?!ImportError: Failed to import test)(?:[\\w.]*(?:Error|Exception)(?: \\[\\w+\\])?: .*|"
	"Cannot find module .*)|^(?:error(?:\\[\\w+\\])?|panic): .*|^\\S+:\\d+:\\d+: (?!warning|note).*|"
	"^\\[ERROR\\] (?!COMPILATION).*|^.*(?:: No module named |: (?:command )?not found$).*";

void runners_ask(struct strvec *env, struct strvec *globs, struct fileset *files, const char *command)
{
	AUTO_BUF script = {0};

	buf_puts(&script, "unset BASH_ENV ASSAY_REPORTS\n");
	for (const struct language *const *each = languages; *each; each++) {
		if ((*each)->ask_for_reports)
			(*each)->ask_for_reports(&script, files, command);
		for (size_t i = 0; i < LANGUAGE_ROWS; i++)
			strvec_push_all(globs, (*each)->runners[i].reports);
	}
	strvec_pushf(env, "ASSAY_REPORTS=%s", buf_text(&script));
	strvec_push(env, RUN_SCRIPT);
}

static void plain_lines(struct buf *out, struct span output)
{
	AUTO_BUF plain = {0};

	text_strip_escapes(&plain, output);
	for (struct span rest = buf_span(&plain), line; span_next_line(&rest, &line);) {
		buf_add(out, span_trim_end(line.len > LINE_LIMIT ? span_of("") : line));
		buf_putc(out, '\n');
	}
}

/* Appends the matches of a runner's pattern, which may be NULL, at the starts of lines. */
static void find_lines(struct strvec *out, struct span lines, const char *pattern)
{
	AUTO_FREE char *anchored = pattern ? xformat("^(?:%s)", pattern) : NULL;

	if (anchored)
		regex_all(out, lines, anchored);
}

static void read_names(struct test_report *out, const struct test_runner *runner, struct span lines)
{
	const char *patterns[] = {[TEST_PASSED] = runner->passed,
				  [TEST_FAILED] = runner->failed,
				  [TEST_SKIPPED] = runner->skipped};

	for (enum test_outcome outcome = TEST_PASSED; outcome < COUNT(patterns); outcome++) {
		AUTO_STRVEC names = {0};

		find_lines(&names, lines, patterns[outcome]);
		EACH(name, &names)
			test_report_add(out, *name, NULL, outcome);
	}
}

static size_t add_up(struct span summaries, const char *pattern)
{
	AUTO_STRVEC numbers = {0};
	size_t total = 0;

	regex_all(&numbers, summaries, pattern);
	EACH(number, &numbers)
		total += MIN(strtoul(*number, NULL, 10), TEST_COUNT_LIMIT);
	return total;
}

/* A runner that was told to be quiet names few of its tests, but still counts them all. */
static void read_totals(struct test_report *out, const struct test_runner *runner,
			const struct strvec *summaries)
{
	AUTO_BUF text = {0};

	strvec_join(&text, summaries, "\n");
	if (!runner->counts.ran) {
		for (enum test_outcome outcome = TEST_PASSED; outcome < COUNT(totals); outcome++)
			test_report_fill(out, outcome, add_up(buf_span(&text), totals[outcome]));
		return;
	}
	size_t ran = add_up(buf_span(&text), runner->counts.ran);
	size_t failed = add_up(buf_span(&text), runner->counts.failed);
	size_t skipped = add_up(buf_span(&text), runner->counts.skipped);

	test_report_fill(out, TEST_PASSED, ran - MIN(ran, failed + skipped));
	test_report_fill(out, TEST_FAILED, failed);
	test_report_fill(out, TEST_SKIPPED, skipped);
}

/* Returns how many reports there were. One that is cut short or malformed counts for nothing. */
static size_t read_reports(struct test_report *out, const struct test_runner *runner,
			   const struct runner_traces *traces)
{
	size_t count = 0;

	if (!traces->reports)
		return 0;
	EACH(file, traces->reports) {
		AUTO_TEST_REPORT one = {0};
		const char *path = file->path + (file->path[0] == '/');

		if (path_matches_any(path, runner->reports) &&
		    runner->read_report(&one, buf_span(&file->after.bytes))) {
			test_report_move(out, &one);
			count++;
		}
	}
	return count;
}

/* The first summary that counts anything, as Cargo prints one for every target. */
static const char *telling_summary(const struct strvec *summaries)
{
	EACH(summary, summaries)
		if (regex_test(span_of(*summary), "(?<![\\d.])[1-9]\\d* (?:tests? )?[a-z]{4}"))
			return *summary;
	return summaries->len ? summaries->items[0] : NULL;
}

static void read_runner(struct test_report *out, const struct test_runner *runner,
			const struct runner_traces *traces, struct span lines, struct fileset *files)
{
	AUTO_STRVEC summaries = {0};
	AUTO_STRVEC refusals = {0};
	size_t reports = read_reports(out, runner, traces);

	find_lines(&summaries, lines, runner->summary);
	find_lines(&refusals, lines, runner->ran_nothing);
	/* A command may call a runner twice, and the second report may replace the first. */
	if (!reports || reports < summaries.len) {
		test_report_release(out);
		if (runner->read_output)
			runner->read_output(out, lines, files);
		read_names(out, runner, lines);
		read_totals(out, runner, &summaries);
	}
	out->counted |= reports || summaries.len || refusals.len;
	if (!out->tests.len && refusals.len)
		replace(&out->decisive_line, xstrdup(refusals.items[0]));
	else if (summaries.len)
		replace(&out->decisive_line, xstrdup(telling_summary(&summaries)));
}

/*
 * The first runner that names a test speaks for its language, since it may repeat the output of the others.
 */
static void read_language(struct test_report *out, const struct language *language,
			  const struct runner_traces *traces, struct span lines, struct fileset *files)
{
	size_t before = out->tests.len;

	for (size_t i = 0; i < LANGUAGE_ROWS && language->runners[i].name && out->tests.len == before; i++) {
		AUTO_TEST_REPORT own = {0};

		if (language->runners[i].last_resort && before)
			continue;
		read_runner(&own, &language->runners[i], traces, lines, files);
		test_places_resolve(&own, language, traces, files);
		if (own.decisive_line && (!out->decisive_line || (own.tests.len && !before)))
			replace(&out->decisive_line, TAKE(own.decisive_line));
		test_report_move(out, &own);
	}
}

/* What a runner said of its whole run gives way to the cause of a failure. */
static void choose_decisive_line(struct test_report *report, struct span lines, bool green)
{
	bool failed = !green || test_report_count(report, TEST_FAILED);
	AUTO_FREE char *line = failed ? regex_first(lines, cause) : NULL;

	if (!failed && (!report->counted || test_report_count(report, TEST_PASSED))) {
		replace(&report->decisive_line, NULL);
		return;
	}
	if (!line)
		line = TAKE(report->decisive_line);
	if (!line && !green)
		line = regex_first(span_trim(lines), "^.+\\z");
	/* Some summaries take several lines. */
	AUTO_BUF joined = {0};

	text_one_line(&joined, span_trim(span_of(line)));
	replace(&report->decisive_line, line ? buf_take(&joined) : NULL);
}

/* The runner that the command ends with, if its output is not sent elsewhere and it always reports. */
static const struct test_runner *runner_called(const char *command)
{
	for (const struct language *const *each = languages; *each; each++)
		for (size_t i = 0; i < LANGUAGE_ROWS; i++) {
			const struct test_runner *runner = &(*each)->runners[i];
			AUTO_FREE char *call =
				runner->call
					? xformat("\\A(?:[^;|>\\n]*&& *)?(?:\\w+=\\S* +)*%s(?: [^;|>&\\n]*)?\\z",
						  runner->call)
					: NULL;

			if (call && regex_test(span_of(command), call))
				return runner;
		}
	return NULL;
}

/* Code under test may end the whole process with status 0, and then no test has passed. */
static void notice_early_exit(struct test_report *report, const struct runner_traces *traces)
{
	const struct test_runner *runner =
		traces->green && !report->counted ? runner_called(traces->command) : NULL;

	if (!runner)
		return;
	report->counted = report->exited_early = true;
	replace(&report->decisive_line, xformat("%s exited before it reported any result", runner->name));
}

void runners_read(struct test_report *out, const struct runner_traces *traces, struct fileset *files)
{
	AUTO_BUF lines = {0};

	plain_lines(&lines, traces->output);
	for (const struct language *const *each = languages; *each; each++)
		read_language(out, *each, traces, buf_span(&lines), files);
	notice_early_exit(out, traces);
	choose_decisive_line(out, buf_span(&lines), traces->green);
	test_report_sort(out);
}
