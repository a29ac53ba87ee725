#include "agent/review/session.h"

#include "agent/record/store.h"
#include "agent/referee/fix_tests.h"
#include "agent/review/project_file.h"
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
		.base_name = request->base_name,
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
	    (!request->no_project_file && project_file_read(session, err) < 0))
		return -1;
	record->base = xstrdup(session->range.commit[SIDE_BASE].hex);
	record->head = xstrdup(session->range.commit[SIDE_HEAD].hex);
	record->base_reason = xstrdup(session->range.how);
	replace(&record->branch, branch_of(request));
	record->uncommitted = session->range.uncommitted;
	record->affected_only = settings->tests == TESTS_AFFECTED;
	record->block_at = (enum severity)settings->block_at;
	record->sandbox = xstrdup(sandbox_kind_name((enum sandbox_kind)settings->sandbox));
	return 0;
}

int session_open_alone(struct session *session, const struct request *request, struct record *record,
		       struct error *err)
{
	struct settings *settings = request->settings;

	if (!request->no_project_file) {
		if (session_open(session, request, record, err) == 0)
			return 0;
		if (settings->base)
			return -1;
	}
	replace(&settings->base, xstrdup(settings->head ? settings->head : "HEAD"));
	return session_open(session, request, record, err);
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
static char *environment_key(const struct session *session)
{
	const struct settings *settings = session->request->settings;
	struct lab *lab = session->lab;
	AUTO_FREE char *limit = xformat("%g", settings->test_timeout);
	struct hasher hasher = hasher_start();

	hasher_add_all(&hasher, STRINGS(limit, timezone_key().hex, settings_run_key(settings).hex));
	hasher_add_all(&hasher, strvec_strings(&settings->hosts));
	hasher_add_all(&hasher, strvec_strings(&settings->setup_variables));
	if (session->image.root) {
		hasher_add(&hasher, span_of(session->image.digest.hex));
	} else {
		add_time_of(&hasher, "/usr", "/bin");
		add_time_of(&hasher, "/usr/local", "/bin");
	}
	EACH(project, lab_in_use(lab)) {
		const struct stack *stack = lab_stack(lab, *project, SIDE_HEAD);

		hasher_add(&hasher, span_of(stack->key.hex));
		hasher_add_all(&hasher, strvec_strings(&stack->env));
		hasher_add_all(&hasher, strvec_strings(&stack->mounts));
		EACH(mount, &stack->mounts) {
			add_time_of(&hasher, *mount, "");
			add_time_of(&hasher, *mount, "/bin");
		}
	}
	return xstrdup(hasher_finish(&hasher).hex);
}

static void describe_projects(struct session *session)
{
	struct record *record = session->record;
	AUTO_STRVEC names = {0};
	AUTO_STRVEC setups = {0};
	AUTO_BUF joined = {0};

	RELEASE_ALL(&record->projects, record_project_release);
	EACH(project, lab_in_use(session->lab)) {
		const struct stack *stack = lab_stack(session->lab, *project, SIDE_HEAD);
		bool shares_suite = session->suites.options.own_command && record->projects.len;
		bool is_named = *stack->root && lab_in_use(session->lab)->len > 1;

		*PUSH(&record->projects) = (struct record_project){
			xstrdup(*stack->root ? stack->root : "."), xstrdup(stack->name),
			redact_dup(stack->setup), shares_suite ? NULL : redact_dup(stack->test)};
		if (stack->name)
			strvec_pushf(&names, "%s%s%s", stack->name, is_named ? " in " : "",
				     is_named ? stack->root : "");
		strvec_push_new(&setups, STRINGS(stack->setup));
	}
	AUTO_FREE char *setup = commands_join(&setups);

	strvec_join(&joined, &names, "; ");
	replace(&record->stack, names.len ? buf_take(&joined) : NULL);
	replace(&record->setup, redact_dup(setup));
	replace(&record->test, redact_dup(session->suites.command));
}

static int open_lab(struct session *session, struct error *err)
{
	const struct request *request = session->request;
	const struct settings *settings = request->settings;
	struct lab_options options = {
		.repo = request->repo,
		.range = &session->range,
		.sandbox = (enum sandbox_kind)settings->sandbox,
		.image = session->image.root ? &session->image : NULL,
		.plan = {.setup = settings->setup,
			 .test = settings->test,
			 .mounts = strvec_strings(&settings->mounts),
			 .hosts = strvec_strings(&settings->hosts),
			 .config = &settings->projects},
		.paths = strvec_strings(&session->paths),
		.all_projects = request->all_projects,
		.setup_variables =
			request->withhold_credentials ? NULL : strvec_strings(&settings->setup_variables),
		.for_init = request->no_project_file,
		.withhold_credentials = request->withhold_credentials,

		.halt = &session->halt,
		.observer = &session->observer,
		.trail = session->trail,
	};

	if (lab_open(&session->lab, &options, err) < 0)
		return -1;
	replace(&session->record->environment_key, environment_key(session));
	session->suites.options = (struct suite_options){
		session->lab,		&session->observer,
		repo_key(options.repo), session->record->environment_key,
		settings->test,		settings->test_timeout,
		settings->no_cache,	.affected_only = session->record->affected_only};
	suites_start(&session->suites);
	return 0;
}

int session_open_image(struct session *session, struct error *err)
{
	const struct settings *settings = session->request->settings;

	if (session->image.root)
		return 0;
	if (settings_open_image(&session->image, settings, &session->halt, &session->observer, err) < 0)
		return -1;
	if (session->image.root)
		replace(&session->record->image,
			xformat("%s (%.12s)", settings->image, session->image.digest.hex));
	return 0;
}

int session_open_lab(struct session *session, struct error *err)
{
	if (session->request->settings->test_timeout <= 0)
		return error_set(err, ERROR_INPUT, "--test-timeout must be more than 0");
	if (session_open_image(session, err) < 0 || open_lab(session, err) < 0)
		return -1;
	if (project_file_adopt(session)) {
		session_close_lab(session);
		if (open_lab(session, err) < 0)
			return -1;
	}
	session->referee = (struct referee){
		.repo = session->request->repo,
		.range = &session->range,
		.lab = session->lab,
		.suites = &session->suites,
		.fix_tests = fix_tests_open(&session->suites),
		.record = session->record,
		.trail = session->trail,
		.observer = &session->observer,
		.head_has_other_commands = session->head_has_other_commands,
		.needs_counted_tests = session->needs_counted_tests,
	};
	describe_projects(session);
	return 0;
}

void session_close_lab(struct session *session)
{
	fix_tests_release(&session->referee.fix_tests);
	suites_release(&session->suites);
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
	image_release(&session->image);
	trail_release(&session->trail);
	settings_release(&session->newer_file);
	strvec_release(&session->paths);
	if (session->request)
		repo_heed(session->request->repo, NULL);
}
