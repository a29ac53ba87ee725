/* cli/hook/run.c: `assay hook run`. */
#include "agent/review/apply.h"
#include "agent/review/review.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/hook/debts.h"
#include "cli/hook/forecast.h"
#include "repo/ancestry.h"
#include "report/report.h"
#include "report/words.h"
#include "util/process.h"

#define DEFAULTS STRINGS(("deadline=" PUSH_DEADLINE), "tests=affected")

struct hook {
	const struct invocation *invocation;
	struct command_context place;
	struct halt halt; /* one deadline for all the refs */
	double spent;	  /* and one budget */
	struct records blocking;
	bool has_settings, incomplete;
};

static void hook_release(struct hook *hook)
{
	records_release(&hook->blocking);
	command_context_release(&hook->place);
}

/* Notices pass by on the progress line. The record keeps them, for the reports that need them. */
static void report_quietly(void *context, enum report_kind kind, const char *text)
{
	(void)context;
	if (kind == REPORT_WAITING)
		observer_waiting(console_observer(), "%s", text);
	else
		observer_progress(console_observer(), "%s", text);
}

static int review_target(struct hook *hook, const struct target *target, struct record *out,
			 struct error *err)
{
	AUTO_SETTINGS settings = {0};
	const char *const *flags = strvec_strings(&hook->invocation->flags);
	struct observer observer = {.report = report_quietly};
	struct request request = {.repo = hook->place.repo,
				  .settings = &settings,
				  .halt = &hook->halt,
				  .observer = &observer,
				  .branch = target->branch,
				  .from_nothing = !target->base,
				  .base_is_pushed = target->base_is_pushed};

	if (settings_load(&settings, request.repo, DEFAULTS, flags, err) < 0)
		return -1;
	replace(&settings.base, xstrdup(target->base));
	replace(&settings.head, xstrdup(target->head.hex));
	settings.max_cost -= hook->spent;
	if (hook->spent > 0 && settings.max_cost <= 0)
		return error_set(err, ERROR_INPUT,
				 "the other refs of this push have used up --max-cost; push it alone");
	if (review_run(&request, out, err) < 0)
		return -1;
	if (!out->reused && out->usage.cost > 0)
		hook->spent += out->usage.cost;
	return 0;
}

static void say_passed(const struct target *target, const struct record *record)
{
	/* Most reviews of a branch note where the last one ended, which is not worth pointing out. */
	size_t notes = record->notices.len - (record->reviewed_since && record->notices.len);
	AUTO_BUF line = {0};

	if (!record->files.len) {
		console_say("%s: No confirmed bugs: together, its commits change nothing.", target->name);
		return;
	}
	words_outcome(&line, record);
	if (record->fixed.len)
		buf_printf(&line, " %zu fixed.", record->fixed.len);
	words_evidence(&line, record, words_quote);
	buf_putc(&line, ' ');
	if (record->reused)
		buf_puts(&line, "Reused at no cost");
	else
		words_spending(&line, record);
	if (record->findings.len)
		buf_puts(&line, "; see `assay show`");
	else if (notes)
		buf_printf(&line, "; %zu note%s in `assay show`", notes, plural(notes));
	console_say("%s: %s", target->name, buf_text(&line));
}

static void say_blocked(const struct record *record)
{
	struct style style = {.colour = console_has_colour(STDOUT_FILENO)};
	AUTO_BUF report = {0};

	report_text(&report, record, &style);
	buf_putc(&report, '\n');
	console_write(buf_span(&report));
}

static void say_incomplete(const struct target *target, const struct record *record)
{
	AUTO_BUF evidence = {0};

	EACH(notice, &record->notices)
		console_say("%s", *notice);
	words_evidence(&evidence, record, words_quote);
	console_say("%s: the review is incomplete: %s%s%s", target->name, record->reason,
		    evidence.len ? "\n" : "", span_trim(buf_span(&evidence)).data);
}

static void examine(struct hook *hook, const struct target *target, const struct push *push)
{
	AUTO_RECORD record = {0};
	struct error err;

	if (target->owes)
		console_say("%s: this review includes commits that were pushed without one", target->name);
	if (!hook->place.settings.no_model)
		debts_note(target, push);
	if (review_target(hook, target, &record, &err) < 0) {
		hook->incomplete = true;
		console_say("%s: the review is incomplete: %s", target->name, err.message);
		return;
	}
	if (record.model_finished)
		debts_clear(target, push);
	if (record_blocks(&record) && !target->is_debt) {
		say_blocked(&record);
		*PUSH(&hook->blocking) = TAKE(record);
	} else if (record.complete) {
		say_passed(target, &record);
	} else {
		hook->incomplete = true;
		say_incomplete(target, &record);
	}
}

