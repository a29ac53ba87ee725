/* agent/loop/run_tools.c: `shell` and `compare`. */
#include "agent/loop/tools.h"
#include "agent/record/finding.h"
#include "util/diff.h"
#include "util/parallel.h"
#include "util/text.h"

#define DEFAULT_SECONDS 120
#define LONGEST_SECONDS 600
#define ANSWER_LIMIT (10 * KIB)
#define SCRATCH_WORKSPACE 1

static void add_status(struct buf *out, const struct sandbox_result *result)
{
	if (result->timed_out)
		buf_printf(out, "timed out after %.0f s", result->seconds);
	else
		buf_printf(out, "exit status %d", result->status);
}

int tool_shell(struct buf *out, const struct loop *loop, const cJSON *arguments, struct error *err)
{
	struct trial trial = {.purpose = "shell", .side = SIDE_HEAD, .scratch = SCRATCH_WORKSPACE};
	AUTO_SANDBOX_RESULT result = {0};

	trial.timeout =
		json_get(arguments, "timeout") ? json_number(arguments, "timeout", 0) : DEFAULT_SECONDS;
	if (trial.timeout <= 0)
		return error_set(err, ERROR_INPUT, "'timeout' must be a positive number of seconds");
	trial.timeout = fmin(trial.timeout, LONGEST_SECONDS);
	if (json_need_text(&trial.command, arguments, "command", err) < 0 ||
	    lab_run(loop->referee->lab, &trial, &result, err) < 0)
		return -1;
	text_clip(out, buf_span(&result.output), ANSWER_LIMIT);
	buf_end_line(out);
	add_status(out, &result);
	return 0;
}

struct comparison {
	struct lab *lab;
	struct trial trial;
	struct sandbox_result results[2];
};

static void comparison_release(struct comparison *comparison)
{
	sandbox_result_release(&comparison->results[SIDE_BASE]);
	sandbox_result_release(&comparison->results[SIDE_HEAD]);
}

static int run_side(void *context, size_t side, struct error *err)
{
	struct comparison *comparison = context;
	struct trial trial = comparison->trial;

	trial.side = (enum side)side;
	return lab_run(comparison->lab, &trial, &comparison->results[side], err);
}

static void add_lines(struct buf *out, const char *label, struct span lines)
{
	AUTO_BUF clipped = {0};

	text_clip(&clipped, lines, ANSWER_LIMIT / 3);
	for (struct span rest = buf_span(&clipped), line; span_next_line(&rest, &line);)
		buf_printf(out, "%s| %.*s\n", label, SPAN_ARGS(line));
}

static void add_differences(struct buf *out, struct span base, struct span head)
{
	AUTO_DIFFERENCES differences = {0};
	size_t shown = 0;

	diff_lines(&differences, base, head);
	if (!differences.len) {
		buf_puts(out, "The outputs are the same:\n");
		text_clip(out, head, ANSWER_LIMIT / 3);
		return;
	}
	for (; shown < differences.len && out->len < ANSWER_LIMIT / 2; shown++) {
		buf_printf(out, "At line %zu:\n", differences.items[shown].new_line + 1);
		add_lines(out, "base", differences.items[shown].removed);
		add_lines(out, "head", differences.items[shown].added);
	}
	if (shown < differences.len)
		buf_printf(out, "And %zu more differences.\n", differences.len - shown);
	/* What both sides print alike may still be wrong in new code. */
	buf_puts(out, "Head's output:\n");
	text_clip(out, head, ANSWER_LIMIT / 4);
}

int tool_compare(struct buf *out, const struct loop *loop, const cJSON *arguments, struct error *err)
{
	AUTO_EDITS files = {0};
	AUTO(comparison_release)
	struct comparison comparison = {
		.lab = loop->referee->lab,
		.trial = {.purpose = "compare", .edits = &files, .timeout = DEFAULT_SECONDS}};
	const struct sandbox_result *base = &comparison.results[SIDE_BASE],
				    *head = &comparison.results[SIDE_HEAD];

	if (json_need_text(&comparison.trial.command, arguments, "command", err) < 0 ||
	    files_from_json(&files, arguments, "files", err) < 0)
		return -1;
	if (parallel_try(2, 2, run_side, &comparison, err) < 0)
		return -1;
	buf_puts(out, "base: ");
	add_status(out, base);
	buf_puts(out, "; head: ");
	add_status(out, head);
	buf_putc(out, '\n');
	add_differences(out, buf_span(&base->output), buf_span(&head->output));
	return 0;
}
