#include "project/selection.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "project/references.h"
#include "util/path.h"

bool selection_has(const struct selection *selection, size_t index)
{
	EACH(item, selection)
		if (*item == index)
			return true;
	return false;
}

void selection_add(struct selection *selection, size_t index)
{
	if (selection_has(selection, index))
		return;
	size_t *at = PUSH(selection);

	for (; at > selection->items && at[-1] > index; at--)
		*at = at[-1];
	*at = index;
}

static size_t place_of(const struct plan *plan, const struct project *project)
{
	return (size_t)(project - plan->projects.items);
}

static bool is_inside(const struct project *inner, const struct project *outer)
{
	return !streq(inner->root, outer->root) && folder_holds(outer->root, inner->root);
}

static bool is_gathered_by(const struct project *inner, const struct project *outer)
{
	if (!is_inside(inner, outer))
		return false;
	return outer->by_build_file
		       ? !outer->sources
		       : inner->language == outer->language && streq(inner->workspace, outer->root);
}

/*
 * Whether it only gathers other projects, as the top of a workspace does. Its suite would run all of theirs.
 */
static bool only_gathers(const struct plan *plan, const struct project *project)
{
	if (project->has_tests || plan_test_is_given(plan, project))
		return false;
	EACH(inner, &plan->projects)
		if (inner->has_tests && is_gathered_by(inner, project))
			return true;
	return false;
}

static bool can_stand_in(const struct plan *plan, const struct project *outer, const struct project *project)
{
	if (outer == project || !folder_holds(outer->root, project->root))
		return false;
	if (!project->has_tests)
		return !only_gathers(plan, outer);
	return outer->language == project->language || outer->by_build_file ||
	       plan_test_is_given(plan, outer);
}

/* A project with no suite leaves its changes to the nearest one around it that may test them, if any does. */
static int find_tester(const struct project **out, struct plan *plan, const struct project *project,
		       struct error *err)
{
	const struct stack *stack;

	*out = project;
	if (plan_stack(&stack, plan, place_of(plan, project), err) < 0)
		return -1;
	if (stack->test || plan_test_is_given(plan, project))
		return 0;
	for (size_t i = plan->projects.len; i-- > 0 && *out == project;) {
		if (!can_stand_in(plan, &plan->projects.items[i], project))
			continue;
		if (plan_stack(&stack, plan, i, err) < 0)
			return -1;
		if (stack->test)
			*out = &plan->projects.items[i];
	}
	return 0;
}

/* The language whose source, manifest or lock file this is; or NULL. */
static const struct language *language_using(const char *path)
{
	for (const struct language *const *each = languages; *each; each++) {
		AUTO_FREE char *manifest = (*each)->roots ? xformat("\\A(?:%s)\\z", (*each)->roots) : NULL;

		if (path_is_listed(path, (*each)->sources) || path_is_listed(path, (*each)->lock_files) ||
		    (manifest && !language_of(path) && regex_test(span_of(path_name(path)), manifest)))
			return *each;
	}
	return NULL;
}

/* The nearest project: of the file's own language, if there are several in that folder. */
static const struct project *owner_of(const struct projects *projects, const char *path)
{
	const struct project *nearest = projects_nearest(projects, path, NULL);
	const struct language *language = language_using(path);
	const struct project *own = language ? projects_nearest(projects, path, language) : NULL;

	return own && streq(own->root, nearest->root) ? own : nearest;
}

/* As owner_of, except that a source answers to tests in its own language, even those further out. */
static const struct project *answering_for(const struct plan *plan, const char *path)
{
	const struct project *owner = owner_of(&plan->projects, path);
	const struct language *language = language_of(path);
	const struct project *own = language ? projects_nearest(&plan->projects, path, language) : NULL;

	return own && own->has_tests && !plan_test_is_given(plan, owner) ? own : owner;
}

int selection_tester(const struct project **out, struct plan *plan, const char *path, struct error *err)
{
	*out = answering_for(plan, path);
	return *out ? find_tester(out, plan, *out, err) : 0;
}

/* Prose and the settings of tools lie at the top whichever project a change is about. */
static bool is_incidental(const struct projects *projects, const char *path)
{
	const struct project *nearest = projects_nearest(projects, path, NULL);

	if (nearest && *nearest->root)
		return false;
	return path_is_prose(path) || path[0] == '.' || (!nearest && path_is_aside(path));
}

static bool uses(const struct project *project, const char *path, const struct project *owner)
{
	EACH(folder, &project->uses)
		if (folder_holds(*folder, path) && (!owner || folder_holds(owner->root, *folder)))
			return true;
	return false;
}