/* With a bad setting nothing can be reviewed, but the push may well go on. */
static void owe_all(const struct push *push)
{
	AUTO_TARGETS targets = {0};

	if (push->repo && targets_find(&targets, push, &(struct error){0}) == 0)
		EACH(target, &targets)
			debts_note(target, push);
}

static int examine_push(struct hook *hook, struct error *err)
{
	const struct invocation *invocation = hook->invocation;
	const char *remote =
		invocation->operands.len ? invocation->operands.items[0] : getenv("PRE_COMMIT_REMOTE_NAME");
	const struct settings *settings = &hook->place.settings;
	AUTO_UPDATES updates = {0};
	AUTO_RECORDS runs = {0};
	AUTO_STRVEC damaged = {0};
	AUTO_TARGETS targets = {0};

	if (updates_read(&updates, invocation->halt, err) < 0)
		return -1;
	if (!updates.len)
		return 0;
	int opened = command_context_open(&hook->place, invocation, DEFAULTS, err);

	struct push push = {
		.repo = hook->place.repo,
		.remote = remote ? remote : "origin",
		.base = settings->base,
		.updates = &updates,
		.runs = &runs,
	};

	if (opened < 0) {
		owe_all(&push);
		return -1;
	}
	hook->has_settings = true;
	hook->halt.deadline = settings->deadline > 0 ? clock_seconds() + settings->deadline : 0;
	repo_heed(push.repo, &hook->halt);
	store_load_runs(&runs, repo_common_folder(push.repo), &damaged);
	if (push.base && repo_resolve(push.repo, &(struct oid){0}, push.base, err) < 0)
		console_say("ignoring assay.base: %s", err->message);
	if (targets_find(&targets, &push, err) < 0)
		return -1;
	if (!settings->no_model)
		debts_add_targets(&targets, &push);
	EACH(target, &targets)
		examine(hook, target, &push);
	return 0;
}

/* What the report's `assay apply` needs first, if anything. */
static void advise(struct repo *repo, const struct record *record)
{
	AUTO_EDITS left = {0};
	struct error err;

	if (!record->patch)
		return;
	if (!ancestry_contains(repo, "HEAD", record->head))
		console_say("%s is not checked out; switch to it before `assay apply`",
			    record->branch ? record->branch : record->head);
	else if (apply_plan_fix(&left, repo, record, NULL, &err) == 0 && !left.len)
		console_say(
			"the fix is in your work tree, but not in the commit that was pushed; commit it first");
}

static int block(const struct hook *hook)
{
	repo_heed(hook->place.repo, NULL);
	EACH(record, &hook->blocking) {
		/* So that a bare `assay apply` means this review, and not a clean one of a later ref. */
		store_mark_used(record);
		advise(hook->place.repo, record);
	}
	console_say("the push is stopped. To push anyway: git push --no-verify");
	return EXIT_BLOCKED;
}

/* The trouble may be that the repository or another setting cannot be read. Then git itself is asked. */
static bool is_strict(const struct hook *hook)
{
	struct process config = {.argv = STRINGS("git", "config", "--type=bool", "assay.strict")};
	AUTO_BUF value = {0};

	if (hook->has_settings)
		return hook->place.settings.strict;
	process_output(&value, &config, &(struct error){0});
	return hook->place.settings.strict || strvec_has(&hook->invocation->flags, "strict=true") ||
	       span_starts(buf_span(&value), "true");
}

static int run(const struct invocation *invocation)
{
	AUTO(hook_release) struct hook hook = {.invocation = invocation, .halt.parent = invocation->halt};
	struct error err;

	/* Stdout is git's, and tools read what `git push --porcelain` writes there. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (examine_push(&hook, &err) < 0) {
		hook.incomplete = true;
		console_say("the review is incomplete: %s", err.message);
	}
	if (hook.blocking.len)
		return block(&hook);
	if (!hook.incomplete)
		return EXIT_CLEAN;
	if (halt_check(invocation->halt, &err) < 0)
		return EXIT_INCOMPLETE;
	if (!is_strict(&hook)) {
		console_say("this is not a clean result, but the push may go on; assay.strict would stop it");
		return EXIT_CLEAN;
	}
	console_say("the push is stopped, since assay.strict is set. To push anyway: git push --no-verify");
	return EXIT_INCOMPLETE;
}

const struct command hook_run_command = {
	.name = "hook run",
	.operands = "[REMOTE [URL]]",
	.most_operands = 2,
	.summary = "review the refs of a push; the hook runs this",
	.description = "Reads what git gives a pre-push hook, and reviews each commit that is new to\n"
		       "the remote. The deadline, 240 seconds unless set, and the cost limit each\n"
		       "cover the whole push.\n"
		       "\n"
		       "Exits with 1 for a confirmed bug. An incomplete review warns and exits with 0,\n"
		       "or with 3 under --strict.",
	.settings = "base " MODEL_SETTINGS "no-model " SANDBOX_SETTINGS "tests skip block-at strict",
	.run = run,
};
