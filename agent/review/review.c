#include "agent/review/review.h"

#include "agent/loop/challenge.h"
#include "agent/referee/referee.h"
#include "agent/referee/regression.h"
#include "agent/review/past.h"
#include "agent/review/prune.h"
#include "agent/review/settle.h"
#include "util/parallel.h"

struct review {
	struct session session;
	struct past past;
	struct change whole;

	/* What the model is shown, when an earlier commit has been reviewed. */
	struct range recent_range;
	struct change recent;

	struct llm *llm;
	struct halt model_halt; /* requested when the lab fails, since nothing could be confirmed any more */
	size_t parts_done;

	struct findings open, settled; /* see past_carry */
	struct task groundwork;
};

static void review_release(struct review *review)
{
	llm_release(&review->llm);
	findings_release(&review->open);
	findings_release(&review->settled);
	change_release(&review->recent);
	change_release(&review->whole);
	past_release(&review->past);
	session_release(&review->session);
}

/* All that could make two reviews of the same commits differ, but for limits, which a complete one kept to.
 */
static char *settings_key(const struct settings *settings)
{
	AUTO_FREE char *switches =
		xformat("%d %d %d %d %d", settings->no_model, settings->no_challenge, settings->sandbox,
			settings->setup != NULL, settings->test != NULL);
	const char *texts[] = {ASSAY_VERSION,	  switches,	    settings->model, settings->base_url,
			       settings->dialect, settings->effort, settings->setup, settings->test};
	struct hasher hasher = hasher_start();

	for (size_t i = 0; i < COUNT(texts); i++)
		hasher_add(&hasher, span_of(texts[i]));
	hasher_add_all(&hasher, strvec_strings(&settings->skip));
	hasher_add_all(&hasher, strvec_strings(&settings->mounts));
	return xstrdup(hasher_finish(&hasher).hex);
}

static bool may_reuse(const struct request *request)
{
	return !request->settings->no_cache && !request->settings->replay;
}

static bool reuse(struct review *review, struct record *out)
{
	const struct request *request = review->session.request;
	struct record *earlier =
		may_reuse(request) && !request->candidates ? past_reusable(&review->past, out) : NULL;

	/* A review by hand of the same commits lets an open proof go if base fails it too. */
	if (!earlier || (request->base_is_pushed && !streq(earlier->base_reason, out->base_reason) &&
			 past_is_lacking(&review->past, earlier, request->branch)))
		return false;
	earlier->block_at = out->block_at;
	earlier->reused = true;
	record_release(out);
	*out = TAKE(*earlier);
	store_mark_used(out);
	past_refresh(out, &review->past.dismissals, request->repo);
	session_copy_out(&review->session);
	return true;
}

static void log_model_event(void *trail, const char *type, cJSON *fields)
{
	trail_log(trail, type, fields);
}

/* A missing key is no usage error: the suite is still compared, and the review is incomplete. */
static int open_model(struct review *review, struct error *err)
{
	struct session *session = &review->session;
	const struct settings *settings = session->request->settings;
	struct llm_options options = {.base_url = settings->base_url,
				      .model = settings->model,
				      .dialect = settings->dialect,
				      .effort = settings->effort,
				      .replay = settings->replay,
				      .max_cost = settings->max_cost,
				      .halt = &review->model_halt,
				      .observer = &session->observer,
				      .log = log_model_event,
				      .log_context = session->trail};

	review->model_halt.parent = &session->halt;
	return llm_open(&review->llm, &options, err);
}

static void list_files(struct record *record, const struct change *change)
{
	EACH(file, &change->files)
		*PUSH(&record->files) = (struct record_file){.path = xstrdup(file->path)};
}

static bool was_read(const struct review *review, const struct change *shown, const char *path)
{
	if (review->parts_done == shown->parts)
		return true;
	EACH(file, &shown->files)
		if (streq(file->path, path))
			return file->part + file->extra_parts < review->parts_done;
	return true; /* in an earlier review, and unchanged since */
}

