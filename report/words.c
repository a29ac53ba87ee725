#include "report/words.h"

#include "report/markup.h"
#include "util/text.h"

#define NAMES_LISTED 3
#define NAME_LIMIT 100
#define REASON_LIMIT 300

static void add_headline(struct buf *out, const struct record *record)
{
	size_t confirmed = findings_count(&record->findings, VERDICT_CONFIRMED);

	if (!record->complete)
		buf_puts(out, confirmed ? "Incomplete, with " : "Incomplete: this is not a clean result");
	if (record->kind == RUN_CHECK && record->complete)
		buf_puts(out,
			 confirmed ? "Not proven" : "Proven: the repro fails on base and passes on head");
	else if (record->kind == RUN_VERIFY && confirmed)
		buf_printf(out, "%zu saved proof%s still failing", confirmed, plural(confirmed));
	else if (confirmed)
		buf_printf(out, "%zu confirmed bug%s", confirmed, plural(confirmed));
	else if (record->complete && record->kind == RUN_VERIFY)
		buf_puts(out, "No saved proof fails");
	else if (record->complete && !record->files.len)
		buf_puts(out, "Nothing to review: head does not differ from base");
	else if (record->complete)
		buf_puts(out, record->model ? "No confirmed bugs" : "No confirmed bugs, but no model looked");
	if (confirmed && !record_blocks(record))
		buf_printf(out, ", below the severity that blocks (%s)", severity_names[record->block_at]);
}

void words_outcome(struct buf *out, const struct record *record)
{
	const char *separator = "; ";

	add_headline(out, record);
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		size_t count = findings_count(&record->findings, verdict);

		if (count && verdict != VERDICT_CONFIRMED) {
			buf_printf(out, "%s%zu %s", separator, count, verdict_names[verdict]);
			separator = ", ";
		}
	}
	buf_putc(out, '.');
}

void words_quote(struct buf *out, struct span text, size_t limit)
{
	AUTO_BUF plain = {0};

	markup_plain(&plain, text, limit);
	text_one_line(out, buf_span(&plain));
}

static void add_coverage(struct buf *out, const struct record *record)
{
	const struct coverage *coverage = &record->coverage;
	const struct test_counts *tests = &record->tests;
	bool tested =
		tests->passed || tests->failed || (!tests->known && record->suite_state != SUITE_NOT_RUN);

	if (tested && coverage->lines)
		buf_printf(out, "; they ran %zu of %zu changed lines", coverage->executed, coverage->lines);
	else if (coverage->executed)
		buf_printf(out, "; %zu of %zu changed lines were run", coverage->executed, coverage->lines);
	else
		return;
	if (coverage->unmeasured.len)
		buf_printf(out, ", not counting %zu unmeasured file%s", coverage->unmeasured.len,
			   plural(coverage->unmeasured.len));
}

static void add_tests(struct buf *out, const struct record *record)
{
	const struct test_counts *tests = &record->tests;

	if (tests->passed || tests->failed)
		buf_printf(out, " %zu %stest%s passed", tests->passed, tests->affected ? "affected " : "",
			   plural(tests->passed));
	else if (tests->affected && tests->known && !tests->skipped && record->suite_state == SUITE_PASSES)
		buf_puts(out, " No test ran, since the change reaches none");
	else if (tests->known || record->suite_state == SUITE_NOT_RUN)
		buf_puts(out, record->complete || tests->known ? " No test ran" : " No test result is known");
	else
		buf_printf(out, " The suite %s, but its tests could not be counted",
			   record->suite_state == SUITE_PASSES ? "passed" : "failed");
	if (tests->failed)
		buf_printf(out, ", %zu failed", tests->failed);
	if (tests->skipped)
		buf_printf(out, ", %zu skipped", tests->skipped);
	add_coverage(out, record);
	if (record->suite_state == SUITE_FAILS_ON_BOTH)
		buf_puts(out, "; the suite fails on base too");
	buf_puts(out, record->suite_state == SUITE_FLAKY ? "; the suite is flaky." : ".");
}

