/* report/text.c: the report for a terminal. */
#include "util/text.h"
#include "report/markup.h"
#include "report/report.h"
#include "report/words.h"

#define WIDTH 100
#define OUTPUT_LINES 8
#define COMMAND_LINES 12
#define DIFF_LINES 80
#define FILES_LISTED 20
#define RANGES_LISTED 12
#define LINE_LIMIT 300

#define PLAIN ""
#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define CYAN "\033[36m"

struct page {
	struct buf *out;
	const struct record *record;
	const struct style *style;
};

/* Everything goes through here, so nothing in a record can move the cursor or start a line. */
static PRINTF(3, 4) void put(const struct page *page, const char *colour, const char *format, ...)
{
	bool coloured = page->style->colour && *colour;
	AUTO_BUF text = {0};

	BUF_ADD_FORMATTED(&text, format);
	buf_puts(page->out, coloured ? colour : "");
	for (struct span rest = buf_span(&text), piece; span_next(&rest, '\t', &piece);) {
		text_one_line(page->out, piece);
		buf_puts(page->out, rest.len ? "\t" : "");
	}
	buf_puts(page->out, coloured ? "\033[0m" : "");
}

/* With no colour the page may be a CI log, whose runner obeys some text, even if it spans two pieces. */
static void end_line(const struct page *page)
{
	const char *previous = memrchr(buf_text(page->out), '\n', page->out->len);
	size_t start = previous ? (size_t)(previous - page->out->data) + 1 : 0;
	AUTO_FREE char *line = span_dup(span_skip(buf_span(page->out), start));

	if (!page->style->colour) {
		buf_set_len(page->out, start);
		markup_plain(page->out, span_of(line), MIB);
	}
	buf_putc(page->out, '\n');
}

/* Prose, wrapped, after a label that may be empty. */
static void paragraph(const struct page *page, const char *colour, int indent, const char *label,
		      const char *text)
{
	AUTO_FREE char *all = xformat("%s%s", label, text);

	for (struct span lines = span_of(all), rest; span_next_line(&lines, &rest);) {
		while (rest.len) {
			struct span line = text_head(rest, (size_t)(WIDTH - indent));
			const char *space = memrchr(line.data, ' ', line.len);

			if (line.len < rest.len && space && space > line.data)
				line.len = (size_t)(space - line.data);
			put(page, colour, "%*s%.*s", indent, "", SPAN_ARGS(line));
			end_line(page);
			rest = span_trim(span_skip(rest, line.len));
		}
	}
}

static const char *diff_colour(struct span line)
{
	if (span_starts(line, "+++ ") || span_starts(line, "--- ") || span_starts(line, "@@"))
		return DIM;
	if (span_starts(line, "+"))
		return GREEN;
	return span_starts(line, "-") ? RED : PLAIN;
}

/* Code or output, as it is, behind a margin. A NULL colour means that it is a diff. */
static void block(const struct page *page, const char *colour, const char *margin, struct span text,
		  size_t limit)
{
	size_t count = 0;

	for (struct span line; span_next_line(&text, &line);) {
		if (!colour && (span_starts(line, "diff --git ") || span_starts(line, "--- a/")))
			continue;
		if (++count > limit)
			continue;
		put(page, DIM, "    %s", count == 1 || !streq(margin, "$ ") ? margin : "  ");
		put(page, colour ? colour : diff_colour(line), "%.*s%s",
		    SPAN_ARGS(text_head(line, LINE_LIMIT)), line.len > LINE_LIMIT ? "…" : "");
		end_line(page);
	}
	if (count > limit) {
		put(page, DIM, "    … %zu more lines", count - limit);
		end_line(page);
	}
}

static void show_run(const struct page *page, const char *label, const struct command_run *run,
		     const char *focus)
{
	put(page, run->status ? RED : GREEN, "  %s %s", run->status ? "✗" : "✓", label);
	if (run->status)
		put(page, DIM, " (exit %d)", run->status);
	end_line(page);
	if (run->status)
		block(page, PLAIN, "│ ", command_run_excerpt(run, focus, OUTPUT_LINES), OUTPUT_LINES);
}

/* Runs that belong to no gate of the referee's. */
static void show_plain_runs(const struct page *page, const struct evidence *runs)
{
	EACH(run, runs) {
		AUTO_FREE char *label =
			xformat("the %s %s on %s", run->gate, run->status ? "fails" : "passes", run->tree);

		if (report_shows_run(runs, run))
			show_run(page, label, run, NULL);
	}
}

