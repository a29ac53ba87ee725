#include "project/languages/python_setup.h"

#include "project/environment/host.h"
#include "project/environment/mirrors.h"
#include "project/file_kind.h"
#include "project/languages/local.h"
#include "project/languages/python_builds.h"
#include "project/languages/python_libraries.h"
#include "project/languages/python_suite.h"
#include "project/languages/rust.h"
#include "util/file.h"
#include "util/path.h"
#include "util/regex.h"

#define MAKE_VENV "python3 -m venv ~/venv"

/*
 * Putting pip into a new environment takes longer than installing a client, above all under emulation. So the
 * host's pip does the work if it is recent enough to install elsewhere.
 */
#define INSTALL_CLIENT                                                                                                  \
	"if python3 -Ic 'import pip; assert int(pip.__version__.split(\".\")[0]) >= 23' 2>/dev/null\n"                  \
	"then python3 -m venv --without-pip ~/.clients && assay_pip=(python3 -Im pip --python ~/.clients/bin/python)\n" \
	"else python3 -m venv ~/.clients && assay_pip=(~/.clients/bin/pip)\n"                                           \
	"fi && \"${assay_pip[@]}\""

/* A set-up while it is being written. */
struct install {
	struct stack_draft *draft;
	const cJSON *pyproject; /* the workspace's */
	struct buf command;
	struct python_sets sets;
	struct python_locals locals;
};

#define AUTO_INSTALL AUTO(install_release) struct install

static void install_release(struct install *install)
{
	buf_release(&install->command);
	python_sets_release(&install->sets);
	python_locals_release(&install->locals);
}

/* Every client installs the workspace's members as links. */
static struct install install_start(struct stack_draft *draft)
{
	struct install install = {draft, fileset_document(draft->workspace, PYPROJECT)};

	python_members(&install.locals.packages, draft);
	EACH(member, &install.locals.packages) {
		strvec_push(&install.locals.linked, *member);
		python_sets_add(&install.sets, draft->tree, *member);
	}
	return install;
}

static void install_finish(struct install *install, const char *pip)
{
	struct stack_draft *draft = install->draft;
	AUTO_BUF builds = {0};

	python_locals_follow(&install->locals, draft->tree, draft->project->workspace);
	python_finish_setup(&install->command, draft, &install->locals, pip);
	python_add_builds(&builds, draft, &install->locals);
	python_choose_suite(draft, true, buf_text(&builds));
	replace(&draft->stack->setup, buf_take(&install->command));
	if (draft->overrides->setup)
		return;
	python_add_inputs(draft, &install->locals);
	python_declare_libraries(draft, &install->sets, &install->locals);
	/* These make each client use the environment that is on every PATH. */
	strvec_pushf(&draft->stack->env, "VIRTUAL_ENV=%s/venv", draft->home);
	strvec_pushf(&draft->stack->env, "UV_PROJECT_ENVIRONMENT=%s/venv", draft->home);
}

/* Appends each word, after `option` unless that is empty. */
static void add_options(struct buf *command, const char *option, const struct strvec *words)
{
	EACH(word, words) {
		buf_puts(command, option);
		local_add_word(command, *word);
	}
}

static const cJSON *tool_settings(struct fileset *files, const char *tool)
{
	return document_at(fileset_document(files, PYPROJECT), STRINGS("tool", tool));
}

static bool system_has_pytest(const struct stack_draft *draft)
{
	const char *python = toolchains_program(draft->toolchains, "python3");
	AUTO_FREE char *prefix = toolchain_prefix(python);

	if (!prefix)
		return false;
	AUTO_FREE char *own = xformat("%s/lib/%s/site-packages/pytest", prefix, path_name(python));
	AUTO_FREE char *debian = xformat("%s/lib/python3/dist-packages/pytest", prefix);
	AUTO_FREE char *local = xformat("%s/local/lib/%s/dist-packages/pytest", prefix, path_name(python));

	const struct system *system = &draft->system;

	return system_has(system, own) || system_has(system, debian) || system_has(system, local) ||
	       (system->root && system_has_program(system, "pytest"));
}

static bool is_package(struct fileset *files)
{
	return fileset_matches(files, "setup.py", "\\bsetup\\(") || tool_settings(files, "setuptools") ||
	       json_get(fileset_document(files, PYPROJECT), "build-system");
}

