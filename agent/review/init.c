#include "agent/review/init.h"

#include "agent/brief/init_brief.h"
#include "agent/loop/init_loop.h"
#include "agent/review/client.h"
#include "util/file.h"
#include "util/text.h"

#define FILE_LIMIT (64 * KIB)

/* How a project did, under a key of all that decided it, so that no proposal pays for it again. */
struct known_result {
	struct digest key;
	struct readiness readiness;
};

struct search {
	struct session session;
	struct request request;
	struct record *record;
	struct settings kept; /* the existing file, whose keys for anything but running stay as they are */
	double given_timeout;
	struct init_trial best;
	ARRAY(struct known_result) known;
};

void init_trial_release(struct init_trial *trial)
{
	EACH(each, &trial->projects) {
		record_project_release(&each->project);
		readiness_release(&each->readiness);
	}
	array_release(&trial->projects);
	replace(&trial->file, NULL);
}

static void search_release(struct search *search)
{
	session_release(&search->session);
	settings_release(&search->kept);
	init_trial_release(&search->best);
	EACH(known, &search->known)
		readiness_release(&known->readiness);
	array_release(&search->known);
}

/* The lab borrows from the settings, so it is closed before they change. */
static int open_with(struct search *search, const struct settings *file, struct error *err)
{
	struct settings *settings = search->request.settings;

	session_close_lab(&search->session);
	replace(&settings->setup, xstrdup(file->setup));
	replace(&settings->test, xstrdup(file->test));
	project_config_release(&settings->projects);
	project_config_copy(&settings->projects, &file->projects);
	settings->test_timeout = file->test_timeout > 0 ? file->test_timeout : search->given_timeout;
	if (session_open_lab(&search->session, err) < 0)
		return -1;
	search->session.suites.options.no_retry = true;
	return 0;
}

static int find_readiness(struct readiness *out, struct search *search, const struct project *project,
			  struct error *err)
{
	const struct stack *stack = lab_stack(search->session.lab, project, SIDE_HEAD);
	AUTO_FREE char *timeout = xformat("%g", search->request.settings->test_timeout);
	struct digest key = digest_of_all(STRINGS(stack->root, stack->key.hex,
						  digest_of_all(strvec_strings(&stack->env)).hex, timeout,
						  stack->test ? stack->test : "", stack->problem));
	struct known_result *result = NULL;

	EACH(known, &search->known)
		if (streq(known->key.hex, key.hex))
			result = known;
	if (!result) {
		AUTO_READINESS readiness = {0};

		if (readiness_try(&readiness, &search->session.referee, project,
				  search->request.withhold_credentials, err) < 0)
			return -1;
		result = PUSH(&search->known);
		*result = (struct known_result){key, TAKE(readiness)};
	}
	*out = (struct readiness){result->readiness.state, result->readiness.tests,
				  xstrdup(result->readiness.words), xstrdup(result->readiness.output)};
	return 0;
}

static bool is_ready_in(const struct init_trial *trial, const char *root)
{
	bool ready = false;

	EACH(each, &trial->projects)
		if (streq(each->project.root, *root ? root : "."))
			ready |= each->readiness.state <= READY_NO_TESTS;
	return ready;
}

/* Only as a comment: a command that was written down would no longer follow the project's own scripts. */
static void note_detected(struct buf *out, const struct record_project *project)
{
	AUTO_FREE char *words = xformat("# \"%s\" needs no section, since assay detects its suite: %s",
					project->root, project->test);

	text_one_line(out, span_of(words));
	buf_putc(out, '\n');
}

/* A section that was not seen to work is left as the existing file has it. */
static char *write_verified(const struct search *search, const struct settings *file,
			    const struct init_trial *trial)
{
	struct settings verified = search->kept;
	AUTO_PROJECT_CONFIG config = {0};
	AUTO_BUF text = {0};

	project_section_merge(&config.common, &file->projects.common);
	EACH(section, &search->kept.projects.sections)
		if (!is_ready_in(trial, section->root))
			project_config_put(&config, section);
	EACH(section, &file->projects.sections)
		if (is_ready_in(trial, section->root))
			project_config_put(&config, section);
	verified.projects = config;
	verified.setup = file->setup;
	verified.test = file->test;
	verified.test_timeout = file->test_timeout;
	settings_write_project(&text, &verified);
	EACH(each, &trial->projects)
		if (each->readiness.state == READY && !file->test &&
		    !project_config_find(&config, streq(each->project.root, ".") ? "" : each->project.root))
			note_detected(&text, &each->project);
	return xstrdup(buf_text(&text));
}

