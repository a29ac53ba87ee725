#include "report/markdown.h"

#include "report/markup.h"
#include "report/words.h"

#define JOB_SUMMARY_LIMIT 1000000 /* GitHub drops a longer one */
#define OUTPUT_LINES 15
#define BLOCK_LIMIT 2500
#define PROOF_FILES 3
#define PLAIN_RUNS 4
#define LISTED 10
#define RANGES_LISTED 20
#define NOTE_LIMIT 400
#define SUMMARIES_LIMIT 8000

static void add_paragraph(struct buf *out, const char *label, const char *text)
{
	if (!span_trim(span_of(text)).len)
		return;
	buf_puts(out, label);
	markup_prose(out, text, PROSE_LIMIT);
	buf_puts(out, "\n\n");
}

static void add_run(struct buf *out, const struct command_run *run, const char *focus)
{
	struct span excerpt = command_run_excerpt(run, focus, OUTPUT_LINES);

	buf_puts(out, run->status ? "✗ Fails on " : "✓ Passes on ");
	markup_prose(out, run->tree, 20);
	if (!streq(run->gate, "fails")) {
		buf_puts(out, ": the ");
		markup_prose(out, run->gate, 20);
	}
	if (run->status)
		buf_printf(out, " (exit %d)", run->status);
	buf_puts(out, "\n\n");
	if (run->status && excerpt.len)
		markup_block(out, "text", excerpt, BLOCK_LIMIT);
}

/* Runs that belong to no gate of the referee's. */
static void add_plain_runs(struct buf *out, const struct evidence *runs)
{
	size_t shown = 0;

	EACH(run, runs)
		if (report_shows_run(runs, run) && shown++ < PLAIN_RUNS)
			add_run(out, run, NULL);
}

static void add_evidence(struct buf *out, const struct finding *finding)
{
	const struct command_run *fails = evidence_find(&finding->judgement.runs, "fails", NULL);
	const struct command_run *origin = evidence_find(&finding->judgement.runs, "origin", NULL);
	const struct command_run *suite = evidence_find(&finding->judgement.runs, "suite", "head+fix");

	markup_block(out, "sh", span_of(finding->test_command), BLOCK_LIMIT);
	if (!fails) {
		add_plain_runs(out, &finding->judgement.runs);
		return;
	}
	add_run(out, fails, finding->failure_text);
	if (origin && !origin->status)
		buf_puts(out, "✓ Passes on base\n\n");
	if (finding->diff)
		buf_printf(out, "✓ Passes with the fix%s\n\n",
			   suite && !suite->status ? ", and so does the suite" : "");
}

static void add_proof(struct buf *out, const struct edits *proof)
{
	if (!proof->len)
		return;
	buf_puts(out, "<details><summary>The test</summary>\n\n");
	for (size_t i = 0; i < MIN(proof->len, PROOF_FILES); i++) {
		markup_code(out, span_of(proof->items[i].path), PATH_LIMIT);
		buf_puts(out, "\n\n");
		markup_block(out, "text", buf_span(&proof->items[i].after.bytes), BLOCK_LIMIT);
	}
	if (proof->len > PROOF_FILES)
		buf_printf(out, "The receipt has %zu more.\n\n", proof->len - PROOF_FILES);
	buf_puts(out, "</details>\n\n");
}

void markdown_headline(struct buf *out, const struct finding *finding)
{
	buf_printf(out, "**%s**: ", report_label(finding));
	markup_prose(out, finding->title, TITLE_LIMIT);
	buf_puts(out, " (");
	markup_code(out, span_of(finding->path), PATH_LIMIT);
	buf_printf(out, ", line %d)", finding->line);
}