/* Whether the package has dependencies, or anything else that only installing it provides. */
static bool needs_installing(struct fileset *files)
{
	const cJSON *pyproject = fileset_document(files, PYPROJECT),
		    *project = json_get(pyproject, "project");
	const cJSON *settings = tool_settings(files, "setuptools");
	const char *folder = document_text(settings, STRINGS("package-dir", ""));
	AUTO_STRVEC dynamic = {0};
	AUTO_BUF builders = {0};

	json_get_strings(&dynamic, project, "dynamic");
	if (json_get(pyproject, "build-system"))
		json_print(&builders, json_get(pyproject, "build-system"));
	return cJSON_GetArraySize(json_get(project, "dependencies")) ||
	       strvec_has(&dynamic, "dependencies") || json_get(project, "scripts") ||
	       json_get(project, "entry-points") ||
	       (json_get(settings, "package-dir") && !streq(folder, "src")) ||
	       regex_test(buf_span(&builders), "[-_](?:scm|vcs)\\b") || python_has_extensions(files, "") ||
	       fileset_any_matches(files, "^setup\\.(?:py|cfg)",
				   "install_requires|entry.points|[-_]scm\\b|package.dir(?!.*\\bsrc\\b)") ||
	       fileset_any_matches(files, "^(?:src/)?\\w+/__init__\\.py",
				   "importlib.*metadata|pkg_resources");
}

/* Only a recent pip could be asked for a group by its name, and none for the environments of Hatch. */
static void add_loose_requirements(struct strvec *out, const struct install *install)
{
	const cJSON *project = json_get(install->pyproject, "project");
	const cJSON *environments = document_at(install->pyproject, STRINGS("tool", "hatch", "envs"));

	EACH(group, &install->sets.groups)
		python_group_requirements(out, install->pyproject, *group);
	for (const char *const *name = STRINGS("hatch-test", "test", "default"); *name && !out->len; name++) {
		json_get_strings(out, json_get(environments, *name), "dependencies");
		json_get_strings(out, json_get(environments, *name), "extra-dependencies");
	}
	if (is_package(install->draft->workspace))
		return;
	json_get_strings(out, project, "dependencies");
	EACH(extra, &install->sets.extras)
		json_get_strings(out, json_get(project, "optional-dependencies"), *extra);
}

void python_adapt_pip(struct stack_draft *draft)
{
	AUTO_INSTALL install = install_start(draft);
	const struct python_sets *sets = &install.sets;
	struct buf *command = &install.command;
	bool on_host = system_has_pytest(draft), packaged = is_package(draft->workspace);
	AUTO_STRVEC words = {0};

	python_sets_add_lists(&install.sets, draft->workspace);
	add_loose_requirements(&words, &install);
	if (!words.len && !sets->lists.len &&
	    !(packaged && (sets->extras.len || needs_installing(draft->workspace))) &&
	    (on_host || !python_needs_pytest(draft))) {
		python_choose_suite(draft, on_host, "");
		return;
	}
	if (packaged) {
		AUTO_BUF extras = {0};

		strvec_join(&extras, &sets->extras, ",");
		strvec_push(&words, "-e");
		strvec_pushf(&words, extras.len ? ".[%s]" : ".", buf_text(&extras));
	}
	if (!python_names_pytest(&words))
		strvec_push(&words, "pytest");
	/* There are two calls, since a file with hashes allows nothing beside it. */
	buf_puts(command, sets->lists.len ? MAKE_VENV " && pip install" : MAKE_VENV);
	add_options(command, " -r", &sets->lists);
	buf_puts(command, " && pip install");
	add_options(command, "", &words);
	EACH(list, &sets->lists)
		local_add(&install.locals.lists, draft->project->workspace, *list);
	install_finish(&install, "pip");
}

bool python_fits_uv(struct fileset *files)
{
	const cJSON *uv = tool_settings(files, "uv");

	return json_get(uv, "workspace") || json_get(uv, "sources") || json_get(uv, "dev-dependencies");
}

