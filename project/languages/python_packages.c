#include "project/languages/python_packages.h"

#include "project/file_kind.h"
#include "project/ini.h"
#include "project/languages/local.h"
#include "util/path.h"
#include "util/regex.h"
#include "util/text.h"

void python_locals_release(struct python_locals *locals)
{
	strvec_release(&locals->lists);
	strvec_release(&locals->archives);
	strvec_release(&locals->packages);
	strvec_release(&locals->linked);
}

char *python_name(const char *requirement)
{
	AUTO_BUF name = {0};

	for (const char *at = requirement; isalnum((unsigned char)*at) || (*at && strchr("-_.", *at)); at++)
		buf_putc(&name, isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : '-');
	return buf_take(&name);
}

static bool is_package(const struct fileset *files, const char *folder)
{
	return local_has(files, folder, PYPROJECT) || local_has(files, folder, "setup.py");
}

/* `path` may be NULL. What lies above the files cannot be looked at, and is taken for a package. */
static void add_path(struct python_locals *locals, const struct fileset *files, const char *folder,
		     const char *path, bool linked)
{
	if (!path || *path == '/')
		return;
	AUTO_FREE char *joined = local_join(folder, path);

	if (path_is_listed(joined, ".whl .gz .zip .bz2 .xz .tgz")) {
		local_add(&locals->archives, joined, "");
	} else if (is_package(files, joined) || starts_with(joined, "..")) {
		local_add(&locals->packages, joined, "");
		if (linked)
			local_add(&locals->linked, joined, "");
	}
}

/* The path in ./a[extra], file:a#egg=a, or a URL that starts at the project as PDM and Hatch write it. */
static char *path_in(const char *word)
{
	return regex_first(span_of(word),
			   "\\A(?:[\\w.-]+(?:\\[.*?\\])?@)?"
			   "(?:(?:file:/*\\$\\{(?:PROJECT_ROOT|PWD)\\}|\\{root:uri\\})/?|file:(?://(?=\\.))?|"
			   "(?=\\.|[^:]*/|.*\\.whl))([^[;#]*)");
}

/* Lists are found from the file that names them, in `beside`. Packages are found from where pip runs. */
static void add_words(struct python_locals *locals, const struct fileset *files, const char *beside,
		      const char *folder, struct span line)
{
	AUTO_STRVEC words = {0};
	const char *option = NULL;

	regex_all(&words, line,
		  "(?<!\\S)#.*(*SKIP)(*F)|\"(.*?)\"|'(.*?)'|(?<!\\S)(--[\\w-]+|-[rcef])=?|[^\\s;&]+");
	EACH(word, &words) {
		if (streq(option, "-r") || streq(option, "--requirement") || streq(option, "-c") ||
		    streq(option, "--constraint")) {
			local_add(&locals->lists, beside, *word);
		} else if (streq(option, "-f") || streq(option, "--find-links")) {
			local_add(&locals->archives, beside, *word);
			local_add(&locals->archives, folder, *word);
		} else {
			bool linked = streq(option, "-e") || streq(option, "--editable");
			AUTO_FREE char *path = path_in(*word);

			add_path(locals, files, folder, !path && linked ? *word : path, linked);
		}
		option = *word;
	}
}

void python_locals_add_words(struct python_locals *locals, const struct fileset *files, const char *folder,
			     struct span words)
{
	add_words(locals, files, folder, folder, words);
}

/* PowerShell saves the output of `pip freeze` as UTF-16, and pip reads that. */
static void read_list(struct python_locals *locals, struct fileset *files, const char *path,
		      const char *folder)
{
	AUTO_FREE char *beside = span_dup(path_folder(path));
	AUTO_BUF text = {0};
	AUTO_BUF joined = {0};

	text_decode(&text, fileset_read(files, path), &(struct error){0});
	for (struct span rest = buf_span(&text), line; span_next_line(&rest, &line);) {
		bool continues = span_ends(line, "\\");

		buf_add(&joined, span_head(line, line.len - continues));
		buf_puts(&joined, continues ? "" : "\n");
	}
	add_words(locals, files, beside, folder, buf_span(&joined));
}

