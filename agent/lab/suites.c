#include "agent/lab/suites.h"

static struct suite *suite_of(struct suites *suites, const struct project *project)
{
	return &suites->all[project - lab_all_projects(suites->options.lab)->items];
}

static void add_suites(struct suite_list *out, struct suites *suites, const struct lab_projects *projects)
{
	EACH(project, projects)
		if (suite_command(suite_of(suites, *project)) && !(suites->options.own_command && out->len))
			*PUSH(out) = suite_of(suites, *project);
}

char *commands_join(const struct strvec *commands)
{
	AUTO_BUF joined = {0};

	if (commands->len < 2)
		return xstrdup(strvec_strings(commands)[0]);
	/* A command may end in a comment, which would hide a bracket on the same line. */
	EACH(command, commands)
		buf_printf(&joined, "%s(%s%s)", joined.len ? " && " : "", *command,
			   strpbrk(*command, "#\n") ? "\n" : "");
	return buf_take(&joined);
}

void suites_start(struct suites *suites)
{
	const struct projects *projects = lab_all_projects(suites->options.lab);
	AUTO_STRVEC commands = {0};

	suites->all = xalloc(projects->len, sizeof(*suites->all));
	EACH(project, projects)
		suite_start(suite_of(suites, project), &suites->options, project, NULL);
	pthread_mutex_init(&suites->narrowed.mutex, NULL);
	add_suites(&suites->in_use, suites, lab_in_use(suites->options.lab));
	EACH(suite, &suites->in_use)
		strvec_push(&commands, suite_command(*suite));
	suites->command = commands_join(&commands);
}

void suites_release(struct suites *suites)
{
	for (size_t i = 0; suites->all && i < lab_all_projects(suites->options.lab)->len; i++)
		suite_release(&suites->all[i]);
	free(suites->all);
	narrowed_suites_release(&suites->narrowed);
	array_release(&suites->in_use);
	free(suites->command);
	*suites = (struct suites){0};
}

int suites_for_edits(struct suite_list *out, struct suites *suites, const struct edits *edits,
		     struct error *err)
{
	AUTO_LAB_PROJECTS others = {0};
	AUTO_STRVEC paths = {0};

	EACH(edit, edits)
		strvec_push(&paths, edit->path);
	if (lab_also_concerned(&others, suites->options.lab, &paths, err) < 0)
		return -1;
	EACH(suite, &suites->in_use)
		*PUSH(out) = *suite;
	add_suites(out, suites, &others);
	return 0;
}

int suites_pass(struct suites *suites, enum side side, const struct edits *edits, struct error *err)
{
	EACH(suite, &suites->in_use) {
		AUTO_SUITE_RESULT result = {0};

		if (suite_run(*suite, side, edits, &result, err) < 0)
			return -1;
		if (!suite_is_green(&result))
			return 0;
	}
	return 1;
}

static const struct project *tester_of(struct suites *suites, const char *path)
{
	const struct project *tester;

	return lab_tester(&tester, suites->options.lab, path, &(struct error){0}) == 0 ? tester : NULL;
}

struct suite *suites_answering(struct suites *suites, const char *path)
{
	const struct project *tester = suites->options.own_command ? NULL : tester_of(suites, path);

	EACH(suite, &suites->in_use)
		if (suites->options.own_command || (*suite)->project == tester)
			return *suite;
	return NULL;
}

/*
 * Whether the user has said that the file's project has no suite, or it has one that the change does not call
 * for.
 */
static bool needs_no_suite(struct suites *suites, const char *path)
{
	const struct project *tester = tester_of(suites, path);

	return lab_test_is_given(suites->options.lab, tester) ||
	       (tester && suite_command(suite_of(suites, tester)));
}

int suites_find_untested(struct untested *out, struct suites *suites, const struct suite *suite,
			 const struct strvec *paths, struct error *err)
{
	struct lab *lab = suites->options.lab;
	struct suite_facts facts = {.own_command = suites->options.own_command};
	AUTO_FILESET files = {0};
	AUTO_STRVEC own = {0};

	if (suite) {
		const struct suite_result *head = suite_known_on_head(suite->decider);

		facts = (struct suite_facts){suite_command(suite),
					     suite->project->language,
					     head ? &head->report : NULL,
					     head && suite_is_green(head),
					     lab_test_is_given(lab, suite->project),
					     suites->options.own_command ? NULL : suite->project};
	}
	EACH(path, paths)
		if (suites_answering(suites, *path) == suite && (suite || !needs_no_suite(suites, *path)))
			strvec_push(&own, *path);
	if (!own.len)
		return 0;
	if (lab_files(lab, SIDE_HEAD, &files, err) < 0)
		return -1;
	bool found = untested_decide(out, &files, &own, &facts);

	return fileset_check(&files, err) < 0 ? -1 : found;
}