void markdown_finding(struct buf *out, const struct finding *finding, const char *suggestion)
{
	add_paragraph(out, "", finding->explanation);
	add_paragraph(out, "Expected because: ", finding->expected_because);
	add_paragraph(out, "Note: ", finding_reason(finding));
	add_evidence(out, finding);
	add_proof(out, &finding->proof);
	if (suggestion)
		markup_block(out, "suggestion", span_of(suggestion), FIX_LIMIT);
	else if (finding_patch(finding))
		markup_block(out, "diff", span_of(finding->diff), FIX_LIMIT);
	if (finding->separate)
		buf_puts(out, "This fix conflicts with another, and is not in the combined patch.\n\n");
	buf_printf(out, "<sub>Finding `%s`", finding->id);
	words_provenance(out, finding);
	buf_puts(out, "</sub>\n\n");
}

static void add_details(struct buf *out, const struct finding *finding, bool folded)
{
	switch (finding_verdict(finding)) {
	case VERDICT_CONFIRMED:
		buf_puts(out, folded ? "<details><summary>Evidence and fix</summary>\n\n" : "");
		markdown_finding(out, finding, NULL);
		buf_puts(out, folded ? "</details>\n\n" : "");
		break;
	case VERDICT_DISPUTED:
		add_paragraph(out, "Did you mean this? ", finding->explanation);
		add_paragraph(out, "It does not block: ", finding_reason(finding));
		break;
	case VERDICT_PRE_EXISTING:
		buf_puts(out, "Base has it too, so it does not block.\n\n");
		break;
	case VERDICT_UNJUDGED:
		add_paragraph(out, "It could not be tried: ",
			      finding_reason(finding) ? finding_reason(finding) : "the review ended first.");
		break;
	default:
		add_paragraph(out, "Why: ", finding_reason(finding));
	}
}

/* Headlines come before details: no finding is left out to make room for another's evidence. */
static void add_findings(struct buf *out, const struct record *record, const struct layout *layout,
			 size_t room)
{
	AUTO_STRVEC headlines = {0};
	size_t shown = 0, shortened = 0, total = 0;

	EACH(finding, &record->findings) {
		AUTO_BUF headline = {0};

		if (!report_shows(finding, layout->show_dropped))
			continue;
		buf_puts(&headline, layout->folded ? "" : "### ");
		markdown_headline(&headline, finding);
		buf_puts(&headline, "\n\n");
		if (total++ == headlines.len && headline.len <= room) {
			room -= headline.len;
			strvec_adopt(&headlines, buf_take(&headline));
		}
	}
	EACH(finding, &record->findings) {
		AUTO_BUF details = {0};

		if (!report_shows(finding, layout->show_dropped) || shown == headlines.len)
			continue;
		buf_puts(out, headlines.items[shown++]);
		add_details(&details, finding, layout->folded);
		if (details.len > room) {
			shortened++;
			continue;
		}
		room -= details.len;
		buf_add(out, buf_span(&details));
	}
	if (shortened || shown < total)
		buf_printf(
			out,
			"For lack of room, %zu of these are shortened and %zu more left out. The receipt has all.\n\n",
			shortened, total - shown);
}

static void add_fact(struct buf *out, const char *name, const char *value, const char *remark)
{
	if (!span_of(value).len)
		return;
	buf_printf(out, "- %s: ", name);
	markup_code(out, span_of(value), NOTE_LIMIT);
	if (remark) {
		buf_puts(out, " (");
		markup_prose(out, remark, TITLE_LIMIT);
		buf_putc(out, ')');
	}
	buf_putc(out, '\n');
}

