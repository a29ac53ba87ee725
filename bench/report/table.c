#include "bench/report/table.h"

#include "report/wrap.h"
#include "util/text.h"

#define GAP 2

void table_release(struct table *table)
{
	strvec_release(&table->cells);
}

/* Enough for about three digits that are not zero. */
static int decimals_for(double dollars)
{
	if (dollars >= 1 || dollars == 0)
		return 2;
	if (dollars >= 0.1)
		return 3;
	return dollars >= 0.001 ? 4 : 6;
}

char *table_dollars(double dollars, bool estimated)
{
	if (isnan(dollars))
		return xstrdup("unknown");
	return xformat("%s$%.*f", estimated ? "~" : "", decimals_for(dollars), dollars);
}

static void add_name(struct table *table, const char *name, const char *mark)
{
	AUTO_BUF line = {0};

	text_one_line(&line, span_of(name));
	strvec_pushf(&table->cells, "%s%s", buf_text(&line), mark);
}

static void add_rate(struct strvec *cells, size_t hits, size_t trials)
{
	struct rate rate = rate_of(hits, trials);

	if (trials)
		strvec_pushf(cells, "%zu/%zu\n%.0f%% (%.0f–%.0f)", hits, trials, 100 * rate.value,
			     100 * rate.low, 100 * rate.high);
	else
		strvec_push(cells, "–");
}

static void add_number(struct strvec *cells, const char *format, double number)
{
	strvec_adopt(cells, isnan(number) ? xstrdup("–") : xformat(format, number));
}

static void add_scores(struct strvec *cells, const struct row *row)
{
	const struct tally *total = &row->total;
	bool estimated = total->usage.cost_estimated;

	add_rate(cells, total->found, total->bugs);
	add_rate(cells, total->fixed, total->bugs);
	add_rate(cells, total->false_blocks, total->controls);
	strvec_pushf(cells, "%zu/%zu", total->incomplete, total->reviews);
	strvec_adopt(cells, total->reviews ? table_dollars(row->cost_per_review, estimated) : xstrdup("–"));
	strvec_adopt(cells, total->found ? table_dollars(row->cost_per_bug, estimated) : xstrdup("–"));
}

static void add_usage(struct strvec *cells, const struct row *row)
{
	const struct usage *usage = &row->total.usage;

	strvec_adopt(cells, table_dollars(usage->cost, usage->cost_estimated));
	strvec_pushf(cells, "%ld", usage->input_tokens);
	strvec_pushf(cells, "%ld", usage->output_tokens);
	add_number(cells, "%.0f%%", 100 * row->cache_hit_rate);
	add_number(cells, "%g", row->median_requests);
	add_number(cells, "%.1f s", row->median_seconds);
}

static void add_gates(struct strvec *cells, const struct row *row)
{
	for (int gate = GATE_SHAPE; gate < GATE_COUNT; gate++)
		add_number(cells, "%.0f", row->first->diff_only ? NAN : (double)row->stopped[gate]);
}

struct table table_of_models(const struct summary *summary, size_t index)
{
	static const struct {
		const char *title, *headings[8];
		void (*fill)(struct strvec *cells, const struct row *row);
	} layouts[TABLE_COUNT] = {
		{"Scores",
		 {"Model", "Found", "Fixed", "False blocks", "Incomplete", "Per review", "Per bug"},
		 add_scores},
		{"Usage",
		 {"Model", "Cost", "Tokens in", "Tokens out", "Cache hits", "Median requests", "Median time"},
		 add_usage},
		{"Findings stopped, by gate", {"Model"}, add_gates},
	};
	struct table table = {.title = layouts[index].title};

	strvec_push_all(&table.cells, layouts[index].headings);
	if (layouts[index].fill == add_gates)
		for (int gate = GATE_SHAPE; gate < GATE_COUNT; gate++)
			strvec_push(&table.cells, gate_names[gate]);
	table.columns = table.cells.len;
	EACH(row, &summary->rows) {
		add_name(&table, row->label, index == 0 && row->best_value ? " ★" : "");
		layouts[index].fill(&table.cells, row);
	}
	return table;
}

static char *describe_cell(const struct tally *cell)
{
	struct buf text = {0};

	if (!cell->reviews)
		buf_puts(&text, "not run");
	else if (cell->bugs)
		buf_printf(&text, "%zu/%zu fixed", cell->fixed, cell->bugs);
	else if (cell->false_blocks)
		buf_printf(&text, "%zu/%zu blocked", cell->false_blocks, cell->controls);
	else if (cell->incomplete < cell->reviews)
		buf_puts(&text, "not blocked");
	if (cell->found > cell->fixed)
		buf_printf(&text, "\n%zu found", cell->found);
	if (cell->incomplete && text.len)
		buf_puts(&text, cell->found > cell->fixed ? ", " : "\n");
	if (cell->incomplete)
		buf_printf(&text, "%zu incomplete", cell->incomplete);
	return buf_take(&text);
}

