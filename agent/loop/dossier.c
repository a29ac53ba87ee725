#include "agent/loop/dossier.h"

#include "agent/brief/brief.h"
#include "agent/brief/context.h"
#include "agent/loop/excerpt.h"
#include "util/text.h"

#define CONTRACT_LIMIT (2 * KIB)
#define DIFF_LIMIT (2 * KIB)
/* A finding in new code gets twice this, since the code may only have been moved within the diff. */
#define DIFF_PER_FINDING (2 * KIB)
#define LIKELY_FINDINGS 4
#define PROOF_LIMIT (4 * KIB)
#define QUOTE_LIMIT KIB
#define OUTPUT_LINES 6

/* What a passage gains by holding a faulty line, which no number of shared words outweighs. */
#define SITE_WEIGHT 1e6
#define SITE_MARGIN 5

size_t dossier_likely_size(const struct change *change)
{
	size_t diff = 0;

	EACH(file, &change->files)
		diff += file->text.len;
	return MIN(diff, DIFF_LIMIT + LIKELY_FINDINGS * DIFF_PER_FINDING) + change->purpose.len + 8 * KIB;
}

static void quote(struct buf *out, const char *label, struct span text, size_t limit)
{
	buf_printf(out, "%s:\n", label);
	text_clip(out, span_trim_end(text), limit);
	buf_end_line(out);
}

/* The diff has the lines around the fix already. */
static void quote_fix(struct buf *out, const struct finding *finding)
{
	AUTO_BUF changed = {0};

	for (struct span rest = span_of(finding->patch), line; span_next_line(&rest, &line);)
		if (span_starts(line, "+") || span_starts(line, "-") ||
		    (span_starts(line, "*** ") && !span_ends(line, " Patch")))
			buf_printf(&changed, "%.*s\n", SPAN_ARGS(line));
	quote(out, "Fix", buf_span(&changed), PROOF_LIMIT);
}

static void render_finding(struct buf *out, const struct finding *finding, size_t number)
{
	const struct command_run *on_head = evidence_find(&finding->judgement.runs, "fails", NULL);
	const struct command_run *on_base = evidence_find(&finding->judgement.runs, "origin", NULL);

	buf_printf(out, "\n# Finding %zu: %s (%s:%d)\n%s\nExpected because: %s\n", number, finding->title,
		   finding->path, finding->line, finding->explanation, finding->expected_because);
	EACH(file, &finding->proof)
		quote(out, file->path, buf_span(&file->after.bytes), PROOF_LIMIT);
	quote(out, "Command", span_of(finding->test_command), PROOF_LIMIT);
	if (on_head)
		quote(out, "On head", command_run_excerpt(on_head, finding->failure_text, OUTPUT_LINES),
		      QUOTE_LIMIT);
	if (on_base && on_base->status)
		quote(out, "On base it fails in another way",
		      command_run_excerpt(on_base, strstr(on_base->output, "Error") ? "Error" : NULL, 4),
		      QUOTE_LIMIT);
	else
		buf_puts(out, "On base it passes.\n");
	if (finding->diff)
		quote_fix(out, finding);
}

static bool is_concerned(const struct finding_list *findings, const char *path)
{
	EACH(finding, findings)
		if (streq((*finding)->path, path) || edits_find(&(*finding)->fix, path))
			return true;
	return false;
}

static bool is_near_fault(const struct finding_list *findings, const char *path, long line)
{
	EACH(finding, findings) {
		if (streq((*finding)->path, path) && labs(line - (*finding)->line) <= SITE_MARGIN)
			return true;
		EACH(site, &(*finding)->fix_lines.replacements)
			if (streq(site->path, path) && line + SITE_MARGIN >= site->first &&
			    line - SITE_MARGIN <= site->last)
				return true;
	}
	return false;
}

/* A removed line has no number, so it counts as the line before it. */
static void add_file(struct excerpt *diff, const struct changed_file *file,
		     const struct finding_list *findings)
{
	size_t first = diff->len;
	long number = 0;

	excerpt_add(diff, buf_span(&file->text));
	for (size_t i = first; i < diff->len; i++) {
		for (struct span rest = diff->items[i].text, line; span_next_line(&rest, &line);) {
			if (line.len && isdigit((unsigned char)*line.data))
				number = strtol(line.data, NULL, 10);
			if (number && is_near_fault(findings, file->path, number))
				diff->items[i].weight = SITE_WEIGHT;
		}
	}
}

static void render_diff(struct buf *out, const struct change *change, const struct finding_list *findings,
			struct span claims)
{
	AUTO_EXCERPT diff = {0};
	size_t limit = DIFF_LIMIT;

	EACH(finding, findings)
		limit += DIFF_PER_FINDING * ((*finding)->judgement.origin == ORIGIN_NEW_CODE ? 2 : 1);
	EACH(file, &change->files)
		add_file(&diff, file, findings);
	excerpt_render(out, &diff, claims, limit);
}

static int render_contract(struct buf *out, const struct referee *referee,
			   const struct finding_list *findings, struct span claims, struct error *err)
{
	const struct change *change = referee->change;
	AUTO_EXCERPT contract = {0};
	AUTO_BUF whole = {0};

	for (size_t part = 0; part < change->parts; part++) {
		bool concerned = change->parts == 1;

		EACH(file, &change->files)
			concerned |= change_part_has(file, part) && is_concerned(findings, file->path);
		if (concerned &&
		    contract_render(&whole, referee->repo, referee->range, change, part, NULL, err) < 0)
			return -1;
	}
	excerpt_add(&contract, buf_span(&whole));
	excerpt_render(out, &contract, claims, CONTRACT_LIMIT);
	return 0;
}

int dossier_render(struct buf *out, const struct referee *referee, const struct finding_list *findings,
		   struct error *err)
{
	AUTO_BUF claims = {0};
	AUTO_BUF contract = {0};
	AUTO_BUF diff = {0};

	for (size_t i = 0; i < findings->len; i++)
		render_finding(&claims, findings->items[i], i + 1);
	if (render_contract(&contract, referee, findings, buf_span(&claims), err) < 0)
		return -1;
	render_diff(&diff, referee->change, findings, buf_span(&claims));
	brief_section(out, "The contract", buf_span(&contract));
	brief_intent(out, referee->change);
	brief_section(out, "The change", buf_span(&diff));
	buf_add(out, buf_span(&claims));
	return 0;
}
