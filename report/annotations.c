/* report/annotations.c: the report as annotations, which GitHub Actions takes from a step's output. */
#include "report/markup.h"
#include "report/report.h"
#include "report/words.h"

#define VALUE_LIMIT 4000
#define IN_MESSAGE "%\n"
#define IN_PROPERTY "%\n:,"

static void add_escaped(struct buf *out, const char *text, const char *reserved)
{
	AUTO_BUF plain = {0};

	markup_plain(&plain, span_of(text), VALUE_LIMIT);
	for (const char *at = buf_text(&plain); *at; at++)
		buf_printf(out, strchr(reserved, *at) ? "%%%02X" : "%c", *at);
}

/* `place` is the finding whose line it belongs on, if any. */
static void annotate(struct buf *out, const char *level, const struct finding *place, const char *title,
		     const char *message)
{
	buf_printf(out, "::%s ", level);
	if (place) {
		buf_puts(out, "file=");
		add_escaped(out, place->path, IN_PROPERTY);
		buf_printf(out, ",line=%d,", MAX(place->line, 1));
	}
	buf_puts(out, "title=");
	add_escaped(out, title, IN_PROPERTY);
	buf_puts(out, "::");
	add_escaped(out, message, IN_MESSAGE);
	buf_putc(out, '\n');
}

static const char *level_of(const struct record *record, const struct finding *finding)
{
	if (finding_verdict(finding) != VERDICT_CONFIRMED)
		return "notice";
	return record_blocks_on(record, finding) ? "error" : "warning";
}

/* GitHub shows ten annotations of each level, so what matters most comes first. */
void report_annotations(struct buf *out, const struct record *record, const struct style *style)
{
	AUTO_BUF outcome = {0};

	words_verdict(&outcome, record, words_quote);
	if (!record->complete)
		annotate(out, "warning", NULL, buf_text(&outcome), record->reason);
	EACH(finding, &record->findings) {
		AUTO_FREE char *title = xformat("%s: %s", report_label(finding), finding->title);
		AUTO_BUF message = {0};

		report_describe(&message, finding);
		if (report_shows(finding, style->show_dropped))
			annotate(out, level_of(record, finding), finding, title, buf_text(&message));
	}
	EACH(added, &record->added_dismissals) {
		AUTO_BUF message = {0};

		words_added_dismissal(&message, added, words_quote);
		annotate(out, "warning", NULL, "assay", buf_text(&message));
	}
	EACH(notice, &record->notices)
		annotate(out, "notice", NULL, "assay", *notice);
	buf_printf(out, "assay: %s ", buf_text(&outcome));
	words_spending(out, record);
	if (span_of(record->summary).len) {
		buf_puts(out, ". " SUMMARY_LABEL);
		words_quote(out, span_of(record->summary), VALUE_LIMIT);
	}
	buf_putc(out, '\n');
}
