#include "project/declared/ownership.h"

#include "project/declared/words.h"
#include "project/language.h"
#include "util/path.h"

#define TEST_WORDS "test tests unit unittest spec specs coverage cov"
#define SHIPPING "deploy deployment release publish pages docs"
#define OTHER_CHECKS                                                                                         \
	"lint linter linting format fmt types typecheck typing mypy e2e playwright cypress storybook bench " \
	"benchmark benchmarks fuzz codeql"

/* Programs that only handle their arguments, whatever those say. */
#define BYSTANDERS                                                                                             \
	"echo printf cat cp mv rm ls mkdir touch chmod test [ [[ grep sed git curl apt apt-get pip pip3 pipx " \
	"psql mysql createdb which"

/* A program that runs tests, if one of the verbs follows it or there are none. */
static const struct runner {
	const char *language; /* NULL for any */
	const char *programs, *verbs;
} runners[] = {
	{"Python", "pytest py.test unittest tox nox nose2 runtests.py"},
	{"Python", "manage.py django-admin django hatch pdm poe pipenv", TEST_WORDS},
	{"Node", "jest vitest mocha ava tap"},
	{"Node", "npm pnpm yarn bun node turbo nx lerna ng", TEST_WORDS},
	{"Go", "gotestsum ginkgo"},
	{"Go", "go", "test"},
	{"Rust", "cargo", "test nextest cov tarpaulin"},
	{"Java", "mvn mvnw gradle gradlew", "test verify check build install package"},
	{"C and C++", "ctest"},
	{"C and C++", "meson ninja cmake", "test check"},
	{"Ruby", "rspec"},
	{"Ruby", "rake rails", TEST_WORDS},
	{"PHP", "phpunit pest"},
	{"PHP", "composer artisan", TEST_WORDS},
	{"Elixir", "mix", "test coveralls"},
	{".NET", "dotnet", "test"},
	{NULL, "make just task mise", TEST_WORDS " check"},
};

static const struct runner test_script;

bool project_owns(const struct project *project, const char *path)
{
	EACH(folder, &project->foreign)
		if (path_is_within(path, *folder) && !folder_holds(*folder, project->root))
			return false;
	return folder_holds(project->root, path);
}

/* An option such as --skip-tests, or a path, is no verb. Node's --test is one. */
static bool has_verb(char *const *words, const char *verbs)
{
	for (; *words; words++)
		if ((**words != '-' || streq(*words, "--test")) && !strpbrk(*words, "/=") &&
		    name_has_word(*words, verbs))
			return true;
	return false;
}

static const struct runner *runner_at(char *const *words)
{
	const char *program = path_name(*words);

	for (size_t i = 0; i < COUNT(runners); i++)
		if (word_is_among(span_of(program), runners[i].programs) &&
		    (!runners[i].verbs || has_verb(words + 1, runners[i].verbs)))
			return &runners[i];
	bool is_script = ends_with(program, ".sh") || (starts_with(*words, "./") && !strchr(program, '.'));

	return is_script && name_has_word(program, "test tests runtests") ? &test_script : NULL;
}

/* The runner may stand behind other words, as in `uv run coverage run -m pytest`. */
static const struct runner *runner_of(const struct ci_command *command)
{
	char *const *words = command->words.items;

	if (word_is_among(span_of(*words), BYSTANDERS) || has_verb(words, OTHER_CHECKS))
		return NULL;
	for (; *words && !word_is_among(span_of(*words), "install i add sync"); words++) {
		const struct runner *runner = runner_at(words);

		if (runner)
			return runner;
	}
	return NULL;
}

static int compare_start(const void *start, const void *path)
{
	return strncmp(start, *(char *const *)path, strlen(start));
}

/* Whether an argument is a folder of the tree, or a file in another folder that is no script. */
static bool is_place(const struct fileset *tree, const char *path, const char *argument)
{
	AUTO_FREE char *start = xformat("%s/", path);

	if (fileset_has(tree, path))
		return strchr(argument, '/') && !starts_with(argument, "../") && !ends_with(path, ".sh");
	return bsearch(start, strvec_strings(&tree->paths), tree->paths.len, sizeof(char *), compare_start);
}

