/*
 * Any folder may be on the module path, so a/b/c.py goes by a.b.c, b.c and c. Imports are looked for in
 * strings and comments too, since doctests and code that a test hands to an interpreter stand there.
 */
#include "project/languages/python_imports.h"

#include "project/file_kind.h"
#include "util/path.h"

#define NAME "[\\w\\x80-\\xff]++"
#define NAME_LIMIT 300 /* the bytes of a dotted name */
#define SPACE "(?:[ \\t]|\\\\\\r?\\n)"

/* A whole statement. Within brackets, a comment may hold a bracket of its own. */
static const char import_statement[] =
	"(?:\\b|(?<=\\\\n))(?:from" SPACE "*+[\\w.\\x80-\\xff]++" SPACE "*+)?import\\b" SPACE "*+"
	"(?:\\((?:[^)#]++|#.*+)*+|(?:[\\w.,*\\x80-\\xff]++|" SPACE ")++)";

/* Such as a.b, or the a of a:b. */
static const char name_in_data[] = "(?<![\\w\\x80-\\xff])" NAME "(?:(?:\\." NAME ")++|(?=:\\w))";

static const char loads_anything[] =
	"\\b(?:import_module|__import__|import_string|importorskip)\\b(?!\\(\\s*[\"']\\w[\\w.]*[\"']\\s*\\)|[ ,]*$)|"
	"(?<![.\\w])exec\\(|\\b(?:walk_packages|iter_modules|resolve_name|find_modules|autodiscover\\w*|runpy|"
	"spec_from_\\w+|module_from_spec|SourceFileLoader|load_source|(?:iter_|load_)?entry_points?(?=\\()|loadTestsFromNames?|"
	"subprocess|create_subprocess_\\w+|pexpect|plumbum|testfile|DocFileSuite|Sybil|mktestdocs|pytest_examples|nbformat|pytester|testdir|script_runner|sys\\.executable|"
	"os\\.(?:system|popen|exec\\w+|spawn\\w+|posix_spawnp?))\\b|\\.(?:scan|discover)\\(|"
	"\\bfrom os import .*\\b(?:system|popen)\\b|^(?:import|from) sh\\b";

static const char lists_folders[] =
	"\\b(?:__file__|__path__|pathlib|os\\.path|r?glob|listdir|scandir|walk|open|"
	"resources|rootdir|rootpath)\\b";

/* Packages often have modules of these names, which a bare import never means. */
static const char standard_modules[] =
	"abc asyncio collections copy datetime email enum functools http inspect io json "
	"logging math os random re string sys time types typing warnings";

static bool is_module(const struct graph_file *file)
{
	return path_is_listed(file->path, ".py .pyx");
}

/* a/b.py and a/b/__init__.py both give a.b. */
static char *dotted(struct span path)
{
	if (span_ends(path, "/__init__.py"))
		path.len -= strlen("/__init__.py");
	else if (span_ends(path, ".py"))
		path.len -= strlen(".py");
	else if (span_ends(path, ".pyx"))
		path.len -= strlen(".pyx");
	char *name = span_dup(path);

	for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
		*slash = '.';
	return name;
}

/* Whether the part of the path that starts at `offset` lies directly in a package. */
static bool is_in_package(const struct trace *trace, const char *path, size_t offset)
{
	AUTO_FREE char *marker = xformat("%.*s__init__.py", (int)offset, path);

	return offset && fileset_has(trace->query->head, marker);
}

/*
 * An import loads a "module". A string can also mean a whole "package", as in a list of a framework's
 * applications. One word is too common for that, unless it names a package or module of the top level.
 */
void python_name_file(struct trace *trace, struct graph_file *file)
{
	if (!is_module(file))
		return;
	AUTO_FREE char *module = dotted(span_of(file->path));
	size_t len = strlen(module);

	for (size_t start = 0; start < len; start += strcspn(module + start, ".") + 1) {
		const char *name = module + start;
		size_t end = strcspn(name, ".");
		AUTO_FREE char *first = span_dup((struct span){name, end});
		bool is_top = !is_in_package(trace, file->path, start);

		if (is_top || !path_is_listed(first, standard_modules))
			strvec_pushf(&file->names, "module:%s", name);
		if (file->is_test_case)
			continue;
		if (is_top)
			strvec_pushf(&file->names, "package:%.*s", (int)end, name);
		while (name[end]) {
			end += 1 + strcspn(name + end + 1, ".");
			strvec_pushf(&file->names, "package:%.*s", (int)end, name);
		}
	}
	strvec_pushf(&file->names, "path:%s", file->path);
}