static void account_for_files(const struct review *review, const struct change *shown)
{
	struct record *record = review->session.record;
	bool no_model = review->session.request->settings->no_model;

	for (size_t i = 0; i < review->whole.files.len; i++) {
		const struct changed_file *file = &review->whole.files.items[i];
		const char *reason = file->treatment != FILE_SHOWN ? file->reason
				     : no_model			   ? "no model was asked"
				     : !was_read(review, shown, file->path)
					     ? "the model did not finish with it"
					     : NULL;

		record->files.items[i].reviewed = !reason;
		record->files.items[i].reason = xstrdup(reason);
		if (file->treatment == FILE_UNSEEN && !no_model)
			record_fail(record,
				    "the model never saw %s (%s); --skip leaves a file out on purpose",
				    file->path, file->reason);
	}
}

/* For a proof that was open on this branch, and that the referee has not confirmed again. */
static void account_for_proof(struct review *review, struct finding *finding)
{
	struct session *session = &review->session;

	if (finding->verdict == VERDICT_PRE_EXISTING && session->request->base_is_pushed) {
		finding->verdict = VERDICT_CONFIRMED;
		finding->gate = GATE_NONE;
		replace(&finding->reason,
			xstrdup("it has been pushed before, but is neither fixed nor dismissed"));
		record_put(session->record, finding);
	} else if (finding->verdict == VERDICT_DROPPED && finding->runs.len == 1 &&
		   !finding->runs.items->status) {
		LOCKED(&session->record->mutex);

		strvec_push(&session->record->fixed, finding->id);
	} else if (finding->verdict == VERDICT_DROPPED) {
		AUTO_FREE char *notice = xformat(
			"the saved proof of %s neither passes nor shows its bug any more, so it does not block",
			finding->id);

		if (!past_has_noticed(&review->past, notice))
			observer_notice(&session->observer, "%s", notice);
	}
}

static int judge_again(struct review *review, struct findings *carried, struct error *err)
{
	struct session *session = &review->session;
	int status = referee_judge_all(&session->suite, carried, session->record, err);

	EACH(finding, carried)
		if (finding->carried_from &&
		    past_is_open(&review->past, finding->id, session->record->branch))
			account_for_proof(review, finding);
	return status;
}

static void give_up(struct review *review, const struct error *err)
{
	record_fail(review->session.record, "%s", err->message);
	review->model_halt.requested = true;
}

/* Runs while the model thinks. */
static void lay_groundwork(void *context)
{
	struct review *review = context;
	struct session *session = &review->session;
	struct error err, ignored;

	if (regression_look(&session->suite, &review->whole, session->record, &err) < 0) {
		record_fail(session->record, "%s", err.message);
		/* With a lab but no suite, the model can still prove things. */
		if (lab_ready(session->lab, SIDE_HEAD, &ignored) < 0) {
			give_up(review, &err);
			return;
		}
	}
	/* Base gets ready now, since any finding will need it. */
	if (judge_again(review, &review->settled, &err) < 0 ||
	    (review->llm && lab_ready(session->lab, SIDE_BASE, &err) < 0))
		give_up(review, &err);
}

/* Findings that wait for a verdict before the model starts: it must be told of them. */
static void gather_open(struct review *review, struct findings *known)
{
	struct session *session = &review->session;
	const struct record *interrupted = past_interrupted(&review->past, session->record);

	past_carry(&review->open, &review->settled, &review->past, session->record);
	if (session->request->candidates)
		EACH(finding, session->request->candidates)
			*PUSH(&review->open) = finding_copy(finding);
	if (!session->request->settings->resume)
		return;
	if (!interrupted) {
		observer_notice(&session->observer,
				"no review of these commits was interrupted, so this one starts afresh");
		return;
	}
	EACH(finding, &interrupted->findings) {
		struct findings *list = finding->verdict == VERDICT_UNJUDGED ? &review->open : known;

		if (finding->source != SOURCE_MODEL || findings_find(&review->open, finding->id) ||
		    findings_find(&review->settled, finding->id))
			continue;
		*PUSH(list) = finding_copy(finding);
		if (list == known)
			record_put(session->record, finding);
	}
}

static void add_known(struct findings *known, const struct review *review)
{
	EACH(finding, &review->open) {
		if (finding->carried_from && finding->gate)
			continue;
		*PUSH(known) = finding_copy(finding);
		if (findings_find(&review->past.dismissals, finding->id))
			known->items[known->len - 1].verdict = VERDICT_DISMISSED;
	}
}