static void show_evidence(const struct page *page, const struct finding *finding)
{
	const struct command_run *fails = evidence_find(&finding->judgement.runs, "fails", NULL);
	const struct command_run *origin = evidence_find(&finding->judgement.runs, "origin", NULL);
	const struct command_run *suite = evidence_find(&finding->judgement.runs, "suite", "head+fix");

	EACH(file, &finding->proof) {
		put(page, DIM, "    # with the new file %s", file->path);
		end_line(page);
	}
	block(page, CYAN, "$ ", span_of(finding->test_command), COMMAND_LINES);
	if (!fails) {
		show_plain_runs(page, &finding->judgement.runs);
		return;
	}
	show_run(page, "fails on head", fails, finding->failure_text);
	if (origin && !origin->status)
		show_run(page, "passes on base", origin, NULL);
	if (!finding->diff)
		return;
	const char *also =
		page->record->tests.affected ? ", and so do the affected tests" : ", and so does the suite";

	put(page, GREEN, "  ✓ passes with the fix%s", suite && !suite->status ? also : "");
	end_line(page);
}

static void show_heading(const struct page *page, const struct finding *finding, const char *colour)
{
	AUTO_BUF provenance = {0};

	end_line(page);
	put(page, colour, "%s", report_label(finding));
	put(page, BOLD, "  %s", finding->title);
	end_line(page);
	put(page, CYAN, "  %s:%d", finding->path, finding->line);
	words_provenance(&provenance, finding);
	put(page, DIM, "  %s%s", finding->id, buf_text(&provenance));
	end_line(page);
}

static void show_confirmed(const struct page *page, const struct finding *finding)
{
	show_heading(page, finding, BOLD RED);
	paragraph(page, PLAIN, 2, "", finding->explanation);
	if (span_of(finding->expected_because).len)
		paragraph(page, DIM, 2, "Expected because: ", finding->expected_because);
	if (finding_reason(finding))
		paragraph(page, YELLOW, 2, "Note: ", finding_reason(finding));
	end_line(page);
	show_evidence(page, finding);
	if (finding_patch(finding)) {
		end_line(page);
		block(page, NULL, "", span_of(finding->diff), DIFF_LINES);
	}
	if (finding->separate) {
		put(page, YELLOW,
		    "  This fix conflicts with another, and is not in the combined patch: assay apply %s",
		    finding->id);
		end_line(page);
	}
}

static void show_finding(const struct page *page, const struct finding *finding)
{
	const char *reason = finding_reason(finding) ? finding_reason(finding) : "";
	AUTO_FREE char *label = NULL;

	switch (finding_verdict(finding)) {
	case VERDICT_CONFIRMED:
		show_confirmed(page, finding);
		break;
	case VERDICT_DISPUTED:
		show_heading(page, finding, YELLOW);
		paragraph(page, PLAIN, 2, "Did you mean this? ", finding->explanation);
		paragraph(page, DIM, 2, "It does not block: ", reason);
		break;
	case VERDICT_PRE_EXISTING:
		show_heading(page, finding, YELLOW);
		paragraph(page, DIM, 2, "Base has it too, so it does not block. To fix it: assay apply ",
			  finding->id);
		break;
	case VERDICT_UNJUDGED:
		show_heading(page, finding, YELLOW);
		paragraph(page, DIM, 2,
			  *reason ? "It could not be tried: "
				  : "Its proof could not be run to the end, so nothing is known.",
			  reason);
		break;
	default:
		if (!page->style->show_dropped)
			break;
		label = finding_verdict(finding) == VERDICT_DROPPED
				? xformat("Stopped at the %s gate: ", gate_names[finding->judgement.gate])
				: xstrdup(strvec_has(&page->record->shared_dismissals, finding->dismissal.id)
						  ? "A shared dismissal covers it: "
						  : "You dismissed it: ");
		show_heading(page, finding, DIM);
		paragraph(page, DIM, 2, label, reason);
	}
}

static void show_fact(const struct page *page, const char *name, const char *value)
{
	if (!value)
		return;
	put(page, DIM, "  %-8s%s", name, value);
	end_line(page);
}

/* Ends a list of `count` files, if only the first were shown. */
static void show_more(const struct page *page, size_t count)
{
	if (count <= FILES_LISTED)
		return;
	put(page, DIM, "  %-8sand %zu more, which --format json lists", "", count - FILES_LISTED);
	end_line(page);
}

static void show_unread(const struct page *page)
{
	size_t unread = 0;

	EACH(file, &page->record->files) {
		if (file->reviewed || ++unread > FILES_LISTED)
			continue;
		put(page, DIM, "  %-8s%s: %s", unread == 1 ? "unread" : "", file->path,
		    file->reason ? file->reason : "");
		end_line(page);
	}
	show_more(page, unread);
}

