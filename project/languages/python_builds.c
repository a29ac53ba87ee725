#include "project/languages/python_builds.h"

#include "project/file_kind.h"
#include "project/languages/local.h"
#include "project/languages/rust.h"
#include "util/regex.h"

#define COMPILED_SOURCES                                                                                     \
	".c .cc .cpp .cxx .h .hh .hpp .hxx .pyx .pxd .pxi .rs .f .f90 .cu .i .cmake meson.build meson.options CMakeLists.txt"
#define REINSTALL "python3 -m pip install -q --no-build-isolation --no-deps --no-index -e ."

/* The build backends that can install a package as a link. */
static const struct backend {
	const char *module;
	bool compiles;
	const char *const *tools; /* what a build needs besides what the project lists */
} backends[] = {
	{"setuptools", .tools = STRINGS("setuptools")},
	{"hatchling"},
	{"flit_core"},
	{"poetry"},
	{"pdm"},
	{"uv_build"},
	{"maturin", true, STRINGS("pip")},
	{"mesonpy", true, STRINGS("pip", "ninja", "patchelf")},
	{"scikit_build_core", true, STRINGS("pip", "ninja", "cmake")},
};

static const struct backend *const setuptools = backends;

static const cJSON *build_system(struct fileset *files, const char *folder)
{
	return json_get(local_document(files, folder, PYPROJECT), "build-system");
}

/* NULL for a backend of the project's own. */
static const struct backend *backend_of(struct fileset *files, const char *folder)
{
	const char *name = json_text(build_system(files, folder), "build-backend");

	if (!name)
		return setuptools;
	for (const struct backend *backend = backends; backend < backends + COUNT(backends); backend++)
		if (span_is(span_head(span_of(name), strcspn(name, ".:")), backend->module))
			return backend;
	return NULL;
}

/* Poetry, Hatch and PDM compile through a script or a hook of the project's. */
bool python_has_extensions(struct fileset *files, const char *folder)
{
	const struct backend *backend = backend_of(files, folder);
	const cJSON *tool = json_get(local_document(files, folder, PYPROJECT), "tool");

	return (backend && backend->compiles) || json_get(tool, "setuptools-rust") ||
	       document_at(tool, STRINGS("setuptools", "ext-modules")) ||
	       document_at(tool, STRINGS("poetry", "build")) ||
	       regex_test(local_read(files, folder, "setup.py"),
			  "\\b(?:ext_modules|rust_extensions|cffi_modules|skbuild)\\b");
}

static bool builds_in_place(struct fileset *files, const char *folder)
{
	const struct backend *backend = backend_of(files, folder);

	return backend == setuptools || (!backend && local_has(files, folder, "setup.py"));
}

/* Only where assay wrote both commands does the suite build, with tools that set-up is sure to install. */
static bool is_rebuilt(const struct stack_draft *draft, const struct python_locals *locals,
		       const char *folder)
{
	return !draft->overrides->setup && !draft->overrides->test && strvec_has(&locals->linked, folder) &&
	       python_has_extensions(draft->tree, folder);
}

static void add_build_tools(struct strvec *out, struct fileset *files, const char *folder)
{
	const struct backend *backend = backend_of(files, folder);
	AUTO_STRVEC tools = {0};

	json_get_strings(&tools, build_system(files, folder), "requires");
	if (builds_in_place(files, folder))
		backend = setuptools;
	strvec_push_all(&tools, backend && backend->tools ? backend->tools : STRINGS("pip"));
	EACH(tool, &tools)
		if (!strvec_has(out, *tool))
			strvec_push(out, *tool);
}

static void add_step(struct buf *setup, const char *pip, const char *action, const struct strvec *words)
{
	if (words->len)
		buf_printf(setup, " && %s %s", pip, action);
	EACH(word, words)
		local_add_word(setup, *word);
}

/* Replaces the copies that the client has made with links, where the backend can make one. */
static void link_copies(struct buf *setup, const struct stack_draft *draft, struct python_locals *locals,
			const char *pip)
{
	AUTO_STRVEC words = {0};

	EACH(folder, &locals->packages) {
		if (strvec_has(&locals->linked, *folder) || starts_with(*folder, "..") ||
		    !backend_of(draft->tree, *folder) ||
		    (python_has_extensions(draft->tree, *folder) &&
		     !streq(*folder, draft->project->workspace)))
			continue;
		strvec_push(&words, "-e");
		strvec_adopt(&words, local_route(draft->project->workspace, *folder));
		strvec_push(&locals->linked, *folder);
	}
	add_step(setup, pip, "install --no-deps", &words);
}