static int try_file(struct init_trial *out, struct search *search, const struct settings *file,
		    struct error *err)
{
	if (open_with(search, file, err) < 0)
		return -1;
	for (size_t i = 0; i < search->record->projects.len; i++) {
		AUTO_READINESS readiness = {0};

		if (find_readiness(&readiness, search, lab_in_use(search->session.lab)->items[i], err) < 0)
			return -1;
		out->ready += readiness.state == READY;
		out->unready += readiness.state > READY_NO_TESTS;
		*PUSH(&out->projects) =
			(struct init_project){TAKE(search->record->projects.items[i]), TAKE(readiness)};
	}
	if (out->ready)
		out->file = write_verified(search, file, out);
	return 0;
}

static bool is_settled(const struct init_trial *trial)
{
	return trial->ready && !trial->unready;
}

/*
 * Of two that do equally well, the later is kept only if both are useless, since it shows how far the model
 * got.
 */
static void keep_better(struct search *search, struct init_trial *trial)
{
	if (trial->ready > search->best.ready || !search->best.ready || is_settled(trial)) {
		init_trial_release(&search->best);
		search->best = TAKE(*trial);
	}
}

static void describe(struct buf *out, const struct search *search, const struct init_trial *trial)
{
	for (size_t i = 0; i < trial->projects.len; i++) {
		const struct init_project *each = &trial->projects.items[i];
		struct lab *lab = search->session.lab;
		const struct stack *stack = lab_stack(lab, lab_in_use(lab)->items[i], SIDE_HEAD);

		buf_printf(out, "## Project \"%s\": %s\n", each->project.root, each->readiness.words);
		if (each->readiness.state <= READY_NO_TESTS)
			continue;
		buf_printf(
			out, "Stack: %s\nToolchain: %s\nSet-up, from the top: %s\nSuite, from the top: %s\n",
			stack->name ? stack->name : "unknown", stack->versions ? stack->versions : "unknown",
			stack->setup ? stack->setup : "none", stack->test ? stack->test : "none");
		EACH(unmet, &stack->unmet)
			buf_printf(out, "Not met: %s.\n", *unmet);
		if (each->readiness.output)
			buf_printf(out, "It printed:\n%s\n", each->readiness.output);
	}
}

static bool silences_a_suite(const struct settings *file, const struct settings *kept)
{
	EACH(section, &file->projects.sections) {
		const struct project_section *old = project_config_find(&kept->projects, section->root);

		if (streq(section->test, "") && !(old && streq(old->test, "")))
			return true;
	}
	return streq(file->test, "");
}

static void tell_notice(void *answer, enum report_kind kind, const char *text)
{
	(void)kind;
	buf_printf(answer, "%s\n", text);
}

static int try_proposal(struct buf *answer, void *context, struct span text, struct error *err)
{
	struct search *search = context;
	AUTO_SETTINGS file = {0};
	AUTO_INIT_TRIAL trial = {0};

	if (text.len > FILE_LIMIT)
		return error_set(err, ERROR_INPUT, "the file is longer than %zu KiB", FILE_LIMIT / KIB);
	if (settings_add_project(&file, text, "the proposal", &(struct observer){tell_notice, answer}, err) <
	    0)
		return -1;
	if (silences_a_suite(&file, &search->kept))
		return error_set(err, ERROR_INPUT,
				 "only the user may say that a project has no suite; leave it out");
	if (file.test_timeout <= 0)
		file.test_timeout = search->kept.test_timeout;
	search->request.withhold_credentials = true;
	if (try_file(&trial, search, &file, err) < 0)
		return -1;
	describe(answer, search, &trial);
	bool settled = is_settled(&trial);

	keep_better(search, &trial);
	return settled;
}