struct table table_of_cases(const struct summary *summary)
{
	struct table table = {.title = "Cases", .columns = summary->rows.len + 1};

	strvec_push(&table.cells, "Case");
	EACH(row, &summary->rows)
		add_name(&table, row->label, "");
	for (size_t i = 0; i < summary->cases.len; i++) {
		add_name(&table, summary->cases.items[i], "");
		EACH(row, &summary->rows)
			strvec_adopt(&table.cells, describe_cell(&row->cells[i]));
	}
	return table;
}

void table_notes(struct strvec *out, const struct summary *summary)
{
	bool best = false, estimated = false, unknown = false;
	AUTO_BUF value = {0};

	EACH(row, &summary->rows) {
		best |= row->best_value;
		estimated |= row->total.usage.cost_estimated;
		unknown |= isnan(row->total.usage.cost) != 0;
	}
	text_one_line(&value, span_of(summary->value_reason));
	strvec_pushf(out, "%s%s", best ? "★ " : "", buf_text(&value));
	strvec_push(out, "Ranges are 95% Wilson intervals. Cost per bug is per bug found.");
	if (estimated)
		strvec_push(out, "~ Estimated from tokens and prices; the server sent no bill.");
	if (unknown)
		strvec_push(
			out,
			"A cost is unknown when the server sends no bill and the model has no list price.");
	EACH(note, &summary->notes) {
		struct buf line = {0};

		text_one_line(&line, span_of(*note));
		strvec_adopt(out, buf_take(&line));
	}
}

/* The first or the second line of a cell. */
static struct span line_of(const char *cell, size_t index)
{
	struct span rest = span_of(cell), first = rest;

	span_next(&rest, '\n', &first);
	return index ? rest : first;
}

/* Some of a table's columns of figures, as they are printed. */
struct strip {
	const size_t *widths; /* of all the table's columns */
	size_t first, end;
	bool names_above; /* each name has lines of its own, above its figures */
};

static void print_line(struct buf *out, char *const *cells, const struct strip *strip, size_t index)
{
	AUTO_BUF line = {0};

	if (!strip->names_above) {
		struct span name = line_of(cells[0], index);

		buf_printf(&line, "%.*s%*s", SPAN_ARGS(name), (int)(strip->widths[0] - wrap_width(name)), "");
	}
	for (size_t column = strip->first; column < strip->end; column++) {
		struct span text = line_of(cells[column], index);

		buf_printf(&line, "%*s%.*s", (int)(GAP + strip->widths[column] - wrap_width(text)), "",
			   SPAN_ARGS(text));
	}
	if (span_trim(buf_span(&line)).len)
		buf_printf(out, "%.*s\n", SPAN_ARGS(span_trim_end(buf_span(&line))));
}

static void print_strip(struct buf *out, const struct table *table, const struct strip *strip)
{
	for (size_t i = 0; i < table->cells.len; i += table->columns) {
		if (i && strip->names_above)
			wrap_text(out, table->cells.items[i], TERMINAL_WIDTH, "");
		for (size_t index = 0; index < 2; index++)
			print_line(out, table->cells.items + i, strip, index);
	}
}

/* The end of the columns, from `first` on, that fit in `room`. */
static size_t fitting_end(const struct table *table, const size_t *widths, size_t first, size_t room)
{
	size_t end = first;

	for (; end < table->columns && GAP + widths[end] <= room; end++)
		room -= GAP + widths[end];
	return end;
}

void table_print(struct buf *out, const struct table *table)
{
	AUTO_FREE size_t *widths = xalloc(table->columns, sizeof(*widths));
	struct strip strip = {.widths = widths, .end = 1};

	for (size_t i = 0; i < 2 * table->cells.len; i++) {
		size_t *width = &widths[i / 2 % table->columns];

		*width = MAX(*width, wrap_width(line_of(table->cells.items[i / 2], i % 2)));
	}
	strip.names_above = fitting_end(table, widths, 0, TERMINAL_WIDTH + GAP) < table->columns;
	while (strip.end < table->columns) {
		strip.first = strip.end;
		strip.end = MAX(fitting_end(table, widths, strip.first, TERMINAL_WIDTH), strip.first + 1);
		buf_puts(out, strip.first > 1 ? "\n" : "");
		print_strip(out, table, &strip);
	}
}