/* Appends the strings in each array of a table. */
static void add_arrays(struct strvec *out, const cJSON *table)
{
	const cJSON *array;

	cJSON_ArrayForEach(array, table)
		document_strings(out, array);
}

/* Every requirement that pyproject.toml gives as a string, whatever it is for. */
static void add_requirements(struct strvec *out, const cJSON *pyproject)
{
	document_strings(out, document_at(pyproject, STRINGS("project", "dependencies")));
	document_strings(out, document_at(pyproject, STRINGS("tool", "uv", "dev-dependencies")));
	add_arrays(out, document_at(pyproject, STRINGS("project", "optional-dependencies")));
	add_arrays(out, json_get(pyproject, "dependency-groups"));
	add_arrays(out, document_at(pyproject, STRINGS("tool", "pdm", "dev-dependencies")));
}

/* uv, Poetry and Pipenv map each name to a table with its path, or to several such tables. */
static void read_sources(struct python_locals *locals, const struct fileset *files, const char *folder,
			 const cJSON *sources)
{
	const cJSON *source;

	cJSON_ArrayForEach(source, sources) {
		const char *path = json_text(source, "path");
		AUTO_FREE char *file = json_text(source, "file") ? path_in(json_text(source, "file")) : NULL;

		if (cJSON_IsArray(source))
			read_sources(locals, files, folder, source);
		add_path(locals, files, folder, path ? path : file,
			 json_is_true(source, "editable") || json_is_true(source, "develop"));
	}
}

/* A build may read the package's dependencies from requirement files. */
static void add_dynamic_lists(struct python_locals *locals, struct fileset *files, const char *folder)
{
	const cJSON *tool = json_get(local_document(files, folder, PYPROJECT), "tool");
	const cJSON *dynamic = document_at(tool, STRINGS("setuptools", "dynamic")), *extra;
	const cJSON *hatch = document_at(tool, STRINGS("hatch", "metadata", "hooks", "requirements_txt"));
	struct span settings = local_read(files, folder, "setup.cfg");
	AUTO_STRVEC names = {0};

	document_strings(&names, document_at(dynamic, STRINGS("dependencies", "file")));
	cJSON_ArrayForEach(extra, json_get(dynamic, "optional-dependencies"))
		document_strings(&names, json_get(extra, "file"));
	document_strings(&names, json_get(hatch, "files"));
	add_arrays(&names, json_get(hatch, "optional-dependencies"));
	for (struct ini_entry entry = {0}; ini_next(&settings, &entry);)
		if (span_starts(entry.section, "options") && span_starts(span_trim(entry.value), "file:"))
			regex_all(&names, entry.value, "(?:file:)?\\s*([^\\s,]+)");
	regex_all(&names, local_read(files, folder, "setup.py"),
		  "[\"'](?!(?i:readme|change|history|licen|news))([\\w./-]+\\.(?:txt|in|pip))[\"']");
	EACH(name, &names)
		local_add(&locals->lists, folder, *name);
}

static void read_package(struct python_locals *locals, struct fileset *files, const char *folder)
{
	const cJSON *pyproject = local_document(files, folder, PYPROJECT), *each;
	const cJSON *poetry = document_at(pyproject, STRINGS("tool", "poetry"));
	AUTO_STRVEC requirements = {0};

	add_requirements(&requirements, pyproject);
	EACH(requirement, &requirements)
		python_locals_add_words(locals, files, folder, span_of(*requirement));
	read_sources(locals, files, folder, document_at(pyproject, STRINGS("tool", "uv", "sources")));
	read_sources(locals, files, folder, json_get(poetry, "dependencies"));
	read_sources(locals, files, folder, json_get(poetry, "dev-dependencies"));
	cJSON_ArrayForEach(each, json_get(poetry, "group"))
		read_sources(locals, files, folder, json_get(each, "dependencies"));
	cJSON_ArrayForEach(each, local_document(files, folder, "Pipfile"))
		read_sources(locals, files, folder, each);
	add_dynamic_lists(locals, files, folder);
}