void python_finish_setup(struct buf *setup, struct stack_draft *draft, struct python_locals *locals,
			 const char *pip)
{
	AUTO_STRVEC tools = {0};
	AUTO_STRVEC removed = {0};

	link_copies(setup, draft, locals, pip);
	EACH(folder, &locals->linked) {
		const char *name = document_text(local_document(draft->tree, *folder, PYPROJECT),
						 STRINGS("project", "name"));

		if (python_has_extensions(draft->tree, *folder))
			add_build_tools(&tools, draft->tree, *folder);
		/*
		 * These leave what they compiled outside the tree, where a command that does not build would
		 * find it.
		 */
		if (name && is_rebuilt(draft, locals, *folder) && !builds_in_place(draft->tree, *folder))
			strvec_adopt(&removed, python_name(name));
	}
	/*
	 * The setuptools that comes with Python is too old for many manifests, and later ones lack
	 * pkg_resources.
	 */
	if (strvec_has(&tools, "setuptools"))
		buf_printf(setup, " && %s install --upgrade 'setuptools<81'", pip);
	add_step(setup, pip, "install", &tools);
	add_step(setup, pip, streq(pip, "pip") ? "uninstall -y" : "uninstall", &removed);
}

static void add_build(struct buf *suite, const struct stack_draft *draft, const char *folder)
{
	const char *step = REINSTALL;

	if (builds_in_place(draft->tree, folder))
		step = local_has(draft->tree, folder, "setup.py")
			       ? "python3 setup.py -q build_ext -i"
			       : "python3 -c 'import setuptools; setuptools.setup()' -q build_ext -i";
	local_add_step(suite, draft->project->root, folder, step);
}

void python_add_builds(struct buf *suite, const struct stack_draft *draft, const struct python_locals *locals)
{
	const struct project *project = draft->project;

	EACH(folder, &locals->linked)
		if (!streq(*folder, project->root) && strvec_has(&project->uses, *folder) &&
		    is_rebuilt(draft, locals, *folder))
			add_build(suite, draft, *folder);
	if (is_rebuilt(draft, locals, project->root)) {
		add_build(suite, draft, project->root);
	} else if (draft->overrides->setup && python_has_extensions(draft->files, "") &&
		   builds_in_place(draft->files, "")) {
		/* The user's own set-up may have installed setuptools and built nothing, or the reverse. */
		buf_puts(suite, "{ ! python3 -c 'import setuptools' 2>/dev/null || { ");
		add_build(suite, draft, project->root);
		buf_puts(suite, "true; }; } && ");
	}
}

/* The layer keeps the extensions that set-up compiled, for as long as their sources stay the same. */
static void keep_extensions(struct stack_draft *draft, const char *folder)
{
	strvec_push(&draft->stack->keep, "*.so");
	EACH(path, &draft->tree->paths)
		if (folder_holds(folder, *path) && path_is_listed(*path, COMPILED_SOURCES))
			strvec_push(&draft->inputs, *path);
}

void python_add_inputs(struct stack_draft *draft, const struct python_locals *locals)
{
	EACH(path, &locals->lists)
		local_add_input(draft, *path, "");
	EACH(path, &locals->archives)
		local_add_input(draft, *path, "");
	EACH(folder, &locals->packages) {
		bool compiled = python_has_extensions(draft->tree, *folder);

		for (const char *const *name = STRINGS(PYPROJECT, "setup.py", "setup.cfg"); *name; name++)
			local_add_input(draft, *folder, *name);
		/* The project's own code comes before any copy of it in PYTHONPATH. */
		if (!strvec_has(&locals->linked, *folder) && !streq(*folder, draft->project->root))
			local_add_input(draft, *folder, "");
		else if (compiled && !is_rebuilt(draft, locals, *folder))
			keep_extensions(draft, *folder);
		if (compiled)
			rust_join_setup(draft, *folder);
	}
}
