/* cli/sandbox.c: `assay sandbox`. */
#include "agent/review/exec.h"
#include "cli/command.h"
#include "cli/console.h"
#include "util/text.h"

/* One word is a command line; several are a program and its arguments. */
static void join_command(struct buf *out, const struct strvec *words)
{
	if (words->len == 1) {
		buf_puts(out, words->items[0]);
		return;
	}
	EACH(word, words) {
		text_shell_word(out, *word);
		buf_putc(out, ' ');
	}
}

static int run(const struct invocation *invocation)
{
	AUTO_COMMAND_CONTEXT context = {0};
	AUTO_SANDBOX_RESULT result = {0};
	AUTO_BUF command = {0};
	AUTO_BUF printable = {0};
	struct error err;

	if (!invocation->operands.len)
		return usage_error("sandbox needs a command, as in `assay sandbox -- make test`");
	join_command(&command, &invocation->operands);
	if (command_context_open(&context, invocation, NULL, &err) < 0 ||
	    exec_run(&context.request, buf_text(&command), &result, &err) < 0)
		return run_failed(&err);
	text_printable(&printable, buf_span(&result.output));
	console_write(buf_span(&printable));
	if (!result.timed_out)
		return result.status;
	console_say("the command ran out of time; raise --test-timeout");
	return STATUS_TIMED_OUT;
}

const struct command sandbox_command = {
	.name = "sandbox",
	.operands = "-- CMD...",
	.most_operands = SIZE_MAX,
	.summary = "run one command where the model's commands run",
	.description = "Sets the project up as a review would, and runs CMD in a fresh copy of head.\n"
		       "Nothing that it writes is kept. Its output is printed when it ends, redacted.\n"
		       "\n"
		       "Exits with the command's status, or with 124 if it ran out of time.",
	.settings = RANGE_SETTINGS SANDBOX_SETTINGS,
	.run = run,
};
