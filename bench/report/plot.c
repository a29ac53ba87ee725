#include "bench/report/plot.h"

#include "bench/report/table.h"
#include "util/text.h"

/* In the SVG's own units. */
#define WIDTH 920.0
#define HEIGHT 440.0
#define LEFT 64.0
#define RIGHT (WIDTH - 24)
#define TOP 24.0
#define BOTTOM (HEIGHT - 52)
#define FREE_LANE 70.0 /* a logarithm has no zero, so models that cost nothing get a lane of their own */
#define LABEL_HEIGHT 17.0
#define LETTER_WIDTH 7.2
#define LABEL_LIMIT 48

/* The horizontal axis. */
struct scale {
	double low, high; /* powers of ten */
	double left;
};

struct box {
	double left, top, right, bottom;
};

struct boxes {
	struct box *items;
	size_t len;
};

void html_escape(struct buf *out, struct span bytes)
{
	AUTO_BUF line = {0};

	text_one_line(&line, bytes);
	for (const char *at = buf_text(&line); *at; at++) {
		if (strchr("<>&\"'", *at))
			buf_printf(out, "&#%d;", *at);
		else
			buf_putc(out, *at);
	}
}

static bool is_plotted(const struct row *row)
{
	return row->total.bugs && isfinite(row->cost_per_review);
}

static struct scale fit_scale(const struct summary *summary)
{
	struct scale scale = {INFINITY, -INFINITY, LEFT};

	EACH(row, &summary->rows) {
		if (is_plotted(row) && row->cost_per_review <= 0) {
			scale.left = LEFT + FREE_LANE;
		} else if (is_plotted(row)) {
			scale.low = fmin(scale.low, log10(row->cost_per_review) - 0.35);
			scale.high = fmax(scale.high, log10(row->cost_per_review) + 0.35);
		}
	}
	return isfinite(scale.low) ? scale : (struct scale){-2.5, -0.5, scale.left};
}

static double x_of(const struct scale *scale, double dollars)
{
	if (dollars <= 0)
		return LEFT + FREE_LANE / 2;
	return scale->left +
	       (log10(dollars) - scale->low) / (scale->high - scale->low) * (RIGHT - scale->left);
}

static double y_of(double share)
{
	return BOTTOM - share * (BOTTOM - TOP);
}

static void draw_line(struct buf *out, const char *class, struct box ends)
{
	buf_printf(out, "<line class=\"%s\" x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\"/>\n", class,
		   ends.left, ends.top, ends.right, ends.bottom);
}

static void draw_text(struct buf *out, const char *class, double x, double y, const char *text)
{
	buf_printf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
	html_escape(out, span_of(text));
	buf_puts(out, "</text>\n");
}

static void draw_cost_tick(struct buf *out, double x, const char *label)
{
	draw_line(out, "rule", (struct box){x, TOP, x, BOTTOM});
	draw_text(out, "tick middle", x, BOTTOM + 19, label);
}

static void draw_axes(struct buf *out, const struct scale *scale)
{
	static const int steps[] = {1, 2, 5};

	for (int percent = 0; percent <= 100; percent += 25) {
		AUTO_FREE char *label = xformat("%d%%", percent);
		double y = y_of(percent / 100.0);

		draw_line(out, percent ? "rule" : "axis", (struct box){LEFT, y, RIGHT, y});
		draw_text(out, "tick end", LEFT - 8, y + 4, label);
	}
	for (int power = (int)floor(scale->low); power <= (int)scale->high; power++) {
		for (size_t i = 0; i < (scale->high - scale->low > 4 ? 1 : COUNT(steps)); i++) {
			double dollars = steps[i] * pow(10, power), x = x_of(scale, dollars);
			AUTO_FREE char *label = xformat("$%.*f", power < 0 ? MAX(-power, 2) : 0, dollars);

			if (x >= scale->left && x <= RIGHT)
				draw_cost_tick(out, x, label);
		}
	}
	if (scale->left > LEFT)
		draw_cost_tick(out, x_of(scale, 0), "$0");
	draw_text(out, "tick middle", (LEFT + RIGHT) / 2, HEIGHT - 8, "Cost per review (logarithmic)");
	buf_puts(out, "<g transform=\"rotate(-90)\">");
	draw_text(out, "tick middle", -(TOP + BOTTOM) / 2, 14, "Bugs fixed");
	buf_puts(out, "</g>\n");
}

