#include "agent/review/review.h"

#include "agent/change/keys.h"
#include "agent/lab/meter.h"
#include "agent/loop/challenge.h"
#include "agent/loop/turn.h"
#include "agent/referee/regression.h"
#include "agent/review/backlog.h"
#include "agent/review/client.h"
#include "agent/review/conclude.h"
#include "agent/review/progress.h"
#include "agent/review/prune.h"
#include "agent/review/purpose.h"
#include "agent/review/reuse.h"
#include "agent/review/shared.h"
#include "project/file_kind.h"
#include "repo/tree.h"
#include "repo/uncommitted.h"
#include "util/parallel.h"

#define OTHER_PROJECTS_TOLD 8
#define SANDBOX_POLL_SECONDS 0.002

struct review {
	struct session session;
	struct history history;
	const struct record *outdated; /* see reuse_review */
	struct change whole;

	/* What the model is shown, when an earlier commit has been reviewed. */
	struct range recent_range;
	struct change recent;

	struct stacks stacks, other_stacks; /* see struct brief */

	struct llm *llm;
	struct halt model_halt; /* requested when the lab fails, since nothing could be confirmed any more */
	struct progress progress;
	struct backlog backlog;
};

static void review_release(struct review *review)
{
	llm_release(&review->llm);
	array_release(&review->stacks);
	array_release(&review->other_stacks);
	backlog_release(&review->backlog);
	change_release(&review->recent);
	change_release(&review->whole);
	history_release(&review->history);
	session_release(&review->session);
}

/* A missing key is no usage error: the suite is still compared, and the review is incomplete. */
static int open_model(struct review *review, struct error *err)
{
	struct session *session = &review->session;
	struct llm_options options = client_options_in(session, &review->model_halt);

	review->model_halt.parent = &session->halt;
	return llm_open(&review->llm, &options, err);
}

static void give_up(struct review *review, const struct error *err)
{
	record_fail(review->session.record, "%s", err->message);
	review->model_halt.requested = true;
}

/* This and the next run while the model thinks. With a lab but no suite, it can still prove things. */
static void run_suites(void *context)
{
	struct session *session = context;
	struct error err;

	if (regression_look(&session->referee, &err) < 0)
		record_fail(session->record, "%s", err.message);
}

/* Base gets ready now, since any finding will need it. */
static void prepare_for_proofs(void *context)
{
	struct review *review = context;
	struct lab *lab = review->session.lab;
	struct error err;

	if (lab_ready(lab, SIDE_HEAD, &err) < 0 || (review->llm && lab_try_sandbox(lab, &err) < 0) ||
	    backlog_judge_others(&review->backlog, &err) < 0 ||
	    (review->llm && lab_ready(lab, SIDE_BASE, &err) < 0))
		give_up(review, &err);
}

static size_t text_size(const struct change *change)
{
	size_t size = 0;

	EACH(file, &change->files)
		size += file->text.len;
	return size;
}

static void list_stacks(struct review *review)
{
	struct lab *lab = review->session.lab;
	const struct lab_projects *in_use = lab_in_use(lab);

	EACH(project, lab_all_projects(lab)) {
		if (review->stacks.len < in_use->len && in_use->items[review->stacks.len] == project)
			*PUSH(&review->stacks) = lab_stack(lab, project, SIDE_HEAD);
		else if (review->llm && *project->root && project->sources &&
			 review->other_stacks.len < OTHER_PROJECTS_TOLD)
			*PUSH(&review->other_stacks) = lab_stack(lab, project, SIDE_HEAD);
	}
}

static struct brief choose_brief(struct review *review)
{
	struct session *session = &review->session;
	const struct request *request = session->request;
	struct brief brief = {
		.repo = request->repo,
		.observer = &session->observer,
		.stacks = &review->stacks,
		.other_stacks = &review->other_stacks,
		.whole = &review->whole,
		.whole_range = &session->range,
		.change = &review->whole,
		.range = &session->range,
	};

	if (review->progress.why_unread || !reuse_is_allowed(request) ||
	    !history_since(&review->recent_range, &review->history, session) ||
	    change_load(&review->recent, request->repo, &review->recent_range,
			strvec_strings(&request->settings->skip), &(struct error){0}) < 0 ||
	    text_size(&review->recent) > 2 * text_size(&review->whole))
		return brief;
	session->record->reviewed_since = xstrdup(review->recent_range.commit[SIDE_BASE].hex);
	observer_notice(&session->observer, "%.12s was reviewed before, %s", session->record->reviewed_since,
			review->recent.files.len
				? "so the model reviews what is new since then"
				: "or the same change on another base was, so only the tests run");
	brief.change = &review->recent;
	brief.range = &review->recent_range;
	return brief;
}

