/* cli/bench_list.c: `assay bench list`. */
#include "cli/bench.h"
#include "cli/console.h"
#include "report/wrap.h"
#include "util/json.h"
#include "util/text.h"

#define NAME_LIMIT 40
#define KIND_WIDTH 8

static void list_as_json(struct buf *out, const struct cases *cases)
{
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", CASE_FORMAT);
	cJSON *list = json_add_array(json, "cases");

	EACH(bench_case, cases) {
		cJSON *entry = json_add_object(list, NULL);

		json_add_text(entry, "name", bench_case->name);
		json_add_text(entry, "message", bench_case->message);
		if (bench_case->url) {
			json_add_text(entry, "url", bench_case->url);
			json_add_text(entry, "head", bench_case->head);
		}
		cJSON *bugs = json_add_array(entry, "bugs");

		EACH(bug, &bench_case->bugs)
			json_add_text(bugs, NULL, bug->name);
	}
	json_print_pretty(out, json);
}

static struct span subject_of(const struct bench_case *bench_case)
{
	const char *origin = bench_case->url ? bench_case->url : bench_case->head;
	struct span rest = span_of(origin ? origin : bench_case->message), subject = rest;

	span_next_line(&rest, &subject);
	return subject;
}

/* A name is never cut, since --case needs it: one that is too long for its column goes above. */
static void list_case(struct buf *out, const struct bench_case *bench_case, size_t name_width)
{
	size_t count = bench_case->bugs.len, room = TERMINAL_WIDTH - name_width - KIND_WIDTH - 3;
	AUTO_FREE char *kind = count ? xformat("%zu bug%s", count, plural(count)) : xstrdup("control");
	AUTO_BUF name = {0};
	AUTO_BUF subject = {0};

	text_one_line(&name, span_of(bench_case->name));
	text_one_line(&subject, subject_of(bench_case));
	if (wrap_width(buf_span(&name)) > name_width) {
		wrap_text(out, bench_case->name, TERMINAL_WIDTH, "");
		buf_release(&name);
	}
	bool cut = wrap_width(buf_span(&subject)) > room;

	buf_printf(out, "%s%*s  %-*s %.*s%s\n", buf_text(&name),
		   (int)(name_width - wrap_width(buf_span(&name))), "", KIND_WIDTH, kind,
		   SPAN_ARGS(wrap_head(buf_span(&subject), room - cut)), cut ? "…" : "");
}

static void list_as_text(struct buf *out, const struct cases *cases)
{
	size_t bugs = 0, controls = 0, name_width = 0;

	EACH(bench_case, cases)
		name_width = MAX(name_width, wrap_width(span_of(bench_case->name)));
	EACH(bench_case, cases) {
		list_case(out, bench_case, MIN(name_width, NAME_LIMIT));
		bugs += bench_case->bugs.len;
		controls += !bench_case->bugs.len;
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
	.description = "Prints each case's name, its number of bugs and its subject or repository. A\n"
		       "control has no bug: a review that blocks it is wrong. Nothing is cloned.",
	.options = (const struct option[]){BENCH_CASE_OPTIONS,
					   {"format", "text|json", "what to print", "text"},
					   {0}},
	.run = run,
};
