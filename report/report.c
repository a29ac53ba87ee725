#include "report/report.h"

#include "cli/console.h"
#include "report/markup.h"

#include <unistd.h>

#define OUTPUT_LINES 8

static const struct {
	const char *name;
	output_function *render;
} formats[] = {
	{"text", output_text},	 {"json", output_json},		 {"markdown", output_markdown},
	{"sarif", output_sarif}, {"github", output_annotations},
};

output_function *output_named(const char *format)
{
	for (size_t i = 0; i < COUNT(formats); i++)
		if (streq(formats[i].name, format))
			return formats[i].render;
	return output_text;
}

void output_json(struct buf *out, const struct record *record, const struct style *style)
{
	AUTO_JSON *json = record_to_json(record);

	(void)style;
	markup_json(out, json);
}

void output_print(const struct record *record, const struct settings *settings)
{
	struct style style = {
		.colour = console_has_colour(STDOUT_FILENO),
		.show_dropped = settings->show_dropped,
		.notices_seen = !record->reused && console_is_one_stream(),
	};
	AUTO_BUF report = {0};

	output_named(settings->format)(&report, record, &style);
	console_write(buf_span(&report));
}

bool output_shows(const struct finding *finding, bool show_dropped)
{
	return show_dropped || (finding->verdict != VERDICT_DROPPED && finding->verdict != VERDICT_DISMISSED);
}

bool output_shows_run(const struct evidence *runs, const struct command_run *run)
{
	const struct command_run *next = run + 1;

	return next == runs->items + runs->len || !streq(next->gate, run->gate) ||
	       !streq(next->tree, run->tree);
}

const char *output_label(const struct finding *finding)
{
	return finding->verdict == VERDICT_CONFIRMED ? severity_names[finding->severity]
						     : verdict_names[finding->verdict];
}

void output_describe(struct buf *out, const struct finding *finding)
{
	const struct command_run *failure = evidence_find(&finding->runs, "fails", NULL);

	if (!failure && finding->runs.len)
		failure = &finding->runs.items[finding->runs.len - 1];
	buf_puts(out, finding->explanation);
	if (span_of(finding->expected_because).len)
		buf_printf(out, "\nExpected because: %s", finding->expected_because);
	if (finding->reason)
		buf_printf(out, "\nNote: %s", finding->reason);
	buf_printf(out, "\n\n$ %s", finding->test_command);
	if (failure && failure->status)
		buf_printf(out, "\n%.*s",
			   SPAN_ARGS(command_run_excerpt(failure, finding->failure_text, OUTPUT_LINES)));
}