/* Importing a.b.c runs a and a.b first. */
static void mention_module(struct graph_file *file, const char *name)
{
	if (strlen(name) > NAME_LIMIT)
		return;
	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
		strvec_pushf(&file->mentions, "module:%.*s", (int)(dot - name), name);
	strvec_pushf(&file->mentions, "module:%s", name);
}

void python_mention_modules(struct trace *trace, struct graph_file *file, struct span text,
			    const char *pattern)
{
	AUTO_STRVEC names = {0};

	graph_find(&names, &trace->graph, file, text, pattern);
	EACH(name, &names)
		mention_module(file, *name);
}

/* The full name that `name`, which may start with dots, has in this file. It is empty for the top. */
static char *absolute_name(const struct graph_file *file, const char *name)
{
	AUTO_FREE char *folder = xstrdup(file->path);

	if (*name != '.')
		return xstrdup(name);
	for (; *name == '.'; name++)
		folder[path_folder(folder).len] = '\0';
	AUTO_FREE char *package = dotted(span_of(folder));

	return xformat("%s%s%s", package, *package && *name ? "." : "", name);
}

/* Each name that is imported from a package may be a module in it. */
static void read_import(struct trace *trace, struct graph_file *file, struct span statement)
{
	bool has_origin = span_eat(&statement, "from");
	AUTO_STRVEC words = {0};

	graph_find(&words, &trace->graph, file, statement,
		   "#.*(*SKIP)(*FAIL)|\\.++(?=import\\b)|[\\w.\\x80-\\xff]++");
	AUTO_FREE char *origin = has_origin && words.len ? absolute_name(file, words.items[0]) : xstrdup("");

	if (*origin)
		mention_module(file, origin);
	for (size_t i = has_origin ? 2 : 1; i < words.len; i++)
		if (streq(words.items[i], "as"))
			i++;
		else if (*origin)
			strvec_pushf(&file->mentions, "module:%.*s.%s", NAME_LIMIT, origin, words.items[i]);
		else
			mention_module(file, words.items[i]);
}

/* A string may name a module, as those of mock.patch and pytest_plugins do, or a file. */
static void read_string(struct graph_file *file, char *text, bool may_list)
{
	graph_mention_path(file, span_of(text), may_list);
	text[strcspn(text, ":")] = '\0';
	if (!*text || strchr(text, '/') || !text[strspn(text, ".")])
		return;
	AUTO_FREE char *name = absolute_name(file, text);

	strvec_pushf(&file->mentions, "package:%s", name);
	if (strchr(name, '.'))
		mention_module(file, name);
	/* A package lists its own modules in __all__, and in tables for lazy imports. */
	if (streq(path_name(file->path), "__init__.py")) {
		AUTO_FREE char *own = absolute_name(file, ".");

		strvec_pushf(&file->mentions, "module:%s.%s", own, text);
	}
}

/* The packages around a module run before it, and so does each conftest.py above a test. */
static void mention_surroundings(struct graph_file *file)
{
	for (AUTO_FREE char *folder = xstrdup(file->path); *folder;) {
		folder[path_folder(folder).len] = '\0';
		strvec_pushf(&file->mentions, "path:%s%s__init__.py", folder, *folder ? "/" : "");
		if (file->is_test)
			strvec_pushf(&file->mentions, "path:%s%sconftest.py", folder, *folder ? "/" : "");
	}
}

void python_read_file(struct trace *trace, struct graph_file *file, struct span text)
{
	struct graph *graph = &trace->graph;
	AUTO_STRVEC statements = {0};
	AUTO_STRVEC strings = {0};

	/* Settings and data name modules for others to load, as those of logging do. */
	if (!is_module(file)) {
		python_mention_modules(trace, file, text, name_in_data);
		return;
	}
	bool may_list = graph_test(graph, text, lists_folders);

	mention_surroundings(file);
	graph_find(&statements, graph, file, text, import_statement);
	EACH(statement, &statements)
		read_import(trace, file, span_of(*statement));
	graph_find(&strings, graph, file, text, "[\"']([^\\s\"']{1,300}+)(?=[\"'])");
	EACH(string, &strings)
		read_string(file, *string, may_list);
	if (graph_test(graph, text, loads_anything))
		strvec_push(&file->mentions, ANY_SOURCE);
	/* Django loads models, settings, URLs and commands by their names, for every test. */
	if (strvec_has(&file->mentions, "module:django") && !path_is_aside(trace_path(trace, file)))
		strvec_push(&trace->runner->mentions, ANY_SOURCE);
	/* The hooks and plugins of a conftest.py act on tests outside its folder too. */
	if (streq(path_name(file->path), "conftest.py") &&
	    graph_test(graph, text, "^(?:def )?pytest_\\w+|\\bimport \\*"))
		strvec_pushf(&trace->runner->mentions, "path:%s", file->path);
}
