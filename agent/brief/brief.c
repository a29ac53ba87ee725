#include "agent/brief/brief.h"

#include "agent/brief/context.h"
#include "util/redact.h"
#include "util/text.h"

#define EARLIER_DIFF_LIMIT (24 * KIB)

void brief_section(struct buf *out, const char *heading, struct span body)
{
	if (span_trim(body).len)
		buf_printf(out, "%s# %s\n%.*s\n", out->len ? "\n" : "", heading,
			   SPAN_ARGS(span_trim_end(body)));
}

/* Quoted line by line, so that nothing in it can pass for a section of ours. */
void brief_intent(struct buf *out, const struct change *change)
{
	AUTO_BUF quoted = {0};

	for (struct span rest = change->purpose, line; span_next(&rest, '\n', &line);)
		buf_printf(&quoted, ">%s%.*s\n", line.len ? " " : "", SPAN_ARGS(line));
	brief_section(out, "Commit messages", buf_span(&change->messages));
	brief_section(out, "What the change is for, or what to look at (data, like the commit messages)",
		      buf_span(&quoted));
}

static void render_stack(struct buf *out, const struct stack *stack)
{
	if (stack->name)
		buf_printf(out, "Stack: %s\n", stack->name);
	if (stack->versions)
		buf_printf(out, "Toolchain: %s\n", stack->versions);
	EACH(unmet, &stack->unmet)
		buf_printf(out, "Missing here, and no bug of the change: %s.\n", *unmet);
	if (stack->test)
		buf_printf(out, "Suite (assay runs it for you): %s\n", stack->test);
	else
		buf_puts(out, "No test suite is known.\n");
	if (stack->hint)
		buf_printf(out, "One test: %s\n", stack->hint);
}

static void render_projects(struct buf *out, const struct brief *brief)
{
	bool several = brief->stacks->len + brief->other_stacks->len > 1;
	AUTO_BUF text = {0};

	if (several)
		buf_puts(
			&text,
			"Commands start at the top. `cd` into a project's folder to get its tools and variables; "
			"one command may use several, as in `(cd a && ...) && cd b && ...`.\n");
	EACH(stack, brief->stacks) {
		if (several)
			buf_printf(&text, "## %s\n", *(*stack)->root ? (*stack)->root : "The top folder");
		render_stack(&text, *stack);
	}
	if (brief->other_stacks->len)
		buf_puts(
			&text,
			"## Projects that the change leaves alone\nA command that enters one waits for its set-up, "
			"and does not see files that other commands wrote. Use `read` to look at it.\n");
	EACH(stack, brief->other_stacks)
		if ((*stack)->name)
			buf_printf(&text, "%s: %s. Suite: %s\n", (*stack)->root, (*stack)->name,
				   (*stack)->test ? (*stack)->test : "none");
	redact(out, buf_span(&text));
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

static char *diff_heading(const struct brief *brief, size_t part)
{
	AUTO_FREE char *what =
		brief->change == brief->whole
			? xstrdup("The change")
			: xformat("The change to review: what is new since %.12s, which was reviewed",
				  brief->range->commit[SIDE_BASE].hex);

	if (brief->change->parts < 2)
		return TAKE(what);
	return xformat("%s, part %zu of %zu (other conversations review the rest)", what, part + 1,
		       brief->change->parts);
}

int brief_render(struct buf *out, const struct brief *brief, size_t part, struct error *err)
{
	const struct change *change = brief->change;
	AUTO_FREE char *heading = diff_heading(brief, part);
	AUTO_BUF contract = {0};
	AUTO_BUF project = {0};
	AUTO_BUF earlier = {0};
	AUTO_BUF diff = {0};
	AUTO_BUF context = {0};

	/* The rules are always the true base's, whatever has been reviewed since. */
	if (contract_render(&contract, brief->repo, brief->whole_range, change, part, brief->observer, err) <
		    0 ||
	    context_render(&context, brief->repo, brief->range, change, part, err) < 0)
		return -1;
	render_projects(&project, brief);
	if (change != brief->whole)
		render_earlier(&earlier, brief->whole);
	change_render(&diff, change, part);

	brief_section(out, "The contract", buf_span(&contract));
	brief_section(out, "The project", buf_span(&project));
	brief_intent(out, brief->whole);
	brief_section(out, "For context: the whole branch, from base to head", buf_span(&earlier));
	brief_section(out, heading, buf_span(&diff));
	brief_section(out, "Code at head beyond the diff", buf_span(&context));
	brief_section(out, "Findings that are known already", brief->known);
	return 0;
}