/* What a command's arguments say of the project: 1 if one names it, -1 if they name only others, else 0. */
static int named_by_arguments(const struct ci_command *command, const struct stack_draft *draft)
{
	const struct project *project = draft->project;
	bool is_inside = project_owns(project, command->folder);
	int named = 0;

	for (size_t i = 1; i < command->words.len; i++) {
		const char *word = command->words.items[i], *before = command->words.items[i - 1];
		const char *value = *word == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
		AUTO_FREE char *path = *value == '-' ? NULL : tree_path(command->folder, value);
		bool is_filter = word_is_among(span_of(before), "--filter --workspace workspace") ||
				 starts_with(word, "--filter=") || starts_with(word, "--workspace=");

		if (is_filter && *value != '-' && !strpbrk(value, "*!$") && !is_inside) {
			if (streq(path_name(value), path_name(project->root)))
				return 1;
			named = -1;
		} else if (path && *path && !word_is_among(span_of(word), "test tests") &&
			   is_place(draft->tree, path, value)) {
			if (project_owns(project, path))
				return 1;
			if (!folder_holds(path, project->root))
				named = -1;
		}
	}
	return named;
}

/* Whether a folder above the project has a manifest of its language that the project is no member of. */
static bool has_own_manifest(const struct stack_draft *draft, const char *folder)
{
	const struct language *language = draft->project->language;

	if (!language || streq(folder, draft->project->workspace))
		return false;
	for (size_t i = 0; i < COUNT(language->recipes) && language->recipes[i].marker; i++) {
		AUTO_FREE char *path = tree_path(folder, language->recipes[i].marker);

		if (path && fileset_has(draft->tree, path))
			return true;
	}
	return false;
}

static enum fit fit_of(const struct ci_command *command, const struct runner *runner,
		       const struct stack_draft *draft)
{
	const struct project *project = draft->project;

	if (runner->language && project->language && !streq(runner->language, project->language->name))
		return FIT_NONE;
	if (!command->folder)
		return FIT_ABOVE;
	int named = named_by_arguments(command, draft);

	if (named)
		return named > 0 ? FIT_TESTS : FIT_NONE;
	if (project_owns(project, command->folder))
		return runner->language || !project->foreign.len ? FIT_TESTS : FIT_ABOVE;
	if (!folder_holds(command->folder, project->root) ||
	    (runner->language && has_own_manifest(draft, command->folder)))
		return FIT_NONE;
	return FIT_ABOVE;
}

/*
 * A filter lets the project through if the folder before its first wildcard is in the project, or holds it.
 */
static bool passes_filters(const struct job *job, const struct project *project)
{
	EACH(filter, &job->filters) {
		AUTO_FREE char *fixed = span_dup((struct span){*filter, strcspn(*filter, "*?[{$")});

		if (strlen(fixed) < strlen(*filter))
			fixed[path_folder(fixed).len] = '\0';
		AUTO_FREE char *path = tree_path("", fixed);

		if (path && **filter != '!' && !starts_with(path, ".git") &&
		    (project_owns(project, path) || folder_holds(path, project->root)))
			return true;
	}
	return !job->filters.len;
}

/* A job that is named for shipping or for another check says nothing, unless it is named for tests too. */
static bool has_other_purpose(const struct job *job)
{
	if (name_has_word(job->title, "e2e playwright cypress"))
		return true;
	return !name_has_word(job->title, TEST_WORDS) &&
	       (name_has_word(job->title, SHIPPING " " OTHER_CHECKS) ||
		name_has_word(path_name(job->source), SHIPPING " " OTHER_CHECKS));
}

static bool suggests_tests(const struct job *job)
{
	return job->facts.services.len || name_has_word(job->title, TEST_WORDS);
}

static bool builds(const struct job *job, const struct project *project)
{
	bool is_inside = false;

	EACH(command, &job->script)
		is_inside |= command->folder && project_owns(project, command->folder);
	return is_inside && !job->is_occasional &&
	       (suggests_tests(job) || name_has_word(job->title, "build ci linux ubuntu"));
}

struct ownership ownership_of(const struct job *job, const struct stack_draft *draft)
{
	struct ownership ownership = {0};

	if (has_other_purpose(job))
		return ownership;
	bool passes = passes_filters(job, draft->project);

	EACH(command, &job->script) {
		const struct runner *runner = runner_of(command);
		enum fit fit = runner ? fit_of(command, runner, draft) : FIT_NONE;

		if (fit == FIT_ABOVE && !passes)
			fit = FIT_NONE;
		ownership.is_shared |= runner && fit != FIT_TESTS;
		if (fit > ownership.fit)
			ownership = (struct ownership){fit, command, ownership.is_shared, !runner->language,
						       true};
	}
	if (ownership.fit && job->is_occasional)
		ownership.fit = FIT_RARELY;
	if (!ownership.fit && !ownership.is_shared && passes && builds(job, draft->project))
		ownership = (struct ownership){FIT_BUILDS, .is_shared = true, .is_opaque = true,
					       .is_for_tests = suggests_tests(job)};
	return ownership;
}