static void add_facts(struct buf *out, const struct record *record)
{
	const struct strvec *unmeasured = &record->coverage.unmeasured;
	size_t unread = 0;

	buf_puts(out, "<details><summary>What was run</summary>\n\n");
	add_fact(out, "Branch", record->branch, NULL);
	add_fact(out, "Base", record->base, record->base_reason);
	add_fact(out, "Model", record->model, record->replayed ? "replayed" : NULL);
	add_fact(out, "Sandbox", record->sandbox, NULL);
	add_fact(out, "Image", record->image, NULL);
	add_fact(out, "Set-up", record->setup, NULL);
	add_fact(out, "Suite", record->test, record->suite);
	EACH(file, &record->files)
		if (record->model && !file->reviewed && unread++ < LISTED)
			add_fact(out, "Not read", file->path, file->reason);
	if (unread > LISTED)
		buf_printf(out, "- Not read: %zu more\n", unread - LISTED);
	for (size_t i = 0; i < MIN(unmeasured->len, LISTED); i++)
		add_fact(out, "Coverage not measured", unmeasured->items[i], NULL);
	if (unmeasured->len > LISTED)
		buf_printf(out, "- Coverage not measured: %zu more\n", unmeasured->len - LISTED);
	buf_puts(out, "\n</details>\n\n");
}

static void add_missed(struct buf *out, const struct coverage *coverage)
{
	if (!coverage->missed.len)
		return;
	buf_puts(out, "Changed lines that no test or proof ran:\n\n");
	for (size_t i = 0; i < MIN(coverage->missed.len, LISTED); i++) {
		buf_puts(out, "- ");
		markup_code(out, span_of(coverage->missed.items[i].path), NOTE_LIMIT);
		buf_puts(out, ": ");
		missed_lines_describe(out, &coverage->missed.items[i], RANGES_LISTED);
		buf_putc(out, '\n');
	}
	if (coverage->missed.len > LISTED)
		buf_printf(out, "- and %zu more, which the receipt lists\n", coverage->missed.len - LISTED);
	buf_putc(out, '\n');
}

static void add_ending(struct buf *out, const struct record *record)
{
	add_missed(out, &record->coverage);
	if (span_trim(span_of(record->summary)).len) {
		buf_puts(out, SUMMARY_LABEL);
		markup_prose(out, record->summary, SUMMARIES_LIMIT);
		buf_puts(out, "\n\n");
	}
	for (size_t i = 0; i < MIN(record->notices.len, LISTED); i++) {
		buf_puts(out, "Note: ");
		markup_prose(out, record->notices.items[i], NOTE_LIMIT);
		buf_puts(out, "\n\n");
	}
	if (record->notices.len > LISTED)
		buf_printf(out, "The receipt has %zu more notes.\n\n", record->notices.len - LISTED);
	add_facts(out, record);
	buf_puts(out, "<sub>assay ");
	markup_prose(out, run_kind_names[record->kind], 20);
	buf_puts(out, " of ");
	markup_code(out, span_head(span_of(record->head), 10), 20);
	if (record->files.len)
		buf_printf(out, ", %zu changed file%s", record->files.len, plural(record->files.len));
	buf_puts(out, ". ");
	words_spending(out, record);
	buf_puts(out, "</sub>\n");
}

void markdown_report(struct buf *out, const struct record *record, const struct layout *layout)
{
	const size_t closing_words = 200;
	AUTO_BUF evidence = {0};
	AUTO_BUF ending = {0};

	buf_puts(out, "## assay: ");
	words_outcome(out, record);
	buf_puts(out, "\n\n");
	words_evidence(&evidence, record, markup_code);
	if (evidence.len)
		buf_printf(out, "%s\n\n", evidence.data + 1);
	add_paragraph(out, "**Why it is incomplete:** ", record->reason);
	if (record->fixed.len && !layout->aside.len) {
		words_fixed(out, record);
		buf_puts(out, "\n\n");
	}
	if (record->kind != RUN_REVIEW || !record->model)
		add_plain_runs(out, &record->runs);
	buf_add(&ending, layout->aside);
	add_ending(&ending, record);
	add_findings(out, record, layout,
		     layout->limit - MIN(layout->limit, out->len + ending.len + closing_words));
	buf_add(out, buf_span(&ending));
}

void report_markdown(struct buf *out, const struct record *record, const struct style *style)
{
	markdown_report(out, record,
			&(struct layout){JOB_SUMMARY_LIMIT, .show_dropped = style->show_dropped});
}
