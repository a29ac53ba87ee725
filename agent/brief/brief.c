#include "agent/brief/brief.h"

#include "agent/brief/context.h"
#include "util/redact.h"
#include "util/text.h"

#define CONTEXT_LIMIT (12 * KIB)
#define EARLIER_DIFF_LIMIT (24 * KIB)
#define KNOWN_LIMIT 40

void brief_section(struct buf *out, const char *heading, struct span body)
{
	if (span_trim(body).len)
		buf_printf(out, "%s# %s\n%.*s\n", out->len ? "\n" : "", heading,
			   SPAN_ARGS(span_trim_end(body)));
}

static void render_project(struct buf *out, const struct stack *stack)
{
	if (stack->name)
		buf_printf(out, "Stack: %s\n", stack->name);
	if (stack->versions)
		buf_printf(out, "Toolchain: %s\n", stack->versions);
	if (stack->test)
		buf_printf(out, "Suite (assay runs it for you): %s\n", stack->test);
	else
		buf_puts(out, "No test suite is known.\n");
	if (stack->hint)
		buf_printf(out, "One test: %s\n", stack->hint);
}

static void render_known(struct buf *out, const struct findings *known)
{
	for (size_t i = 0; i < MIN(known->len, KNOWN_LIMIT); i++) {
		const struct finding *finding = &known->items[i];

		buf_printf(out, "- %s:%d %s: %s", finding->path, finding->line, finding->title,
			   verdict_names[finding->verdict]);
		if (finding->verdict == VERDICT_DROPPED)
			buf_printf(out, " (%s); submit it again if you can mend it", finding->reason);
		else if (finding->verdict == VERDICT_CONFIRMED && !finding_patch(finding))
			buf_puts(out, ", but its fix is out of date; submit it again with a new one");
		buf_putc(out, '\n');
	}
}

static void render_earlier(struct buf *out, const struct change *whole)
{
	AUTO_BUF all = {0};
	AUTO_BUF redacted = {0};

	for (size_t part = 0; part < whole->parts && all.len < EARLIER_DIFF_LIMIT; part++)
		change_render(&all, whole, part);
	redact(&redacted, buf_span(&all));
	text_clip(out, buf_span(&redacted), EARLIER_DIFF_LIMIT);
}

static char *diff_heading(const struct subject *subject, size_t part)
{
	AUTO_FREE char *what =
		subject->change == subject->whole
			? xstrdup("The change")
			: xformat("The change to review: what is new since %.12s, which was reviewed",
				  subject->range->commit[SIDE_BASE].hex);

	if (subject->change->parts < 2)
		return TAKE(what);
	return xformat("%s, part %zu of %zu (other conversations review the rest)", what, part + 1,
		       subject->change->parts);
}

int brief_render(struct buf *out, const struct subject *subject, size_t part, struct error *err)
{
	const struct lab_options *lab = lab_options(subject->lab);
	const struct change *change = subject->change;
	AUTO_FREE char *heading = diff_heading(subject, part);
	AUTO_BUF contract = {0};
	AUTO_BUF project = {0};
	AUTO_BUF earlier = {0};
	AUTO_BUF diff = {0};
	AUTO_BUF context = {0};
	AUTO_BUF known = {0};

	/* The rules are always the true base's, whatever has been reviewed since. */
	if (contract_render(&contract, lab->repo, lab->range, change, part, lab->observer, err) < 0 ||
	    context_render(&context, lab->repo, subject->range, change, part, CONTEXT_LIMIT, err) < 0)
		return -1;
	render_project(&project, lab_stack(subject->lab, SIDE_HEAD));
	if (change != subject->whole)
		render_earlier(&earlier, subject->whole);
	change_render(&diff, change, part);
	render_known(&known, subject->known);

	brief_section(out, "The contract", buf_span(&contract));
	brief_section(out, "The project", buf_span(&project));
	brief_section(out, "Commit messages", buf_span(&subject->whole->messages));
	brief_section(out, "For context: the whole branch, from base to head", buf_span(&earlier));
	brief_section(out, heading, buf_span(&diff));
	brief_section(out, "Code at head beyond the diff", buf_span(&context));
	brief_section(out, "Findings that are known already", buf_span(&known));
	return 0;
}
