#include "agent/review/project_file.h"

#include "repo/tree.h"
#include "util/file.h"

#define FILE_LIMIT MIB

/* How the suites that base's .assay leads to have done on head. */
struct survey {
	struct session *session;
	struct strvec paths;	   /* that changed */
	struct suite_list working; /* they pass a test of what changed */
	bool lost_one;		   /* another checks something on base, and nothing on head */
};

static void survey_release(struct survey *survey)
{
	strvec_release(&survey->paths);
	array_release(&survey->working);
}

static bool is_checked_out(const struct session *session)
{
	struct repo *repo = session->request->repo;
	struct oid checked_out;

	return repo_root(repo) && (session->range.uncommitted ||
				   (repo_resolve(repo, &checked_out, "HEAD", &(struct error){0}) == 0 &&
				    streq(checked_out.hex, session->range.commit[SIDE_HEAD].hex)));
}

/*
 * Returns whose it is. A link in the work tree is not followed, since it could lead to any of the user's
 * files.
 */
static const char *read_newest(struct buf *out, const struct session *session)
{
	struct repo *repo = session->request->repo;
	AUTO_FREE char *path = is_checked_out(session) ? xformat("%s/" PROJECT_FILE, repo_root(repo)) : NULL;
	AUTO_CONTENT head = {0};
	struct error ignored;
	struct stat info;

	repo_read(repo, &head, &session->range.tree[SIDE_HEAD], PROJECT_FILE, &ignored);
	if (path && lstat(path, &info) == 0 && S_ISREG(info.st_mode) &&
	    file_read(out, path, FILE_LIMIT, &ignored) == 0 &&
	    !span_equal(buf_span(out), buf_span(&head.bytes)))
		return "the work tree's " PROJECT_FILE;
	buf_release(out);
	*out = TAKE(head.bytes);
	return "head's " PROJECT_FILE;
}

/* A flag or git config wins over either file. */
static void forget_overruled(struct settings *file, const struct settings *settings)
{
	if (settings_is_chosen(settings, "setup"))
		replace(&file->setup, NULL);
	if (settings_is_chosen(settings, "test"))
		replace(&file->test, NULL);
}

static bool has_folder(const struct session *session, enum side side, const char *root)
{
	struct entry entry = {0};

	return !*root || (tree_find(&entry, session->request->repo, &session->range.tree[side], root,
				    &(struct error){0}) == 0 &&
			  entry.mode == MODE_FOLDER);
}

static void notice_strays(struct session *session, const struct settings *file, const char *name)
{
	EACH(section, &file->projects.sections) {
		if (has_folder(session, SIDE_HEAD, section->root) ||
		    has_folder(session, SIDE_BASE, section->root))
			continue;
		observer_notice(&session->observer,
				"%s has [project \"%s\"], but there is no such folder; name one from the top",
				name, section->root);
		session->has_stray_section |= section->test && *section->test;
	}
}

static bool run_alike(const struct settings *a, const struct settings *b)
{
	return streq(settings_run_key(a).hex, settings_run_key(b).hex);
}

int project_file_read(struct session *session, struct error *err)
{
	struct settings *settings = session->request->settings, *newer = &session->newer_file;
	AUTO_CONTENT base = {0};
	AUTO_SETTINGS old = {0};
	AUTO_BUF text = {0};

	if (repo_read(session->request->repo, &base, &session->range.tree[SIDE_BASE], PROJECT_FILE, err) < 0)
		observer_notice(&session->observer, "ignoring base's " PROJECT_FILE ": %s", err->message);
	if (base.exists &&
	    settings_add_project(settings, buf_span(&base.bytes), BASE_FILE, &session->observer, err) < 0)
		return -1;
	notice_strays(session, settings, BASE_FILE);
	const char *name = read_newest(&text, session);

	if (span_equal(buf_span(&base.bytes), buf_span(&text)))
		return 0;
	if (base.exists)
		settings_add_project(&old, buf_span(&base.bytes), BASE_FILE, NULL, err);
	if (settings_add_project(newer, buf_span(&text), name, NULL, err) < 0) {
		observer_notice(&session->observer, "base's " PROJECT_FILE " is used: %s", err->message);
		return 0;
	}
	notice_strays(session, newer, name);
	forget_overruled(&old, settings);
	forget_overruled(newer, settings);
	session->head_has_other_commands = !run_alike(&old, newer) && starts_with(name, "head");
	if (run_alike(&old, newer) || settings->untrusted)
		observer_notice(&session->observer, "%s differs from base's; base's is used", name);
	else
		session->newer_name = name;
	return 0;
}

