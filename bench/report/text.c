/* bench/report/text.c: the reports for a terminal and for Markdown. */
#include "bench/report/report.h"
#include "bench/report/table.h"
#include "report/wrap.h"

void bench_report_text(struct buf *out, const struct summary *summary)
{
	AUTO_STRVEC notes = {0};

	for (size_t i = 0; i < TABLE_COUNT; i++) {
		AUTO_TABLE table = table_of_models(summary, i);

		buf_printf(out, "%s\n", table.title);
		table_print(out, &table);
		buf_putc(out, '\n');
	}
	table_notes(&notes, summary);
	EACH(note, &notes)
		wrap_text(out, *note, TERMINAL_WIDTH, "  ");
}

/* An entity keeps "@", "#" and ":" from becoming a mention or a link, which a backslash does not. */
static void add_markdown(struct buf *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '\n')
			buf_puts(out, ", ");
		else if (strchr("<>&@#|", *text) || starts_with(text, "://"))
			buf_printf(out, "&#%d;%s", *text, strchr("@#:", *text) ? "&#8203;" : "");
		else
			buf_printf(out, "%s%c", strchr("\\`*_[]~$!", *text) ? "\\" : "", *text);
	}
}

static void add_table(struct buf *out, const struct table *table)
{
	buf_printf(out, "## %s\n\n", table->title);
	for (size_t i = 0; i < table->cells.len; i++) {
		buf_puts(out, "| ");
		add_markdown(out, table->cells.items[i]);
		buf_puts(out, (i + 1) % table->columns ? " " : " |\n");
		for (size_t column = 0; i + 1 == table->columns && column <= i; column++)
			buf_printf(out, "%s%s", column ? "--:|" : "|:--|", column == i ? "\n" : "");
	}
	buf_putc(out, '\n');
}

void bench_report_markdown(struct buf *out, const struct summary *summary)
{
	AUTO_TABLE cases = table_of_cases(summary);
	AUTO_STRVEC notes = {0};

	buf_puts(out, "# assay benchmark\n\n");
	for (size_t i = 0; i < TABLE_COUNT; i++) {
		AUTO_TABLE table = table_of_models(summary, i);

		add_table(out, &table);
	}
	table_notes(&notes, summary);
	EACH(note, &notes) {
		buf_puts(out, "- ");
		add_markdown(out, *note);
		buf_putc(out, '\n');
	}
	buf_putc(out, '\n');
	add_table(out, &cases);
	buf_set_len(out, out->len - 1);
}
