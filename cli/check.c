/* cli/check.c: `assay check`. */
#include "agent/review/check.h"
#include "cli/command.h"
#include "cli/console.h"

static int run(const struct invocation *invocation)
{
	const char *repro = invocation_option(invocation, "repro");
	AUTO_COMMAND_CONTEXT context = {0};
	AUTO_RECORD record = {0};
	struct error err;

	if (!span_trim(span_of(repro)).len)
		return usage_error(
			"check needs --repro CMD: a command that fails before the change, and passes after it");
	if (command_context_open(&context, invocation, NULL, &err) < 0 ||
	    check_run(&context.request, repro, &record, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	command_print_report(&record, &context.settings);
	return record.complete && !record.findings.len ? EXIT_CLEAN : EXIT_BLOCKED;
}

const struct command check_command = {
	.name = "check",
	.summary = "prove that a change fixes what it says, with no model",
	.description = "Runs the repro in the sandbox: it must fail on base and pass on head, and the\n"
		       "suite must hold. Base gets head's changed test files, so the repro may be a\n"
		       "test that the change adds. Needs no key.\n"
		       "\n"
		       "Exits with 0 if the fix is proven, and otherwise with 1.",
	.settings = RANGE_SETTINGS SANDBOX_SETTINGS "format out",
	.options = (const struct option[]){{"repro", "CMD", "fails while the bug is there"}, {0}},
	.run = run,
};