static bool is_free(const struct boxes *taken, struct box box)
{
	EACH(other, taken)
		if (box.left < other->right && other->left < box.right && box.top < other->bottom &&
		    other->top < box.bottom)
			return false;
	return box.left >= LEFT && box.right <= WIDTH && box.top >= 0 && box.bottom <= BOTTOM;
}

/* Tries the right and the left of the point, and then further and further below and above it. */
static struct box place_label(const struct boxes *taken, double x, double y, double width)
{
	struct box first = {0};

	for (int attempt = 0; attempt < 80; attempt++) {
		int distance = (attempt / 2 + 1) / 2;
		double left = attempt % 2 ? x - 12 - width : x + 12;
		double top = y + LABEL_HEIGHT * ((attempt / 2 % 2 ? distance : -distance) - 0.5);
		struct box box = {left, top, left + width, top + LABEL_HEIGHT - 0.1};

		if (is_free(taken, box))
			return box;
		first = attempt ? first : box;
	}
	return first;
}

static void draw_label(struct buf *out, struct boxes *taken, const struct row *row, double x, double y)
{
	struct span name = text_head(span_of(row->first->model), LABEL_LIMIT);
	AUTO_FREE char *text = xformat("%s%.*s%s%s", row->best_value ? "★ " : "", SPAN_ARGS(name),
				       name.len < strlen(row->first->model) ? "…" : "",
				       row->label + strlen(row->first->model));
	struct box box = place_label(taken, x, y, LETTER_WIDTH * (double)strlen(text));
	bool on_left = box.left < x;
	double near = on_left ? box.right : box.left, middle = box.top + LABEL_HEIGHT / 2;

	*PUSH(taken) = box;
	if (fabs(middle - y) > 1)
		draw_line(out, "leader", (struct box){x, y, near, middle});
	draw_text(out, on_left ? "name end" : "name", near, middle + 4.5, text);
}

static void draw_point(struct buf *out, const struct row *row, double x, struct rate fixed)
{
	AUTO_FREE char *cost = table_dollars(row->cost_per_review, row->total.usage.cost_estimated);

	buf_printf(out, "<g class=\"point%s%s\"><title>", row->best_value ? " best" : "",
		   row->first->diff_only ? " baseline" : "");
	html_escape(out, span_of(row->label));
	buf_printf(out, ": %zu of %zu fixed, %s a review, %zu false block%s</title>\n", row->total.fixed,
		   row->total.bugs, cost, row->total.false_blocks, plural(row->total.false_blocks));
	draw_line(out, "interval", (struct box){x, y_of(fixed.low), x, y_of(fixed.high)});
	buf_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"6\"/></g>\n", x, y_of(fixed.value));
}

static void draw_models(struct buf *out, const struct summary *summary, const struct scale *scale)
{
	struct boxes taken = {0};

	EACH(row, &summary->rows) {
		if (!is_plotted(row))
			continue;
		struct rate fixed = rate_of(row->total.fixed, row->total.bugs);
		double x = x_of(scale, row->cost_per_review), y = y_of(fixed.value);

		draw_point(out, row, x, fixed);
		*PUSH(&taken) = (struct box){x - 7, y - 7, x + 7, y + 7};
	}
	EACH(row, &summary->rows)
		if (is_plotted(row))
			draw_label(out, &taken, row, x_of(scale, row->cost_per_review),
				   y_of(rate_of(row->total.fixed, row->total.bugs).value));
	free(taken.items);
}

void plot_render(struct buf *out, const struct summary *summary)
{
	struct scale scale = fit_scale(summary);

	buf_printf(out,
		   "<figure><div class=\"scroll\"><svg viewBox=\"0 0 %.0f %.0f\" role=\"img\" "
		   "aria-label=\"Cost per review against the share of bugs fixed, for each model\">\n",
		   WIDTH, HEIGHT);
	draw_axes(out, &scale);
	draw_models(out, summary, &scale);
	buf_puts(
		out,
		"</svg></div>\n<figcaption>Up and to the left is better. Bars are 95% intervals, ★ marks the "
		"best value, and a hollow point is a review from the diff alone.");
	EACH(row, &summary->rows) {
		if (is_plotted(row))
			continue;
		buf_puts(out, " Not shown: ");
		html_escape(out, span_of(row->label));
		buf_puts(out, row->total.bugs ? ", whose cost is unknown." : ", which met no bug.");
	}
	buf_puts(out, "</figcaption></figure>\n");
}