void python_adapt_uv(struct stack_draft *draft)
{
	AUTO_INSTALL install = install_start(draft);

	/* Without -p, uv would insist on the Python in .python-version, which it cannot download. */
	buf_printf(&install.command, "%s -p python3", draft->stack->setup);
	if (install.sets.complete && install.locals.packages.len == 1)
		buf_puts(&install.command, " --no-default-groups");
	add_options(&install.command, " --group", &install.sets.groups);
	add_options(&install.command, " --extra", &install.sets.extras);
	buf_puts(&install.command, " && uv pip install pytest");
	install_finish(&install, "uv pip");
}

bool python_fits_poetry(struct fileset *files)
{
	return tool_settings(files, "poetry");
}

/* Poetry fails if it finds no module with the project's name, and many applications have none. */
static bool poetry_finds_package(struct fileset *files)
{
	const cJSON *poetry = tool_settings(files, "poetry");
	const char *name = document_text(fileset_document(files, PYPROJECT), STRINGS("project", "name"));

	if (!name)
		name = json_text(poetry, "name");
	if (!name || json_get(poetry, "packages") || json_get(poetry, "build"))
		return true;
	AUTO_FREE char *module = python_name(name);

	for (char *dash = strchr(module, '-'); dash; dash = strchr(dash, '-'))
		*dash = '.';
	AUTO_FREE char *pattern = xformat("^(?:src/)?(?i:%.200s)(?:/.*|\\.py)", module);

	return fileset_has_any(files, pattern);
}

void python_adapt_poetry(struct stack_draft *draft)
{
	AUTO_INSTALL install = install_start(draft);
	const cJSON *groups = json_get(tool_settings(draft->workspace, "poetry"), "group");

	buf_printf(&install.command, MAKE_VENV " && %s --compile", draft->stack->setup);
	if (!poetry_finds_package(draft->workspace))
		buf_puts(&install.command, " --no-root");
	for (const char *const *name = STRINGS("test", "tests", "testing", "dev"); *name; name++)
		if (json_is_true(json_get(groups, *name), "optional"))
			buf_printf(&install.command, " --with %s", *name);
	add_options(&install.command, " --extras", &install.sets.extras);
	buf_puts(&install.command, " && pip install pytest");
	install_finish(&install, "pip");
}

bool python_fits_pdm(struct fileset *files)
{
	return json_get(tool_settings(files, "pdm"), "dev-dependencies");
}

/* PDM installs every group that its lock file holds, and refuses an extra that the file lacks. */
void python_adapt_pdm(struct stack_draft *draft)
{
	AUTO_INSTALL install = install_start(draft);
	AUTO_STRVEC locked = {0};

	json_get_strings(&locked, json_get(fileset_document(draft->workspace, "pdm.lock"), "metadata"),
			 "groups");
	buf_printf(&install.command, MAKE_VENV " && %s", draft->stack->setup);
	EACH(extra, &install.sets.extras)
		if (!locked.len || strvec_has(&locked, *extra))
			buf_printf(&install.command, " -G %s", *extra);
	buf_puts(&install.command, " && pip install pytest");
	install_finish(&install, "pip");
}

void python_adapt_pipenv(struct stack_draft *draft)
{
	AUTO_INSTALL install = install_start(draft);

	buf_printf(&install.command, MAKE_VENV " && %s && pip install pytest", draft->stack->setup);
	install_finish(&install, "pip");
}

void python_install_clients(struct stack_draft *draft, struct span commands)
{
	/* PDM allows a version of its cache library that it fails with. */
	static const struct client {
		const char *name, *packages;
	} clients[] = {{"poetry", "poetry"}, {"uv", "uv"}, {"pdm", "pdm 'hishel<2'"}, {"pipenv", "pipenv"}};

	for (const struct client *client = clients; client < clients + COUNT(clients); client++) {
		AUTO_FREE char *call = xformat("(?:^|[;&|(]) *(?:\\w+=\\S* +)*%s ", client->name);

		if (regex_test(commands, call) &&
		    toolchains_source(draft->toolchains, client->name) == TOOL_MISSING &&
		    !local_declared(draft, client->name, VERSION_CHOSEN))
			buf_printf(&draft->preparation,
				   INSTALL_CLIENT " install -q %s && mkdir -p ~/.local/bin &&\n"
						  "ln -s ~/.clients/bin/%s ~/.local/bin/\n",
				   client->packages, client->name);
	}
}

