/* cli/verify.c: `assay verify`. */
#include "agent/review/verify.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/stored.h"

/* Someone who has just run `assay apply` expects the fix to count. */
static void warn_of_uncommitted(const struct command_context *place)
{
	AUTO_BUF changes = {0};

	if (!place->settings.head && !place->settings.worktree && !place->settings.staged)
		repo_git(place->repo, &changes, STRINGS("status", "--porcelain", "--untracked-files=no"),
			 &(struct error){0});
	if (changes.len)
		console_say("that was HEAD, without your uncommitted changes; --worktree includes them");
}

static int run(const struct invocation *invocation)
{
	const char *name = invocation_operand(invocation, 0);
	AUTO_COMMAND_CONTEXT place = {0};
	AUTO_RECORD saved = {0};
	AUTO_RECORD record = {0};
	struct finding *only = NULL;
	struct error err;

	if (command_context_open(&place, invocation, NULL, &err) < 0 ||
	    stored_either(&saved, &only, place.repo, name, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	place.request.with_open_proofs = !name;
	if (verify_run(&place.request, &saved, only, &record, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	command_print_report(&record, &place.settings);
	if (record.findings.len)
		warn_of_uncommitted(&place);
	return record.complete && !record.findings.len ? EXIT_CLEAN : EXIT_BLOCKED;
}

const struct command verify_command = {
	.name = "verify",
	.operands = "[RUN | FINDING]",
	.most_operands = 1,
	.summary = "run a review's saved proofs again, with no model",
	.description = "Runs the proofs of a review's confirmed findings on HEAD, in the sandbox. RUN is\n"
		       "as for `assay show`, so it may be a receipt from another clone. Needs no key.\n"
		       "\n"
		       "Exits with 0 if every proof passes, and with 1 if one fails or cannot run.",
	.settings = "head staged worktree " SANDBOX_SETTINGS "format out",
	.run = run,
};