void python_locals_follow(struct python_locals *locals, struct fileset *files, const char *folder)
{
	for (size_t list = 0, package = 0; list < locals->lists.len || package < locals->packages.len;)
		if (list < locals->lists.len)
			read_list(locals, files, locals->lists.items[list++], folder);
		else
			read_package(locals, files, locals->packages.items[package++]);
}

void python_requirement_files(struct strvec *out, const struct fileset *files, const char *folder)
{
	AUTO_STRVEC found = {0};

	fileset_find(&found, files, "(?:[\\w.-]*requirements[\\w.-]*|requirements/[\\w.-]+)\\.(?:txt|pip)");
	EACH(path, &found) {
		AUTO_FREE char *route = local_route(folder, *path);

		if (regex_test(span_of(route), "\\A\\./(?:tests?/|requirements/)?[^/]+\\z"))
			local_add(out, *path, "");
	}
}

static void add_globs(struct strvec *out, struct fileset *files)
{
	const cJSON *workspace =
		document_at(fileset_document(files, PYPROJECT), STRINGS("tool", "uv", "workspace"));

	for (const char *const *key = STRINGS("members", "exclude"); *key; key++) {
		AUTO_STRVEC globs = {0};

		json_get_strings(&globs, workspace, *key);
		EACH(glob, &globs)
			local_add_glob(out, *glob, streq(*key, "exclude"));
	}
}

void python_members(struct strvec *out, const struct stack_draft *draft)
{
	AUTO_STRVEC globs = {0};

	add_globs(&globs, draft->workspace);
	local_members(out, draft->tree, draft->project->workspace, &globs, PYPROJECT);
}

void python_read_links(struct project_links *out, struct fileset *files)
{
	const cJSON *pyproject = fileset_document(files, PYPROJECT);
	const char *name = document_text(pyproject, STRINGS("project", "name"));
	AUTO_STRVEC requirements = {0};
	AUTO_PYTHON_LOCALS locals = {0};

	out->name = name ? python_name(name) : NULL;
	add_globs(&out->members, files);
	add_requirements(&requirements, pyproject);
	EACH(requirement, &requirements)
		strvec_adopt(&out->needs, python_name(*requirement));
	strvec_push(&locals.packages, "");
	python_requirement_files(&locals.lists, files, "");
	python_locals_follow(&locals, files, "");
	strvec_push_all(&out->paths, strvec_strings(&locals.packages) + 1);
	strvec_push_all(&locals.lists, strvec_strings(&locals.archives));
	EACH(path, &locals.lists)
		if (starts_with(*path, "../"))
			strvec_push(&out->paths, *path);
}

/* The members share one Python, so each of them declares what all of them need. */
void python_read_needs(struct stack_draft *draft)
{
	AUTO_STRVEC members = {0};

	python_members(&members, draft);
	EACH(member, &members) {
		const cJSON *pyproject = local_document(draft->tree, *member, PYPROJECT);
		const cJSON *pipfile = json_get(local_document(draft->tree, *member, "Pipfile"), "requires");
		const char *full = json_text(pipfile, "python_full_version");
		struct span setting =
			ini_find(local_read(draft->tree, *member, "setup.cfg"), "options", "python-requires");
		AUTO_FREE char *configured = span_dup(span_trim(setting));
		AUTO_FREE char *scripted =
			regex_first(local_read(draft->tree, *member, "setup.py"),
				    "\\bpython_requires *= *[\"']([^\"'{%]+)[\"']\\s*[,)]");
		const char *const ranges[][2] = {
			{PYPROJECT, document_text(pyproject, STRINGS("project", "requires-python"))},
			{PYPROJECT,
			 document_text(pyproject, STRINGS("tool", "poetry", "dependencies", "python"))},
			{"Pipfile", full ? full : json_text(pipfile, "python_version")},
			{"setup.cfg", configured},
			{"setup.py", scripted},
		};

		for (size_t i = 0; i < COUNT(ranges); i++)
			local_require(draft, "python", "", ranges[i][1], *member, ranges[i][0]);
	}
}
