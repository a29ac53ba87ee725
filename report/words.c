#include "report/words.h"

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