static void add_names(struct buf *out, const char *label, const struct strvec *names, quote_function *quote)
{
	if (!names->len)
		return;
	buf_printf(out, " %s: ", label);
	for (size_t i = 0; i < MIN(names->len, NAMES_LISTED); i++) {
		buf_puts(out, i ? ", " : "");
		quote(out, span_of(names->items[i]), NAME_LIMIT);
	}
	if (names->len > NAMES_LISTED)
		buf_printf(out, " and %zu more", names->len - NAMES_LISTED);
	buf_putc(out, '.');
}

static void add_titles(struct buf *out, const char *label, const struct record *record, enum verdict verdict,
		       quote_function *quote)
{
	AUTO_STRVEC titles = {0};

	EACH(finding, &record->findings)
		if (finding_verdict(finding) == verdict)
			strvec_push(&titles, finding->title);
	add_names(out, label, &titles, quote);
}

static void add_untested(struct buf *out, const struct record *record, quote_function *quote)
{
	AUTO_STRVEC titles = {0};

	EACH(finding, &record->findings)
		if (finding_verdict(finding) == VERDICT_CONFIRMED && finding->judgement.testing != FIX_TESTED)
			strvec_push(&titles, finding->title);
	add_names(out, "Fix not checked against the suite", &titles, quote);
}

void words_added_dismissal(struct buf *out, const struct added_dismissal *added, quote_function *quote)
{
	buf_puts(out, added->ignored ? "Ignored, since this change is untrusted: its dismissal of "
				     : "This change dismisses ");
	quote(out, span_of(added->id), NAME_LIMIT);
	buf_puts(out, " (");
	quote(out, span_of(added->title), NAME_LIMIT);
	buf_puts(out, "), because: ");
	quote(out, span_of(added->reason ? added->reason : "no reason was given"), REASON_LIMIT);
	if (!span_ends(buf_span(out), "."))
		buf_putc(out, '.');
}

void words_evidence(struct buf *out, const struct record *record, quote_function *quote)
{
	if (record->kind != RUN_REVIEW)
		return;
	if (record->files.len)
		add_tests(out, record);
	add_names(out, "Newly failing", &record->newly_failing, quote);
	add_titles(out, "Disputed", record, VERDICT_DISPUTED, quote);
	add_titles(out, "Unjudged", record, VERDICT_UNJUDGED, quote);
	add_untested(out, record, quote);
	add_names(out, "Uncommitted edits were left out", &record->left_out, quote);
	EACH(added, &record->added_dismissals) {
		buf_putc(out, ' ');
		words_added_dismissal(out, added, quote);
	}
}

void words_verdict(struct buf *out, const struct record *record, quote_function *quote)
{
	words_outcome(out, record);
	words_evidence(out, record, quote);
}

void words_spending(struct buf *out, const struct record *record)
{
	const struct usage *usage = &record->usage;

	if (record->reused)
		buf_puts(out, "Reused at no cost. It first took: ");
	if (record->replayed)
		buf_puts(out, "A replay of recorded model replies, nothing billed");
	else if (!usage->requests)
		buf_puts(out, "No model request");
	else if (isnan(usage->cost))
		buf_puts(out, "Cost unknown");
	else
		buf_printf(out, "$%.*f%s", usage->cost < 0.1 ? 4 : 2, usage->cost,
			   usage->cost_estimated ? " (estimated)" : "");
	if (usage->requests && !record->replayed)
		buf_printf(out, ", %ld request%s", usage->requests, plural((size_t)usage->requests));
	buf_printf(out, ", %.*f s", record->seconds < 10, record->seconds);
}

void words_fixed(struct buf *out, const struct record *record)
{
	buf_printf(out, "%zu earlier finding%s fixed.", record->fixed.len,
		   record->fixed.len == 1 ? " is" : "s are");
}

void words_provenance(struct buf *out, const struct finding *finding)
{
	if (finding->judgement.origin != ORIGIN_UNKNOWN)
		buf_printf(out, ", %s", origin_names[finding->judgement.origin]);
	if (finding->carried_from)
		buf_puts(out, ", from an earlier review");
}

struct size_words words_size(size_t bytes)
{
	static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
	double size = (double)bytes / KIB;
	struct size_words words;
	size_t unit = 0;

	for (; size >= KIB && unit + 1 < COUNT(units); unit++)
		size /= KIB;
	snprintf(words.text, sizeof(words.text), "%.*f %s", unit && size < 100, size, units[unit]);
	return words;
}
