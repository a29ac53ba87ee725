#include "agent/review/session.h"

#include "agent/record/store.h"
#include "repo/branch.h"
#include "sandbox/timezone.h"
#include "util/file.h"
#include "util/redact.h"

static void forward_report(void *context, enum report_kind kind, const char *text)
{
	struct session *session = context;
	const struct observer *observer = session->request->observer;

	if (kind == REPORT_NOTICE && !record_notice(session->record, text))
		return;
	if (observer && observer->report)
		observer->report(observer->context, kind, text);
}

static bool asks_for_other_commands(const struct settings *in_use, struct span base, struct span head)
{
	AUTO_SETTINGS old = {0};
	AUTO_SETTINGS new = {0};

	settings_add_project(&old, base, NULL, &(struct error){0});
	settings_add_project(&new, head, NULL, &(struct error){0});
	return (!streq(old.test, new.test) && streq(in_use->test, old.test)) ||
	       (!streq(old.setup, new.setup) && streq(in_use->setup, old.setup));
}

/* From base, so that a change cannot rewrite its own rules. */
static int read_project_file(struct session *session, struct error *err)
{
	struct repo *repo = session->request->repo;
	struct settings *settings = session->request->settings;
	AUTO_CONTENT base = {0};
	AUTO_CONTENT head = {0};

	if (repo_read(repo, &base, &session->range.tree[SIDE_BASE], PROJECT_FILE, err) < 0)
		observer_notice(&session->observer, "ignoring base's " PROJECT_FILE ": %s", err->message);
	bool differs = repo_read(repo, &head, &session->range.tree[SIDE_HEAD], PROJECT_FILE, err) == 0 &&
		       !span_equal(buf_span(&base.bytes), buf_span(&head.bytes));

	if (differs)
		observer_notice(&session->observer,
				"head's " PROJECT_FILE " differs from base's; base's is used");
	if (base.exists && settings_add_project(settings, buf_span(&base.bytes), &session->observer, err) < 0)
		return -1;
	session->head_has_other_commands =
		differs && asks_for_other_commands(settings, buf_span(&base.bytes), buf_span(&head.bytes));
	return 0;
}

static char *branch_of(const struct request *request)
{
	const char *head = request->settings->head ? request->settings->head : "HEAD";

	return request->branch ? xstrdup(request->branch) : branch_name_of(request->repo, head);
}

int session_open(struct session *session, const struct request *request, struct record *record,
		 struct error *err)
{
	const struct settings *settings = request->settings;
	struct range_request wanted = {
		.base = settings->base,
		.head = settings->head,
		.staged = settings->staged,
		.worktree = settings->worktree,
		.from_nothing = request->from_nothing,
	};

	session->request = request;
	session->record = record;
	session->started = clock_seconds();
	session->halt.parent = request->halt;
	session->halt.deadline = settings->deadline > 0 ? session->started + settings->deadline : 0;
	session->observer = (struct observer){forward_report, session};
	repo_heed(request->repo, &session->halt);
	if (range_resolve(&session->range, request->repo, &wanted, err) < 0 ||
	    read_project_file(session, err) < 0)
		return -1;
	record->base = xstrdup(session->range.commit[SIDE_BASE].hex);
	record->head = xstrdup(session->range.commit[SIDE_HEAD].hex);
	record->base_reason = xstrdup(session->range.how);
	replace(&record->branch, branch_of(request));
	record->uncommitted = session->range.uncommitted;
	record->block_at = (enum severity)settings->block_at;
	record->sandbox = xstrdup(sandbox_kind_name((enum sandbox_kind)settings->sandbox));
	return 0;
}

static void start_trail(struct session *session)
{
	struct record *record = session->record;
	struct error err;

	if (trail_open(&session->trail, record->folder, &err) < 0) {
		record_fail(record, "the run cannot be recorded: %s", err.message);
		replace(&record->folder, NULL);
		return;
	}
	cJSON *event = cJSON_CreateObject();

	json_add_number(event, "format", TRAIL_FORMAT);
	json_add_text(event, "version", ASSAY_VERSION);
	json_add_text(event, "run", record->id);
	json_add_text(event, "base", record->base);
	json_add_text(event, "head", record->head);
	trail_log(session->trail, "start", event);
}

