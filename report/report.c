#include "report/report.h"

#include "report/markup.h"

#define OUTPUT_LINES 8

static const struct {
	const char *name;
	report_function *render;
} formats[] = {
	{"text", report_text},	 {"json", report_json},		 {"markdown", report_markdown},
	{"sarif", report_sarif}, {"github", report_annotations},
};

report_function *report_named(const char *format)
{
	for (size_t i = 0; i < COUNT(formats); i++)
		if (streq(formats[i].name, format))
			return formats[i].render;
	return report_text;
}

void report_json(struct buf *out, const struct record *record, const struct style *style)
{
	AUTO_JSON *json = record_to_json(record);

	(void)style;
	markup_json(out, json);
}

bool report_shows(const struct finding *finding, bool show_dropped)
{
	return show_dropped ||
	       (finding_verdict(finding) != VERDICT_DROPPED && finding_verdict(finding) != VERDICT_DISMISSED);
}

bool report_shows_run(const struct evidence *runs, const struct command_run *run)
{
	const struct command_run *next = run + 1;

	return next == runs->items + runs->len || !streq(next->gate, run->gate) ||
	       !streq(next->tree, run->tree);
}

const char *report_label(const struct finding *finding)
{
	return finding_verdict(finding) == VERDICT_CONFIRMED ? severity_names[finding->severity]
							     : verdict_names[finding_verdict(finding)];
}

void report_describe(struct buf *out, const struct finding *finding)
{
	const struct command_run *failure = evidence_find(&finding->judgement.runs, "fails", NULL);

	if (!failure && finding->judgement.runs.len)
		failure = &finding->judgement.runs.items[finding->judgement.runs.len - 1];
	buf_puts(out, finding->explanation);
	if (span_of(finding->expected_because).len)
		buf_printf(out, "\nExpected because: %s", finding->expected_because);
	if (finding_reason(finding))
		buf_printf(out, "\nNote: %s", finding_reason(finding));
	buf_printf(out, "\n\n$ %s", finding->test_command);
	if (failure && failure->status)
		buf_printf(out, "\n%.*s",
			   SPAN_ARGS(command_run_excerpt(failure, finding->failure_text, OUTPUT_LINES)));
}