/* Whether a change to `path`, which `owner` holds, can change how another project's tests end. */
static bool is_affected(const struct plan *plan, const struct project *project, const char *path,
			const struct project *owner)
{
	const struct language *language = language_using(path);

	if (uses(project, path, owner))
		return true;
	if (!owner)
		return project->has_tests;
	if (streq(project->root, owner->root) && language != owner->language)
		return project->has_tests;
	if (is_gathered_by(project, owner))
		return project->has_tests && (!language_of(path) || only_gathers(plan, owner));
	if (is_gathered_by(owner, project))
		return project->has_tests && !project->by_build_file;
	return language && language->extends_others && project->language != language &&
	       folder_holds(project->root, owner->root) && project->has_tests;
}

static void add_touched(struct selection *out, const struct plan *plan, const char *path)
{
	const struct project *owner = owner_of(&plan->projects, path);

	if (owner) {
		selection_add(out, place_of(plan, owner));
		selection_add(out, place_of(plan, answering_for(plan, path)));
	}
	EACH(project, &plan->projects)
		if (!selection_has(out, place_of(plan, project)) && is_affected(plan, project, path, owner))
			selection_add(out, place_of(plan, project));
}

static void add_referring(struct selection *out, struct plan *plan, const struct strvec *paths)
{
	AUTO_REFERENCES references = {0};

	EACH(path, paths) {
		const struct project *owner = projects_nearest(&plan->projects, *path, language_of(*path));

		if (!owner)
			owner = projects_nearest(&plan->projects, *path, NULL);
		if (owner)
			references_add(&references, *path, owner);
	}
	EACH(project, &plan->projects)
		if (project->has_tests && !selection_has(out, place_of(plan, project)) &&
		    references_are_in(&references, project, &plan->projects, &plan->files))
			selection_add(out, place_of(plan, project));
}

/*
 * A project that another one tests is set up only when a command enters it. No command can enter the top, so
 * one that is there is set up at once.
 */
static int add_testers(struct selection *out, struct plan *plan, const struct selection *touched,
		       struct error *err)
{
	EACH(index, touched) {
		const struct project *project = &plan->projects.items[*index], *tester;

		if (only_gathers(plan, project))
			continue;
		if (find_tester(&tester, plan, project, err) < 0)
			return -1;
		selection_add(out, place_of(plan, tester));
		if (!*project->root)
			selection_add(out, *index);
	}
	return 0;
}

int selection_for_paths(struct selection *out, struct plan *plan, const struct strvec *paths,
			struct error *err)
{
	const struct project *first = plan->projects.items;
	const char *own_suite = plan->options->test;
	bool has_main = plan->projects.len == 1 || (!*first->root && !only_gathers(plan, first));
	AUTO_SELECTION touched = {0};

	/* The user's suite starts at the top, and may need whatever is there. */
	if (has_main && own_suite)
		selection_add(&touched, 0);
	EACH(path, paths)
		if (touched.len < plan->projects.len && !(has_main && own_suite && *own_suite) &&
		    !is_incidental(&plan->projects, *path))
			add_touched(&touched, plan, *path);
	if (!own_suite && touched.len < plan->projects.len)
		add_referring(&touched, plan, paths);
	if (own_suite)
		selection_for_command(&touched, &plan->projects, own_suite, plan->options->places.top);
	if (add_testers(out, plan, &touched, err) < 0)
		return -1;
	if (!out->len && (has_main || (own_suite && *own_suite)))
		selection_add(out, 0);
	return 0;
}

int selection_for_all(struct selection *out, struct plan *plan, struct error *err)
{
	AUTO_SELECTION tested = {0};

	EACH(project, &plan->projects)
		if (project->has_tests || plan_test_is_given(plan, project) ||
		    project == plan->projects.items)
			selection_add(&tested, place_of(plan, project));
	return add_testers(out, plan, &tested, err);
}

static void add_entered(struct selection *out, const struct projects *projects, const char *folder)
{
	const struct project *nearest = folder ? projects_nearest(projects, folder, NULL) : NULL;

	EACH(project, projects)
		if (nearest && *nearest->root && streq(project->root, nearest->root))
			selection_add(out, (size_t)(project - projects->items));
}

void selection_for_command(struct selection *out, const struct projects *projects, const char *command,
			   const char *top)
{
	AUTO_STRVEC entered = {0};
	AUTO_FREE char *current = xstrdup("");

	regex_all(&entered, span_of(command), "\\b(?:cd|pushd) +(?:\"([^\"]+)\"|'([^']+)'|([^\\s;&|()]+))");
	/* A subshell's end takes the command back, so each folder is tried from the top as well. */
	EACH(word, &entered) {
		struct span path = span_of(*word);
		bool absolute = span_eat(&path, top);
		AUTO_FREE char *from_top = folder_follow("", path);
		char *next = folder_follow(absolute || !current ? "" : current, path);

		add_entered(out, projects, from_top);
		add_entered(out, projects, next);
		replace(&current, next);
	}
}