static void add_time_of(struct hasher *hasher, const char *folder, const char *below)
{
	AUTO_FREE char *path = xformat("%s%s", folder, below);
	struct stat info = {0};

	stat(path, &info);
	hasher_add(hasher, (struct span){(const char *)&info.st_mtim, sizeof(info.st_mtim)});
}

/* Installing or removing a program changes the time of its folder. */
static char *environment_key(const struct settings *settings, const struct stack *stack)
{
	const struct strvec *lists[] = {&stack->env, &stack->mounts, &settings->hosts,
					&settings->setup_variables};
	AUTO_FREE char *limit = xformat("%g", settings->test_timeout);
	struct hasher hasher = hasher_start();

	hasher_add_all(&hasher, STRINGS(stack->key.hex, limit, timezone_key().hex));
	for (size_t i = 0; i < COUNT(lists); i++)
		hasher_add_all(&hasher, strvec_strings(lists[i]));
	for (const char *const *prefix = STRINGS("/usr", "/usr/local"); *prefix; prefix++)
		add_time_of(&hasher, *prefix, "/bin");
	EACH(mount, &stack->mounts) {
		add_time_of(&hasher, *mount, "");
		add_time_of(&hasher, *mount, "/bin");
	}
	return xstrdup(hasher_finish(&hasher).hex);
}

int session_open_lab(struct session *session, struct error *err)
{
	const struct settings *settings = session->request->settings;
	struct lab_options options = {
		.repo = session->request->repo,
		.range = &session->range,
		.sandbox = (enum sandbox_kind)settings->sandbox,
		.overrides = {settings->setup, settings->test, strvec_strings(&settings->mounts),
			      strvec_strings(&settings->hosts)},
		.setup_variables = strvec_strings(&settings->setup_variables),

		.halt = &session->halt,
		.observer = &session->observer,
		.trail = session->trail,
	};

	if (settings->test_timeout <= 0)
		return error_set(err, ERROR_INPUT, "--test-timeout must be more than 0");
	if (lab_open(&session->lab, &options, err) < 0)
		return -1;
	const struct stack *stack = lab_stack(session->lab, SIDE_HEAD);

	replace(&session->record->environment_key, environment_key(settings, stack));
	session->suite = (struct suite){session->lab,		&session->observer,
					repo_key(options.repo), session->record->environment_key,
					settings->test_timeout, settings->no_cache};
	suite_start(&session->suite);
	session->referee = (struct referee){
		options.repo,	    &session->range,
		session->lab,	    &session->suite,
		session->record,    session->trail,
		&session->observer, .head_has_other_commands = session->head_has_other_commands};
	replace(&session->record->stack, xstrdup(stack->name));
	replace(&session->record->setup, redact_dup(stack->setup));
	replace(&session->record->test, redact_dup(stack->test));
	return 0;
}

void session_close_lab(struct session *session)
{
	suite_release(&session->suite);
	lab_release(&session->lab);
}

bool session_base_is_own(const struct session *session)
{
	return session->request->base_is_pushed ||
	       (session->range.uncommitted && !session->request->settings->base);
}

void session_abandon(struct session *session)
{
	if (session->record->folder && !session->request->no_store)
		folder_remove(session->record->folder);
}

int session_begin(struct session *session, enum run_kind kind, struct error *err)
{
	const struct request *request = session->request;
	struct record *record = session->record;

	record_begin(record, kind);

	record->folder = request->no_store ? xstrdup(request->settings->out)
					   : store_run_folder(repo_common_folder(request->repo), record->id);
	if (record->folder)
		start_trail(session);
	if (session_open_lab(session, err) < 0) {
		session_abandon(session);
		return -1;
	}
	return 0;
}

void session_finish(struct session *session)
{
	struct record *record = session->record;
	cJSON *event = cJSON_CreateObject();
	struct error err;

	json_add_text(event, "reason", record->reason);
	trail_log(session->trail, "end", event);
	if (trail_check(session->trail, &err) < 0)
		record_fail(record, "the run cannot be recorded: %s", err.message);
	record->complete = !record->reason;
	record->seconds = clock_seconds() - session->started;
	record_sort(record);
	if (record->folder && record_save(record, record->folder, &err) < 0)
		record_fail(record, "the run cannot be recorded: %s", err.message);
	session_copy_out(session);
}

void session_release(struct session *session)
{
	if (session->lab)
		cache_trim_if_due();
	session_close_lab(session);
	trail_release(&session->trail);
	if (session->request)
		repo_heed(session->request->repo, NULL);
}