static size_t text_size(const struct change *change)
{
	size_t size = 0;

	EACH(file, &change->files)
		size += file->text.len;
	return size;
}

static struct subject choose_subject(struct review *review)
{
	struct session *session = &review->session;
	const struct request *request = session->request;
	struct subject subject = {session->lab, &review->whole, &review->whole, &session->range};

	if (request->settings->no_model || !may_reuse(request) ||
	    !past_since(&review->recent_range, &review->past, session) ||
	    change_load(&review->recent, request->repo, &review->recent_range,
			strvec_strings(&request->settings->skip), &(struct error){0}) < 0 ||
	    text_size(&review->recent) > 2 * text_size(&review->whole))
		return subject;
	observer_notice(&session->observer, "%.12s " NOTICE_OF_PRECEDENT,
			review->recent_range.commit[SIDE_BASE].hex);
	subject.change = &review->recent;
	subject.range = &review->recent_range;
	return subject;
}

static void investigate(struct review *review, struct subject subject)
{
	struct session *session = &review->session;
	const struct settings *settings = session->request->settings;
	struct loop loop = {review->llm, &session->suite, session->record, settings->max_turns};
	AUTO_FINDINGS known = {0};
	struct error err;

	gather_open(review, &known);
	task_start(&review->groundwork, lay_groundwork, review);
	if (judge_again(review, &review->open, &err) < 0)
		give_up(review, &err);
	add_known(&known, review);
	subject.known = &known;
	if (review->llm && !settings->no_challenge)
		loop.reserve = challenge_reserve(review->llm, &review->whole, settings->max_cost);
	for (; review->llm && review->parts_done < subject.change->parts; review->parts_done++) {
		if (loop_review(&loop, &subject, review->parts_done, &err) < 0) {
			record_fail(session->record, "%s", err.message);
			break;
		}
	}
	task_wait(&review->groundwork);
	loop.reserve = 0;
	settle(session, &review->whole, &review->past.dismissals,
	       review->llm && !settings->no_challenge ? &loop : NULL);
}

static void check_project(struct session *session)
{
	const struct stack *stack = lab_stack(session->lab, SIDE_HEAD);

	if (stack->problem)
		record_fail(session->record, "%s", stack->problem);
	else if (!stack->test && !session->request->settings->test)
		observer_notice(
			&session->observer,
			"no test suite was found; name one with --test (assay.test), and what installs its "
			"dependencies with --setup (assay.setup)");
}

static void examine(struct review *review, const struct error *no_key)
{
	struct session *session = &review->session;
	const struct request *request = session->request;
	struct error err;

	if (change_load(&review->whole, request->repo, &session->range,
			strvec_strings(&request->settings->skip), &err) < 0) {
		record_fail(session->record, "%s", err.message);
		return;
	}
	if (!review->whole.files.len)
		return;
	list_files(session->record, &review->whole);
	struct subject subject = choose_subject(review);

	if (no_key->kind && subject.change->parts)
		record_fail(session->record, "%s", no_key->message);
	check_project(session);
	if (session->record->folder && record_save(session->record, session->record->folder, &err) < 0)
		record_fail(session->record, "the run cannot be recorded: %s", err.message);
	if (sandbox_check((enum sandbox_kind)request->settings->sandbox, &err) < 0)
		record_fail(session->record, "%s", err.message);
	else
		investigate(review, subject);
	account_for_files(review, subject.change);
}

int review_run(const struct request *request, struct record *out, struct error *err)
{
	AUTO(review_release) struct review review = {0};
	const struct settings *settings = request->settings;
	struct error no_key = {0};

	if (session_open(&review.session, request, out, err) < 0)
		return -1;
	if (request->base_is_pushed)
		replace(&out->base_reason, xstrdup("already on the remote"));
	out->settings_key = settings_key(settings);
	out->model = settings->no_model ? NULL : xstrdup(settings->model);
	out->replayed = settings->replay != NULL;
	if (!request->no_store)
		past_load(&review.past, request->repo, &review.session.observer);
	if (reuse(&review, out))
		return 0;
	if (session_begin(&review.session, "review", err) < 0)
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
	if (!request->no_store)
		prune_runs(request->repo);
	return 0;
}
