/* bench/report/page.c: report.html, which needs no other file and runs no script. */
#include "bench/report/plot.h"
#include "bench/report/report.h"
#include "bench/report/table.h"
#include "util/embed.h"

#define COLUMN_HEADING " scope=\"col\""

EMBED(page_style, "bench/report/page.css")

static void add_cell(struct buf *out, const char *tag, const char *attributes, const char *text)
{
	struct span aside = span_of(text), first = aside;

	span_next(&aside, '\n', &first);
	buf_printf(out, "<%s%s>", tag, attributes);
	/* A long name breaks best after its slash. */
	for (struct span part; streq(attributes, COLUMN_HEADING) && span_has(first, span_of("/")) &&
			       span_next(&first, '/', &part);) {
		html_escape(out, part);
		buf_puts(out, "/<wbr>");
	}
	html_escape(out, first);
	if (aside.len) {
		buf_puts(out, "<small>");
		html_escape(out, aside);
		buf_puts(out, "</small>");
	}
	buf_printf(out, "</%s>", tag);
}

static const char *shade_of(const struct tally *cell)
{
	if (!cell->reviews)
		return " class=\"absent\"";
	if (cell->false_blocks)
		return " class=\"blocked\"";
	if (cell->fixed == cell->bugs && !cell->incomplete)
		return " class=\"good\"";
	return cell->found || !cell->bugs ? " class=\"partial\"" : " class=\"missed\"";
}

/* `grid` is the summary if this is its table of cases, whose cells are shaded; else NULL. */
static void add_table(struct buf *out, const struct table *table, const struct summary *grid)
{
	buf_printf(out, "<h2>%s</h2>\n<div class=\"scroll\"><table%s>\n", table->title,
		   grid ? " class=\"grid\"" : "");
	for (size_t i = 0; i < table->cells.len; i++) {
		size_t line = i / table->columns, column = i % table->columns;
		const char *text = table->cells.items[i];

		buf_puts(out, column ? "" : "<tr>");
		if (!line || !column)
			add_cell(out, "th", line ? " scope=\"row\"" : COLUMN_HEADING, text);
		else
			add_cell(out, "td",
				 grid ? shade_of(&grid->rows.items[column - 1].cells[line - 1]) : "", text);
		buf_puts(out, column + 1 < table->columns ? "" : "</tr>\n");
	}
	buf_puts(out, "</table></div>\n");
}

static void add_introduction(struct buf *out, const struct summary *summary)
{
	struct usage usage = {0};
	size_t reviews = 0, cases = summary->cases.len;

	EACH(row, &summary->rows) {
		reviews += row->total.reviews;
		usage_add(&usage, &row->total.usage);
	}
	AUTO_FREE char *cost = table_dollars(usage.cost, usage.cost_estimated);

	buf_printf(out, "<h1>assay benchmark</h1>\n<p class=\"lead\">%zu review%s of %zu case%s%s%s. ",
		   reviews, plural(reviews), cases, plural(cases), isnan(usage.cost) ? "" : ", for ",
		   isnan(usage.cost) ? "" : cost);
	buf_puts(
		out,
		"No model judges: a bug is fixed when its hidden check and the project's suite pass with the "
		"review's patch. A false block is a blocking finding on a change that has no bug.</p>\n");
}

static void add_notes(struct buf *out, const struct summary *summary)
{
	AUTO_STRVEC notes = {0};

	table_notes(&notes, summary);
	buf_puts(out, "<ul class=\"notes\">\n");
	EACH(note, &notes)
		add_cell(out, "li", "", *note);
	buf_puts(out, "\n</ul>\n");
}

void bench_report_html(struct buf *out, const struct summary *summary)
{
	AUTO_TABLE cases = table_of_cases(summary);

	buf_printf(
		out,
		"<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>assay benchmark</title>\n<style>\n%s</style>\n</head>\n<body>\n",
		page_style().data);
	add_introduction(out, summary);
	buf_puts(out, "<h2>Cost against bugs fixed</h2>\n");
	plot_render(out, summary);
	for (size_t i = 0; i < TABLE_COUNT; i++) {
		AUTO_TABLE table = table_of_models(summary, i);

		add_table(out, &table, NULL);
		if (i == 0)
			add_notes(out, summary);
	}
	add_table(out, &cases, summary);
	buf_puts(out, "</body>\n</html>\n");
}
