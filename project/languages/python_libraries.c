#include "project/languages/python_libraries.h"

#include "project/languages/local.h"
#include "util/regex.h"

static const struct library {
	const char *dependency;
	const char *const *packages;
} libraries[] = {
	{"mariadb", STRINGS("libmariadb-dev")},
	{"mysqlclient", STRINGS("default-libmysqlclient-dev", "pkg-config")},
	{"psycopg", STRINGS("libpq5")},
	{"psycopg-c", STRINGS("libpq-dev")},
	{"psycopg2", STRINGS("libpq-dev")},
	{"pycairo", STRINGS("libcairo2-dev", "pkg-config")},
	{"pygraphviz", STRINGS("libgraphviz-dev")},
	{"python-ldap", STRINGS("libldap2-dev", "libsasl2-dev")},
	{"python-magic", STRINGS("libmagic1")},
};

/* Poetry and Pipenv give each dependency a key of its own. */
static void add_keys(struct strvec *out, const cJSON *table)
{
	const cJSON *dependency;

	cJSON_ArrayForEach(dependency, table)
		if (dependency->string && !json_is_true(dependency, "optional"))
			strvec_push(out, dependency->string);
}

static void add_requirements(struct strvec *out, struct fileset *tree, const char *folder,
			     const struct python_sets *sets)
{
	const cJSON *pyproject = local_document(tree, folder, PYPROJECT),
		    *pipfile = local_document(tree, folder, "Pipfile");

	document_strings(out, document_at(pyproject, STRINGS("project", "dependencies")));
	EACH(extra, &sets->extras)
		document_strings(out,
				 document_at(pyproject, STRINGS("project", "optional-dependencies", *extra)));
	EACH(group, &sets->groups)
		python_group_requirements(out, pyproject, *group);
	add_keys(out, document_at(pyproject, STRINGS("tool", "poetry", "dependencies")));
	add_keys(out, json_get(pipfile, "packages"));
	add_keys(out, json_get(pipfile, "dev-packages"));
}

void python_declare_libraries(struct stack_draft *draft, const struct python_sets *sets,
			      const struct python_locals *locals)
{
	AUTO_STRVEC requirements = {0};

	EACH(list, &locals->lists)
		regex_all(&requirements, fileset_read(draft->tree, *list), "^\\w[^\\s#]*");
	EACH(folder, &locals->packages)
		add_requirements(&requirements, draft->tree, *folder, sets);
	EACH(requirement, &requirements) {
		AUTO_FREE char *name = python_name(*requirement);

		for (const struct library *library = libraries; library < libraries + COUNT(libraries);
		     library++)
			if (streq(name, library->dependency) && !strstr(*requirement, "[binary"))
				strvec_push_all(&draft->declared.packages, library->packages);
	}
}
