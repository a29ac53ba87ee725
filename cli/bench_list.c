/* cli/bench_list.c: `assay bench list`. */
#include "cli/bench.h"
#include "cli/console.h"
#include "util/json.h"
#include "util/text.h"

#define NAME_COLUMN 34

static void list_as_json(struct buf *out, const struct cases *cases)
{
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", CASE_FORMAT);
	cJSON *list = json_add_array(json, "cases");

	EACH(bench_case, cases) {
		cJSON *entry = json_add_object(list, NULL);

		json_add_text(entry, "name", bench_case->name);
		json_add_text(entry, "message", bench_case->message);
		cJSON *bugs = json_add_array(entry, "bugs");

		EACH(bug, &bench_case->bugs)
			json_add_text(bugs, NULL, bug->name);
	}
	json_print_pretty(out, json);
}

static void list_as_text(struct buf *out, const struct cases *cases)
{
	size_t bugs = 0, controls = 0;

	EACH(bench_case, cases) {
		size_t count = bench_case->bugs.len;
		struct span rest = span_of(bench_case->repo ? bench_case->head : bench_case->message),
			    subject = rest;
		AUTO_FREE char *kind =
			count ? xformat("%zu bug%s", count, plural(count)) : xstrdup("control");

		span_next_line(&rest, &subject);
		AUTO_FREE char *line =
			xformat("%-*s %-8s %.*s", NAME_COLUMN, bench_case->name, kind, SPAN_ARGS(subject));

		text_one_line(out, span_of(line));
		buf_putc(out, '\n');
		bugs += count;
		controls += !count;
	}
	buf_printf(out, "\n%zu case%s: %zu bug%s and %zu control%s\n", cases->len, plural(cases->len), bugs,
		   plural(bugs), controls, plural(controls));
}

static int run(const struct invocation *invocation)
{
	const char *format = invocation_option(invocation, "format");
	AUTO_CASES cases = {0};
	AUTO_BUF text = {0};
	struct error err;

	if (!streq(format, "text") && !streq(format, "json"))
		return usage_error("--format takes text|json, not '%s'", format);
	if (bench_cases(&cases, invocation, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	(streq(format, "json") ? list_as_json : list_as_text)(&text, &cases);
	console_write(buf_span(&text));
	return EXIT_CLEAN;
}

const struct command bench_list_command = {
	.name = "bench list",
	.summary = "list the benchmark's cases",
	.description = "Prints each case's name, its number of bugs and its subject. A control has no\n"
		       "bug: a review that blocks it is wrong.",
	.options = (const struct option[]){BENCH_CASE_OPTIONS,
					   {"format", "text|json", "what to print", "text"},
					   {0}},
	.run = run,
};
