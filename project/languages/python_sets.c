#include "project/languages/python_sets.h"

#include "project/ini.h"
#include "project/languages/local.h"
#include "project/languages/python_packages.h"
#include "project/languages/python_suite.h"
#include "util/regex.h"

/*
 * What projects call the dependencies of their product, of their tests and of their developers, likeliest
 * first.
 */
#define PRODUCT_NAMES STRINGS("base", "common", "main", "default", "runtime", "prod", "production")
#define TEST_NAMES STRINGS("test", "tests", "testing")
#define DEVELOPER_NAMES STRINGS("dev", "development", "develop", "local", "ci")

void python_sets_release(struct python_sets *sets)
{
	strvec_release(&sets->extras);
	strvec_release(&sets->groups);
	strvec_release(&sets->lists);
}

static void add_once(struct strvec *list, const char *text)
{
	if (text && !strvec_has(list, text))
		strvec_push(list, text);
}

bool python_names_pytest(const struct strvec *requirements)
{
	EACH(requirement, requirements) {
		AUTO_FREE char *name = python_name(*requirement);

		if (streq(name, "pytest"))
			return true;
	}
	return false;
}

static const cJSON *group_named(const cJSON *pyproject, const char *name)
{
	AUTO_FREE char *wanted = python_name(name);
	const cJSON *group;

	cJSON_ArrayForEach(group, json_get(pyproject, "dependency-groups")) {
		AUTO_FREE char *own = python_name(group->string ? group->string : "");

		if (streq(own, wanted))
			return group;
	}
	return NULL;
}

void python_group_requirements(struct strvec *out, const cJSON *pyproject, const char *name)
{
	AUTO_STRVEC names = {0};
	const cJSON *item;

	add_once(&names, name);
	for (size_t i = 0; i < MIN(names.len, LOCAL_LIMIT); i++) {
		const cJSON *group = group_named(pyproject, names.items[i]);

		cJSON_ArrayForEach(item, group)
			if (cJSON_IsString(item))
				strvec_push(out, item->valuestring);
			else
				add_once(&names, json_text(item, "include-group"));
	}
}

static const char *first_group(const cJSON *pyproject, const char *const *names)
{
	while (*names && !group_named(pyproject, *names))
		names++;
	return *names;
}

static const char *first_extra(struct fileset *files, const char *folder, const char *const *names)
{
	const cJSON *pyproject = local_document(files, folder, PYPROJECT);

	for (; *names; names++) {
		AUTO_FREE char *scripted = xformat("(?s)extras_require.*[\"']%s[\"']\\s*:", *names);

		if (document_at(pyproject, STRINGS("project", "optional-dependencies", *names)) ||
		    document_at(pyproject,
				STRINGS("tool", "setuptools", "dynamic", "optional-dependencies", *names)) ||
		    document_at(pyproject, STRINGS("tool", "poetry", "extras", *names)) ||
		    ini_find(local_read(files, folder, "setup.cfg"), "options.extras_require", *names).data ||
		    regex_test(local_read(files, folder, "setup.py"), scripted))
			break;
	}
	return *names;
}

/* Either name may be NULL. */
static bool sets_name_pytest(const cJSON *pyproject, const char *extra, const char *group)
{
	AUTO_STRVEC requirements = {0};

	python_group_requirements(&requirements, pyproject, group);
	if (extra)
		document_strings(&requirements,
				 document_at(pyproject, STRINGS("project", "optional-dependencies", extra)));
	return python_names_pytest(&requirements);
}

void python_sets_add(struct python_sets *sets, struct fileset *files, const char *folder)
{
	const cJSON *pyproject = local_document(files, folder, PYPROJECT);
	const char *extra = first_extra(files, folder, TEST_NAMES),
		   *group = first_group(pyproject, TEST_NAMES);
	const char *dev_extra = first_extra(files, folder, STRINGS("dev", "development", "develop"));
	const char *dev_group = first_group(pyproject, DEVELOPER_NAMES);

	/* An application that is no package may keep its own dependencies in a group. */
	if (!cJSON_GetArraySize(document_at(pyproject, STRINGS("project", "dependencies"))))
		add_once(&sets->groups, first_group(pyproject, PRODUCT_NAMES));
	add_once(&sets->extras, extra);
	add_once(&sets->groups, group);
	sets->complete = sets_name_pytest(pyproject, extra, group);
	/* pytest's plugins are wherever pytest is. */
	if ((!extra && !group) || (!sets->complete && sets_name_pytest(pyproject, dev_extra, dev_group))) {
		add_once(&sets->extras, dev_extra);
		add_once(&sets->groups, dev_group);
	}
}

/* Adds the first requirement file that has one of the names. False if there is none. */
static bool add_list(struct python_sets *sets, const struct fileset *files, const char *const *names)
{
	AUTO_STRVEC found = {0};

	for (; *names && !found.len; names++) {
		AUTO_FREE char *pattern = xformat(
			"^(?:requirements[-_./]%s|%s[-_]requirements|(?=test)%s/requirements)\\.(?:txt|pip)",
			*names, *names, *names);

		fileset_find(&found, files, pattern);
	}
	if (found.len)
		add_once(&sets->lists, found.items[0]);
	return found.len;
}

void python_sets_add_lists(struct python_sets *sets, struct fileset *files)
{
	AUTO_FREE char *django = python_django_script(files);

	if (fileset_has(files, "requirements.txt"))
		add_once(&sets->lists, "requirements.txt");
	else
		add_list(sets, files, PRODUCT_NAMES);
	/* Django's default settings are those for development, and load the applications in that file. */
	if (!add_list(sets, files, TEST_NAMES) || django)
		add_list(sets, files, DEVELOPER_NAMES);
}