static bool checks_something(struct suite *suite, enum side side)
{
	const struct suite_result *result;

	return suite_on(suite, side, &result, &(struct error){0}) == 0 &&
	       (result->report.counted ? test_report_count(&result->report, TEST_PASSED)
				       : suite_is_green(result));
}

/*
 * Finding that a set-up fails takes long, and is not cached otherwise. Only a failure on both sides is noted.
 */
static char *failure_note(const struct session *session, const struct suite *suite)
{
	return cache_path("suites/%s/%s/failed", repo_key(session->request->repo),
			  digest_of_all(STRINGS(session->record->environment_key, suite->project->root,
						session->range.tree[SIDE_BASE].hex, session->record->sandbox))
				  .hex);
}

static void try_suite(struct survey *survey, struct suite *suite)
{
	struct session *session = survey->session;
	AUTO_FREE char *note = failure_note(session, suite);
	AUTO_UNTESTED untested = {0};
	struct error ignored;

	if (file_exists(note) && !session->request->settings->no_cache)
		return;
	if (checks_something(suite, SIDE_HEAD)) {
		if (suites_find_untested(&untested, &session->suites, suite, &survey->paths, &ignored) == 0)
			*PUSH(&survey->working) = suite;
	} else if (checks_something(suite, SIDE_BASE) || lab_broken_setup(session->lab, suite->project)) {
		survey->lost_one = true;
	} else if (halt_check(&session->halt, &ignored) == 0) {
		file_write(note, span_of(""), 0644, &ignored);
	}
}

static bool is_served(const struct survey *survey, const char *root)
{
	EACH(suite, &survey->working) {
		if (streq((*suite)->project->root, root))
			return true;
		EACH(path, &survey->paths)
			if (folder_holds(root, *path) &&
			    suites_answering(&survey->session->suites, *path) == *suite)
				return true;
	}
	return false;
}

/* A project that the change moves takes its section along, as long as that says the same. */
static bool has_moved(const struct session *session, const struct project_section *section)
{
	AUTO_BUF keys = {0};

	project_section_write(&keys, section);
	EACH(old, &session->request->settings->projects.sections) {
		AUTO_BUF old_keys = {0};

		project_section_write(&old_keys, old);
		if (span_equal(buf_span(&keys), buf_span(&old_keys)) &&
		    has_folder(session, SIDE_BASE, old->root) && !has_folder(session, SIDE_HEAD, old->root) &&
		    !has_folder(session, SIDE_BASE, section->root))
			return true;
	}
	return false;
}

/* That there is no suite is only ever base's to say. */
static void forget_empty(char **test)
{
	if (*test && !**test)
		replace(test, NULL);
}

static void adopt_for_all(struct settings *settings, struct settings *newer)
{
	forget_empty(&newer->test);
	if (!settings_is_chosen(settings, "setup"))
		replace(&settings->setup, xstrdup(newer->setup));
	if (!settings_is_chosen(settings, "test"))
		replace(&settings->test, xstrdup(newer->test));
	project_config_release(&settings->projects);
	project_section_merge(&settings->projects.common, &newer->projects.common);
}

bool project_file_adopt(struct session *session)
{
	struct settings *settings = session->request->settings, *newer = &session->newer_file;
	struct digest before = settings_run_key(settings);
	const char *name = TAKE(session->newer_name);
	AUTO(survey_release) struct survey survey = {session};
	struct error ignored;

	if (!name || sandbox_check((enum sandbox_kind)settings->sandbox, &ignored) < 0)
		return false;
	tree_changed_paths(&survey.paths, session->request->repo, &session->range.tree[SIDE_BASE],
			   &session->range.tree[SIDE_HEAD]);
	EACH(suite, &session->suites.in_use)
		try_suite(&survey, *suite);
	if (halt_check(&session->halt, &ignored) < 0)
		return false;
	bool replaced = !survey.working.len;

	if (replaced)
		adopt_for_all(settings, newer);
	EACH(section, &newer->projects.sections) {
		forget_empty(&section->test);
		if (is_served(&survey, section->root) && !has_moved(session, section))
			continue;
		project_config_put(&settings->projects, section);
		replaced = true;
	}
	if (streq(before.hex, settings_run_key(settings).hex)) {
		observer_notice(&session->observer, "%s differs from base's; base's is used", name);
		return replaced;
	}
	observer_notice(
		&session->observer,
		"base's commands check nothing here, so %s says how to set up and test; once it is on base, "
		"it always will",
		name);
	session->head_has_other_commands = false;
	session->needs_counted_tests = survey.lost_one;
	return true;
}