static void show_coverage(const struct page *page)
{
	const struct coverage *coverage = &page->record->coverage;

	for (size_t i = 0; i < MIN(coverage->missed.len, FILES_LISTED); i++) {
		const struct missed_lines *file = &coverage->missed.items[i];
		AUTO_BUF ranges = {0};

		missed_lines_describe(&ranges, file, RANGES_LISTED);
		put(page, DIM, "  %-8s%.*s: %s", i ? "" : "missed",
		    SPAN_ARGS(text_head(span_of(file->path), LINE_LIMIT)), buf_text(&ranges));
		end_line(page);
	}
	show_more(page, coverage->missed.len);
	for (size_t i = 0; i < MIN(coverage->unmeasured.len, FILES_LISTED); i++) {
		put(page, DIM, "  %-8s%.*s: its coverage was not measured", i ? "" : "unknown",
		    SPAN_ARGS(text_head(span_of(coverage->unmeasured.items[i]), LINE_LIMIT)));
		end_line(page);
	}
	show_more(page, coverage->unmeasured.len);
}

static void show_context(const struct page *page)
{
	struct span rest = span_of(page->record->context), first;

	if (!span_next_line(&rest, &first))
		return;
	struct span shown = text_head(first, 60);
	AUTO_FREE char *line =
		xformat("%.*s%s", SPAN_ARGS(shown), rest.len || shown.len < first.len ? " ..." : "");

	show_fact(page, "context", line);
}

static void show_subject(const struct page *page)
{
	const struct record *record = page->record;
	AUTO_FREE char *base =
		xformat("%.10s (%s)", record->base, record->base_reason ? record->base_reason : "given");
	AUTO_FREE char *model =
		record->model ? xformat("%s%s", record->model, record->replayed ? " (replayed)" : "") : NULL;

	put(page, BOLD, "assay %s of %s%s%.10s", run_kind_names[record->kind],
	    record->branch ? record->branch : "", record->branch ? " at " : "", record->head);
	if (record->files.len)
		put(page, DIM, ", %zu changed file%s", record->files.len, plural(record->files.len));
	end_line(page);
	show_fact(page, "base", base);
	if (record->kind == RUN_REVIEW && !record->files.len && record->complete)
		return;
	show_context(page);
	show_fact(page, "model", model);
	show_fact(page, "sandbox", record->sandbox);
	show_fact(page, "image", record->image);
	show_fact(page, "stack", record->stack);
	show_fact(page, "set-up", record->setup);
	show_fact(page, "test", record->test);
	show_fact(page, "suite", record->suite);
	show_coverage(page);
	if (record->model)
		show_unread(page);
}

static void show_step(const struct page *page, const char *command, const char *operand, const char *purpose)
{
	AUTO_FREE char *typed = xformat("assay %s %s", command, operand);

	put(page, BOLD CYAN, "  %-26s", typed);
	put(page, DIM, " %s", purpose);
	end_line(page);
}

static void show_next_steps(const struct page *page)
{
	const struct record *record = page->record;
	const struct finding *first = record->findings.items;

	if (record->kind != RUN_REVIEW)
		return;
	if (record->patch)
		show_step(page, "apply", "", "apply the fixes; --with-tests adds the proofs' files");
	if (first && finding_verdict(first) == VERDICT_CONFIRMED)
		show_step(page, "dismiss", first->id, "if that one is meant; add --reason TEXT");
	if (!record->complete && record->usage.requests)
		show_step(page, "review", "--resume", "go on from here");
	if (findings_count(&record->findings, VERDICT_DROPPED) && !page->style->show_dropped)
		show_step(page, "show", "--show-dropped", "see the claims that no test confirmed");
}

static const char *outcome_colour(const struct record *record)
{
	if (record_blocks(record))
		return BOLD RED;
	return record->complete ? BOLD GREEN : BOLD YELLOW;
}

static void show_ending(const struct page *page)
{
	const struct record *record = page->record;
	AUTO_BUF outcome = {0};
	AUTO_BUF spending = {0};

	words_verdict(&outcome, record, words_quote);
	words_spending(&spending, record);
	end_line(page);
	if (span_of(record->summary).len)
		paragraph(page, DIM, 0, SUMMARY_LABEL, record->summary);
	if (!page->style->notices_seen)
		EACH(notice, &record->notices)
			paragraph(page, YELLOW, 0, "Note: ", *notice);
	if (record->fixed.len) {
		AUTO_BUF fixed = {0};

		words_fixed(&fixed, record);
		put(page, GREEN, "%s", buf_text(&fixed));
		end_line(page);
	}
	paragraph(page, outcome_colour(record), 0, "", buf_text(&outcome));
	if (record->reason)
		paragraph(page, YELLOW, 2, "Why: ", record->reason);
	paragraph(page, DIM, 0, "", buf_text(&spending));
	show_next_steps(page);
}

void report_text(struct buf *out, const struct record *record, const struct style *style)
{
	struct page page = {out, record, style};

	show_subject(&page);
	if (record->runs.len && (record->kind != RUN_REVIEW || !record->model)) {
		end_line(&page);
		show_plain_runs(&page, &record->runs);
	}
	EACH(finding, &record->findings)
		show_finding(&page, finding);
	show_ending(&page);
}