static void resume(struct review *review)
{
	struct record *record = review->session.record;
	const struct record *interrupted = history_interrupted(&review->history, record);

	if (!interrupted) {
		observer_notice(&review->session.observer,
				"no review of these commits was interrupted, so this one starts afresh");
		return;
	}
	bool same_settings = streq(interrupted->settings_key, record->settings_key) &&
			     !interrupted->replayed && !record->replayed;

	backlog_resume(&review->backlog, interrupted, same_settings);
	if (!same_settings)
		return;
	progress_resume(&review->progress, interrupted);
	record->summary = xstrdup(interrupted->summary);
}

/* Nothing is spent before the sandbox has run a command. If it cannot, prepare_for_proofs halts this. */
static void await_sandbox(struct review *review)
{
	while (!lab_sandbox_works(review->session.lab) &&
	       halt_sleep(&review->model_halt, SANDBOX_POLL_SECONDS, &(struct error){0}) == 0)
		continue;
}

static void consult_model(struct review *review, struct brief brief)
{
	struct session *session = &review->session;
	const struct settings *settings = session->request->settings;
	struct progress *progress = &review->progress;
	struct loop loop = {
		.llm = review->llm,
		.referee = &session->referee,
		.halt = &session->halt,
		.max_turns = settings->max_turns,
		.challenges = !settings->no_challenge,
	};
	AUTO_BUF known = {0};
	struct error err;

	loop_list_known(&known, &review->backlog.known);
	brief.known = buf_span(&known);
	if (loop.challenges)
		loop.reserve = challenge_reserve(review->llm, &review->whole, settings->max_cost);
	while (progress->parts_done < brief.change->parts) {
		AUTO_TURN_STATE state = {0};

		if (loop_review(&loop, &brief, progress->parts_done, &state, &err) < 0) {
			record_fail(session->record, "%s", err.message);
			return;
		}
		progress->parts_done++;
		progress_save(progress);
		record_checkpoint(session->record);
		if (progress->parts_done == brief.change->parts && loop_merge_fixes(&loop, &state, &err) < 0)
			observer_notice(&session->observer, "the conflicting fixes could not be merged: %s",
					err.message);
	}
}

/* Tells the suites what has changed, so that they can select tests by it and measure it. */
static void focus_suites(struct review *review)
{
	struct session *session = &review->session;
	struct strvec *changed = &session->suites.narrowed.changed;

	if (!tree_changed_paths(changed, session->request->repo, &session->range.tree[SIDE_BASE],
				&session->range.tree[SIDE_HEAD]))
		strvec_release(changed);
	session->suites.options.meter = meter_open(session->lab, &review->whole);
}

static void investigate(struct review *review, const struct brief *brief)
{
	struct session *session = &review->session;
	struct loop challenger = {.llm = review->llm,
				  .referee = &session->referee,
				  .halt = &session->halt,
				  .challenges = review->llm && !session->request->settings->no_challenge};
	struct task suites, preparation;
	struct error err;

	focus_suites(review);
	task_start(&suites, run_suites, session);
	task_start(&preparation, prepare_for_proofs, review);
	if (backlog_judge_open(&review->backlog, &err) < 0)
		give_up(review, &err);
	if (review->llm) {
		await_sandbox(review);
		consult_model(review, *brief);
	}
	challenge_early_until(&challenger, &preparation);
	/* The challenge needs no lab, and what was confirmed should not block without it. */
	review->model_halt.requested = false;
	review_decide_findings(session, &review->history.dismissals, &challenger);
	task_wait(&suites);
	review_conclude(session, &review->history.dismissals);
	meter_release(&session->suites.options.meter);
}

/* Whether the deadline came, or a suite met its own limit, in a project that can be run. */
static bool tests_ran_out_of_time(struct session *session)
{
	bool out_of_time = halt_check(&session->halt, &(struct error){0}) < 0;

	EACH(suite, &session->suites.in_use) {
		const struct suite_result *head = suite_known_on_head((*suite)->decider);

		out_of_time |= head && head->timed_out;
	}
	return out_of_time && !lab_problem(session->lab);
}

static void check_projects(struct session *session)
{
	const char *problem = lab_problem(session->lab);
	bool wants_suite = false;

	EACH(project, lab_in_use(session->lab)) {
		const struct stack *stack = lab_stack(session->lab, *project, SIDE_HEAD);

		wants_suite |= !lab_test_is_given(session->lab, *project);
		EACH(unmet, &stack->unmet)
			observer_notice(&session->observer, "%s", *unmet);
		if (stack->image_advice && !session->request->settings->image)
			observer_notice(&session->observer, "%s", stack->image_advice);
	}
	if (problem)
		record_fail(session->record, "%s. " INIT_HINT, problem);
	else if (session->has_stray_section && !session->suites.command && !session->request->settings->test)
		record_fail(
			session->record, PROJECT_FILE
			" names a suite for a folder that does not exist, and no other was found; correct the folder's name");
	else if (wants_suite && !session->suites.command)
		observer_notice(
			&session->observer,
			"no test suite was found; run `assay init`, or name one with --test (assay.test), and what "
			"installs its dependencies with --setup (assay.setup)");
}

