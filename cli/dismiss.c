/* cli/dismiss.c: `assay dismiss`. */
#include "agent/record/store.h"
#include "agent/review/shared.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/stored.h"
#include "util/text.h"

#define NO_REASON "no reason was given"

static void describe(struct buf *out, const char *lead, const struct finding *finding)
{
	buf_printf(out, "%s%s: ", lead, finding->id);
	text_one_line(out, span_of(finding->title));
	buf_putc(out, '\n');
}

/* What is dismissed in this clone, and in the work tree's files. */
struct dismissed {
	struct findings own, shared;
};

static void dismissed_release(struct dismissed *dismissed)
{
	findings_release(&dismissed->own);
	findings_release(&dismissed->shared);
}

static void dismissed_load(struct dismissed *out, struct repo *repo, const struct observer *observer)
{
	AUTO_STRVEC damaged = {0};

	store_load_dismissals(&out->own, repo_common_folder(repo), &damaged);
	shared_list(&out->shared, repo, &damaged);
	EACH(message, &damaged)
		observer_notice(observer, "a dismissal is left out: %s", *message);
}

static const struct finding *find_by_id(const struct dismissed *dismissed, const char *id)
{
	const struct finding *own = findings_find(&dismissed->own, id);

	return own ? own : findings_find(&dismissed->shared, id);
}

/* A dismissal outlives its run. `*out` is left NULL if no id starts with `name`. */
static int find_by_name(const struct finding **out, const struct dismissed *dismissed, const char *name,
			struct error *err)
{
	for (int shared = 0; shared < 2 && stored_is_finding(name); shared++) {
		EACH(dismissal, shared ? &dismissed->shared : &dismissed->own) {
			if (!starts_with(dismissal->id, name))
				continue;
			if (*out && !streq((*out)->id, dismissal->id))
				return error_set(err, ERROR_INPUT, "'%s' could be %s or %s; give more of it",
						 name, (*out)->id, dismissal->id);
			*out = dismissal;
		}
	}
	return 0;
}

static int share(struct buf *out, struct repo *repo, const struct finding *finding, const char *reason,
		 struct error *err)
{
	AUTO_FREE char *path = NULL;

	if (!span_trim(span_of(reason)).len || streq(reason, NO_REASON))
		return error_set(err, ERROR_INPUT,
				 "your colleagues will want to know why; add --reason TEXT");
	if (shared_write(&path, repo, finding, reason, err) < 0)
		return -1;
	bool is_ignored =
		repo_git(repo, NULL, STRINGS("check-ignore", "-q", "--", path), &(struct error){0}) == 0;

	buf_printf(out, "To make that hold for your colleagues and CI, commit %s%s\n", path,
		   is_ignored ? "\nGit ignores that file, so it needs `git add -f`." : "");
	return 0;
}

static int dismiss(struct buf *out, struct repo *repo, const struct dismissed *dismissed,
		   const struct invocation *invocation, struct error *err)
{
	const char *name = invocation_operand(invocation, 0), *reason = invocation_operand(invocation, 1);
	const struct finding *finding = NULL;
	struct finding *stored;
	AUTO_RECORD record = {0};
	AUTO_BUF sharing = {0};

	if (stored_finding(&record, &stored, repo, name, err) == 0)
		finding = stored;
	else if (find_by_name(&finding, dismissed, name, err) < 0 || !finding)
		return -1;
	if (!finding_is_proven(finding))
		return error_set(err, ERROR_INPUT, "no test confirmed %s, so it blocks nothing", finding->id);
	if (!reason)
		reason = invocation_option(invocation, "reason");
	if (!reason)
		reason = finding_verdict(finding) == VERDICT_DISMISSED ? finding_reason(finding) : NO_REASON;
	if ((invocation_option(invocation, "share") && share(&sharing, repo, finding, reason, err) < 0) ||
	    store_dismiss(repo_common_folder(repo), finding, reason, err) < 0)
		return -1;
	describe(out, "Dismissed ", finding);
	buf_printf(out, "It no longer blocks. To take that back: assay dismiss --undo %s\n%s", finding->id,
		   buf_text(&sharing));
	return 0;
}

/* It is looked for by its own id first, then by a finding that it covers. */
static int undo(struct buf *out, struct repo *repo, const struct dismissed *dismissed, const char *name,
		struct error *err)
{
	const struct finding *found = NULL;
	AUTO_RECORD record = {0};
	AUTO_STRVEC removed = {0};
	struct finding *covered;

	if (find_by_name(&found, dismissed, name, err) < 0)
		return -1;
	if (!found && stored_finding(&record, &covered, repo, name, err) == 0)
		found = find_by_id(dismissed, covered->dismissal.id);
	if (!found)
		return error_set(err, ERROR_INPUT,
				 "'%s' is not dismissed; `assay dismiss --list` shows what is", name);
	if (shared_remove(&removed, repo, found->id, err) < 0 ||
	    (findings_find(&dismissed->own, found->id) &&
	     store_undo_dismissal(repo_common_folder(repo), found->id, err) < 0))
		return -1;
	describe(out, "No longer dismissed ", found);
	EACH(path, &removed) {
		buf_puts(out, "Removed ");
		text_one_line(out, span_of(*path));
		buf_puts(out, "; a commit that has it is still covered, so commit the removal.\n");
	}
	return 0;
}

static void list_one(struct buf *out, const struct finding *dismissal, const char *label)
{
	describe(out, "", dismissal);
	buf_printf(out, "  %s: ", label);
	text_one_line(out, span_of(finding_reason(dismissal)));
	buf_putc(out, '\n');
}

static void list(struct buf *out, const struct dismissed *dismissed)
{
	EACH(dismissal, &dismissed->own)
		if (!findings_find(&dismissed->shared, dismissal->id))
			list_one(out, dismissal, "because");
	EACH(dismissal, &dismissed->shared)
		list_one(out, dismissal, "shared, because");
	if (!out->len)
		console_say("nothing is dismissed here");
}

static int run(const struct invocation *invocation)
{
	const char *name = invocation_operand(invocation, 0);
	bool listing = invocation_option(invocation, "list");
	AUTO_REPO *repo = NULL;
	AUTO(dismissed_release) struct dismissed dismissed = {0};
	AUTO_BUF text = {0};
	struct error err;
	int status = 0;

	if (listing == (name != NULL))
		return usage_error(
			"dismiss needs either a finding's id, which `assay show` gives, or --list");
	if (repo_open(&repo, NULL, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	dismissed_load(&dismissed, repo, invocation->observer);
	if (listing)
		list(&text, &dismissed);
	else if (invocation_option(invocation, "undo"))
		status = undo(&text, repo, &dismissed, name, &err);
	else
		status = dismiss(&text, repo, &dismissed, invocation, &err);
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
		       "reviews, on whatever line and under whatever title it is reported.\n"
		       "\n"
		       "With --share it is also written under .assay-dismissed/. Once that file is\n"
		       "committed, it holds for your colleagues and for CI.",
	.options = (const struct option[]){{"reason", "TEXT", "why it is meant"},
					   {"share", NULL, "also write it to a file that you can commit"},
					   {"undo", NULL, "take the dismissal back"},
					   {"list", NULL, "list the dismissals"},
					   {0}},
	.run = run,
};
