/* cli/dismiss.c: `assay dismiss`. */
#include "agent/review/history.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/stored.h"
#include "util/text.h"

static void describe(struct buf *out, const char *lead, const struct finding *finding)
{
	buf_printf(out, "%s%s: ", lead, finding->id);
	text_one_line(out, span_of(finding->title));
	buf_putc(out, '\n');
}

static int dismiss(struct buf *out, struct repo *repo, const char *name, const char *reason,
		   struct error *err)
{
	AUTO_RECORD record = {0};
	struct finding *finding;

	if (stored_finding(&record, &finding, repo, name, err) < 0)
		return -1;
	if (!finding_is_proven(finding))
		return error_set(err, ERROR_INPUT, "no test confirmed %s, so it blocks nothing", finding->id);
	if (!reason)
		reason = finding_verdict(finding) == VERDICT_DISMISSED ? finding_reason(finding)
								       : "no reason was given";
	if (store_dismiss(repo_common_folder(repo), finding, reason, err) < 0)
		return -1;
	describe(out, "Dismissed ", finding);
	buf_printf(out, "It no longer blocks. To take that back: assay dismiss --undo %s\n", finding->id);
	return 0;
}

/* A dismissal outlives its run, so it is looked for by its own id first, then by a finding that it covers. */
static int undo(struct buf *out, struct repo *repo, const struct findings *dismissals, const char *name,
		struct error *err)
{
	const struct finding *found = NULL;
	AUTO_RECORD record = {0};
	struct finding *covered;

	EACH(dismissal, dismissals) {
		if (!stored_is_finding(name) || !starts_with(dismissal->id, name))
			continue;
		if (found)
			return error_set(err, ERROR_INPUT, "'%s' could be %s or %s; give more of it", name,
					 found->id, dismissal->id);
		found = dismissal;
	}
	if (!found && stored_finding(&record, &covered, repo, name, err) == 0)
		found = findings_find(dismissals, covered->dismissal.id);
	if (!found)
		return error_set(err, ERROR_INPUT,
				 "'%s' is not dismissed; `assay dismiss --list` shows what is", name);
	if (store_undo_dismissal(repo_common_folder(repo), found->id, err) < 0)
		return -1;
	describe(out, "No longer dismissed ", found);
	return 0;
}

static void list(struct buf *out, const struct findings *dismissals)
{
	EACH(dismissal, dismissals) {
		describe(out, "", dismissal);
		buf_puts(out, "  because: ");
		text_one_line(out, span_of(finding_reason(dismissal)));
		buf_putc(out, '\n');
	}
	if (!dismissals->len)
		console_say("nothing is dismissed here");
}

static int run(const struct invocation *invocation)
{
	const char *name = invocation_operand(invocation, 0);
	const char *reason = invocation_operand(invocation, 1);
	bool listing = invocation_option(invocation, "list");
	AUTO_REPO *repo = NULL;
	AUTO_HISTORY history = {0};
	AUTO_BUF text = {0};
	struct error err;
	int status = 0;

	if (listing == (name != NULL))
		return usage_error(
			"dismiss needs either a finding's id, which `assay show` gives, or --list");
	if (repo_open(&repo, NULL, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	history_load(&history, repo, invocation->observer);
	if (!reason)
		reason = invocation_option(invocation, "reason");
	if (listing)
		list(&text, &history.dismissals);
	else if (invocation_option(invocation, "undo"))
		status = undo(&text, repo, &history.dismissals, name, &err);
	else
		status = dismiss(&text, repo, name, reason, &err);
	if (status < 0)
		return console_fail(&err, EXIT_USAGE);
	console_write(buf_span(&text));
	return EXIT_CLEAN;
}

const struct command dismiss_command = {
	.name = "dismiss",
	.operands = "FINDING [REASON]",
	.most_operands = 2,
	.summary = "say that a finding is meant, so that it stops blocking",
	.description = "Dismisses a finding in this clone. The dismissal covers the same bug in later\n"
		       "reviews, on whatever line and under whatever title it is reported.",
	.options = (const struct option[]){{"reason", "TEXT", "why it is meant"},
					   {"undo", NULL, "take the dismissal back"},
					   {"list", NULL, "list the dismissals"},
					   {0}},
	.run = run,
};