/* A diff that is too large for a model still has its paths listed, its suite compared and its proofs run. */
static int load_change(struct review *review, struct error *err)
{
	struct session *session = &review->session;
	const struct request *request = session->request;

	if (request->settings->no_model)
		review->progress.why_unread = "no model was asked";
	if (change_load(&review->whole, request->repo, &session->range,
			strvec_strings(&request->settings->skip), err) == 0)
		return 0;
	if (err->kind != ERROR_TOO_LARGE ||
	    change_load(&review->whole, request->repo, &session->range, STRINGS("*"), &(struct error){0}) < 0)
		return -1;
	if (!review->progress.why_unread) {
		review->progress.why_unread = "the change is too large";
		record_fail(session->record, "%s", err->message);
	}
	return 0;
}

static void examine(struct review *review, const struct error *no_key)
{
	struct session *session = &review->session;
	const struct request *request = session->request;
	struct error err;

	if (load_change(review, &err) < 0) {
		record_fail(session->record, "%s", err.message);
		return;
	}
	review->whole.purpose = span_of(session->record->context);
	session->referee.change = &review->whole;
	session->record->model_finished = !review->whole.files.len;
	if (!review->whole.files.len)
		return;
	keys_report(&review->whole, request->repo, &session->range, &session->observer);
	list_stacks(review);
	struct brief brief = choose_brief(review);

	review->progress.shown = brief.change;
	progress_save(&review->progress);
	backlog_gather(&review->backlog);
	if (review->outdated)
		backlog_retry_dropped(&review->backlog, review->outdated);
	if (request->settings->resume)
		resume(review);
	progress_save(&review->progress);
	if (no_key->kind && brief.change->parts)
		record_fail(session->record, "%s", no_key->message);
	check_projects(session);
	if (session->record->folder && record_save(session->record, session->record->folder, &err) < 0)
		record_fail(session->record, "the run cannot be recorded: %s", err.message);
	if (sandbox_check((enum sandbox_kind)request->settings->sandbox, &err) < 0)
		record_fail(session->record, "%s", err.message);
	else
		investigate(review, &brief);
	progress_check(&review->progress);
	session->record->model_finished = !request->settings->no_model &&
					  review->progress.parts_done == brief.change->parts &&
					  !findings_count(&session->record->findings, VERDICT_UNJUDGED);
	session->record->only_tests_unfinished =
		session->record->model_finished && session->record->reason && tests_ran_out_of_time(session);
}

/* Someone who has edits in the work tree may well think that they were reviewed too. */
static void list_left_out(struct session *session)
{
	const struct request *request = session->request;
	AUTO_STRVEC untracked = {0};
	struct oid checked_out;
	struct error ignored;

	if (request->settings->worktree || !repo_root(request->repo) ||
	    repo_resolve(request->repo, &checked_out, "HEAD", &ignored) < 0 ||
	    (!request->settings->staged && !streq(checked_out.hex, session->record->head)))
		return;
	uncommitted_list(&session->record->left_out, &untracked, request->repo, request->settings->staged,
			 &ignored);
	EACH(path, &untracked)
		if (kind_of(*path) == KIND_SOURCE)
			strvec_push(&session->record->left_out, *path);
}

int review_run(const struct request *request, struct record *out, struct error *err)
{
	AUTO(review_release) struct review review = {0};
	const struct settings *settings = request->settings;
	struct error no_key = {0};

	review.progress = (struct progress){.record = out, .whole = &review.whole};
	review.backlog = (struct backlog){.session = &review.session, .history = &review.history};
	if (session_open(&review.session, request, out, err) < 0 ||
	    session_open_image(&review.session, err) < 0)
		return -1;
	out->base_is_pushed = request->base_is_pushed;
	if (request->base_is_pushed)
		replace(&out->base_reason, xstrdup("already on the remote"));
	out->context = purpose_prepare(request->context);
	out->settings_key = reuse_settings_key(&review.session);
	out->model = settings->no_model ? NULL : xstrdup(settings->model);
	out->replayed = settings->replay != NULL;
	if (!request->no_store) {
		history_load(&review.history, request->repo, &review.session.observer);
		shared_load(&review.history.dismissals, &review.session);
		list_left_out(&review.session);
	}
	if (reuse_review(&review.session, &review.history, &review.outdated))
		return 0;
	if (session_begin(&review.session, RUN_REVIEW, err) < 0)
		return -1;
	if (!settings->no_model && open_model(&review, err) < 0) {
		if (err->kind == ERROR_INPUT) {
			session_abandon(&review.session);
			return -1;
		}
		no_key = *err;
	}
	examine(&review, &no_key);
	session_finish(&review.session);
	if (request->no_store)
		return 0;
	history_enter(&review.history, request->repo, out);
	prune_runs(request->repo);
	return 0;
}
