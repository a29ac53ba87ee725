/* cli/review.c: `assay review`. */
#include "agent/review/review.h"
#include "cli/command.h"
#include "cli/console.h"

static int run(const struct invocation *invocation)
{
	AUTO_COMMAND_CONTEXT context = {0};
	AUTO_RECORD record = {0};
	struct error err;

	if (command_context_open(&context, invocation, NULL, &err) < 0 ||
	    review_run(&context.request, &record, &err) < 0)
		return run_failed(&err);
	command_print_report(&record, &context.settings);
	if (record_blocks(&record))
		return EXIT_BLOCKED;
	return record.complete ? EXIT_CLEAN : EXIT_INCOMPLETE;
}

const struct command review_command = {
	.name = "review",
	.summary = "review this branch, and report the bugs that a test confirms",
	.description = "Sends the change to a model, runs its proofs in a sandbox, and reports the bugs\n"
		       "that they confirm, each with a verified fix. Your files are never touched.\n"
		       "\n"
		       "The key comes from OPENROUTER_API_KEY, OPENAI_API_KEY or, for any other URL,\n"
		       "ASSAY_API_KEY. Options can be kept in git config: assay.model, assay.maxCost.\n"
		       "\n"
		       "Exits with 0 if nothing blocks, 1 for a confirmed bug, 2 for a usage error and\n"
		       "3 if the review is incomplete.",
	.settings = RANGE_SETTINGS MODEL_SETTINGS "no-model replay resume " SANDBOX_SETTINGS
						  "tests skip block-at " REPORT_SETTINGS,
	.run = run,
};