static void pass_pip_mirrors(struct stack_draft *draft)
{
	const struct mirror_setting pip[] = {
		{"index-url", STRINGS("PIP_INDEX_URL", "UV_INDEX_URL", "PIPENV_PYPI_MIRROR", "PDM_PYPI_URL")},
		{"extra-index-url", STRINGS("PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL")},
		{"find-links", STRINGS("PIP_FIND_LINKS")},
		{"no-index", STRINGS("PIP_NO_INDEX")},
		{"trusted-host", STRINGS("PIP_TRUSTED_HOST")},
		{"cert", STRINGS("PIP_CERT")},
		{0},
	};
	const char *const *files = STRINGS("/etc/xdg/pip/pip.conf", "/etc/pip.conf", "~/.pip/pip.conf",
					   (HOST_CONFIG "/pip/pip.conf"), "$PIP_CONFIG_FILE");
	AUTO_BUF text = {0};

	for (; *files && !streq(getenv("PIP_CONFIG_FILE"), "/dev/null"); files++)
		host_read(&text, *files);
	mirrors_pass_settings(draft, pip, buf_span(&text), STRINGS("global", "install"));
}

static void pass_uv_mirrors(struct stack_draft *draft)
{
	AUTO_JSON *settings =
		mirrors_read_toml(getenv("UV_CONFIG_FILE") ? "$UV_CONFIG_FILE" : HOST_CONFIG "/uv/uv.toml");
	const char *first = json_text(settings, "index-url");
	const cJSON *index;
	AUTO_STRVEC indexes = {0};
	AUTO_STRVEC links = {0};
	AUTO_BUF others = {0};
	AUTO_BUF folders = {0};

	cJSON_ArrayForEach(index, json_get(settings, "index"))
		if (json_is_true(index, "default"))
			first = json_text(index, "url");
		else
			document_strings(&indexes, json_get(index, "url"));
	document_strings(&indexes, json_get(settings, "extra-index-url"));
	document_strings(&links, json_get(settings, "find-links"));
	strvec_join(&others, &indexes, " ");
	strvec_join(&folders, &links, ",");
	mirrors_pass_setting(draft, STRINGS("UV_DEFAULT_INDEX"), first);
	mirrors_pass_setting(draft, STRINGS("UV_INDEX"), others.data);
	mirrors_pass_setting(draft, STRINGS("UV_FIND_LINKS"), folders.data);
}

/*
 * Run in `folder`, the user's own command may install any requirement file there, and whatever it gives pip.
 */
static void add_own_inputs_in(struct stack_draft *draft, const char *folder)
{
	AUTO_PYTHON_LOCALS locals = {0};
	AUTO_STRVEC calls = {0};

	python_requirement_files(&locals.lists, draft->tree, folder);
	regex_all(&calls, span_of(draft->overrides->setup), "\\bpip3? +(?:-\\S+ +)*install ([^;&|\\n]*)");
	EACH(arguments, &calls)
		python_locals_add_words(&locals, draft->tree, folder, span_of(*arguments));
	python_locals_follow(&locals, draft->tree, folder);
	/* Other clients than pip install the project as a link. */
	if (!strvec_has(&locals.packages, folder)) {
		strvec_push(&locals.packages, folder);
		strvec_push(&locals.linked, folder);
		python_locals_follow(&locals, draft->tree, folder);
	}
	python_add_inputs(draft, &locals);
}

static void add_own_inputs(struct stack_draft *draft)
{
	AUTO_STRVEC folders = {0};
	AUTO_STRVEC entered = {0};

	strvec_push(&folders, draft->project->root);
	regex_all(&entered, span_of(draft->overrides->setup), "\\bcd +([\\w./-]+)");
	EACH(folder, &entered)
		local_add(&folders, draft->project->root, *folder);
	EACH(folder, &folders)
		add_own_inputs_in(draft, *folder);
}

void python_prepare_setup(struct stack_draft *draft)
{
	pass_pip_mirrors(draft);
	pass_uv_mirrors(draft);
	rust_allow_registry(draft);
	if (draft->overrides->setup)
		add_own_inputs(draft);
}