/* A file that was verified and then not written has been paid for, so the next search starts from it. */
static char *saved_path(const struct search *search)
{
	return cache_path("suites/%s/init-%s/file", repo_key(search->request.repo),
			  search->session.range.tree[SIDE_HEAD].hex);
}

static int try_without_model(struct buf *told, struct search *search, const struct content *existing,
			     struct error *err)
{
	AUTO_INIT_TRIAL trial = {0};
	AUTO_BUF text = {0};

	if (try_file(&trial, search, &search->kept, err) < 0)
		return -1;
	if (existing->exists && trial.file)
		replace(&trial.file, span_dup(buf_span(&existing->bytes)));
	brief_section(told, "The present .assay", buf_span(&existing->bytes));
	describe(&text, search, &trial);
	EACH(notice, &search->record->notices)
		buf_printf(&text, "Note: %s.\n", *notice);
	brief_section(told, "What happened", buf_span(&text));
	keep_better(search, &trial);
	return 0;
}

static int try_saved(struct search *search, struct error *err)
{
	AUTO_FREE char *path = saved_path(search);
	AUTO_BUF text = {0};
	AUTO_BUF answer = {0};

	if (file_read(&text, path, FILE_LIMIT, err) < 0)
		return 0;
	return try_proposal(&answer, search, buf_span(&text), err) < 0 && err->kind != ERROR_INPUT ? -1 : 0;
}

static int ask_model(struct search *search, struct buf *brief, struct error *err)
{
	struct session *session = &search->session;
	struct llm_options options = client_options_in(session, &session->halt);
	AUTO_FREE char *path = saved_path(search);
	AUTO_FILESET files = {0};
	AUTO_LLM *llm = NULL;

	if (lab_try_bare(session->lab, err) < 0 || llm_open(&llm, &options, err) < 0 ||
	    lab_files(session->lab, SIDE_HEAD, &files, err) < 0)
		return -1;
	struct loop loop = {llm, &session->referee, &session->halt, search->request.settings->max_turns};

	init_brief_render(brief, &files);
	int status = init_loop_run(&loop, &(struct proposer){try_proposal, search}, buf_span(brief), err);

	if (search->best.file)
		file_write(path, span_of(search->best.file), 0644, &(struct error){0});
	return status;
}

static int search_all(struct search *search, const struct content *existing, struct error *err)
{
	AUTO_BUF brief = {0};

	if (sandbox_check((enum sandbox_kind)search->request.settings->sandbox, err) < 0 ||
	    try_without_model(&brief, search, existing, err) < 0 ||
	    (!is_settled(&search->best) && try_saved(search, err) < 0))
		return -1;
	return is_settled(&search->best) || search->request.settings->no_model
		       ? 0
		       : ask_model(search, &brief, err);
}

int init_run(struct init_trial *out, const struct request *request, const struct content *existing,
	     const struct strvec *folders, struct record *record, struct error *err)
{
	AUTO(search_release)
	struct search search = {
		.request = *request, .record = record, .given_timeout = request->settings->test_timeout};
	struct settings *settings = request->settings;

	search.request.no_project_file = true;
	search.request.all_projects = !folders->len;
	settings->no_cache = true;
	if ((existing->exists && settings_add_project(&search.kept, buf_span(&existing->bytes), PROJECT_FILE,
						      request->observer, err) < 0) ||
	    session_open_alone(&search.session, &search.request, record, err) < 0)
		return -1;
	if (settings->setup || settings->test)
		observer_notice(request->observer,
				"git config sets assay.%s, which wins over any .assay; unset it",
				settings->test ? "test" : "setup");
	EACH(folder, folders)
		strvec_pushf(&search.session.paths, "%s/", *folder);
	if (search_all(&search, existing, err) < 0) {
		if (err->kind == ERROR_INPUT)
			return -1;
		record_fail(record, "%s", err->message);
	}
	record->seconds = clock_seconds() - search.session.started;
	*out = TAKE(search.best);
	return 0;
}
