/* project/languages/c.c: C and C++, with CMake, Make, Meson or autotools. */
#include "project/environment/conda.h"
#include "project/junit.h"
#include "project/language.h"
#include "project/languages/local.h"

#define CTEST "cmake --build build -j $(nproc) && ctest --test-dir build --no-tests=error --output-on-failure"
#define CTEST_ID " *\\d+/\\d+ Test +#\\d+: (.+?) \\.* *"
#define CTEST_SKIP "Skipped|Not Run \\(Disabled"
#define UNITY_ID "\\S+:\\d+:(\\w+):"
#define AUTOMAKE_ID "(\\S++)(?! \\([\\w.<>]+\\))" /* but not unittest's "name (module.Class)" */
#define MAKE_HEADING "^[^\\s#][^:=\\n]*:?"	  /* a target or a variable */
#define MAKE_TARGET "[`'](?:tests?|check)'"
#define AUTOTOOLS_RECIPE "autotools", .adapt = adapt_autotools, .needs = "cc make"
#define MAKE_RECIPE .adapt = adapt_make, .containing = "^(?:tests?|check) *:", .needs = "make"

/* Libraries often leave their tests out unless an option asks for them. */
#define TEST_OPTION                                                                                             \
	"(?i)^\\s*option *\\(\\s*((?:\\w+_)?(?:BUILD|ENABLE|WITH)_?(?:UNIT_?)?TEST(?:S|ING)?|[A-Z0-9]+_TESTS?)" \
	"\\s+\"[^\"]*\"\\s*+(?!ON\\b)"

#define MESON_TEST_OPTION                                                                                    \
	"^\\s*option\\s*\\(\\s*'((?:(?:build|enable|with)[-_])?(?:unit[-_]?)?tests?)'\\s*,[^)]*\\bvalue\\s*:\\s*"

/* Has conda-forge supply a program that the suite's own command needs, unless the system has it. */
static void need_program(struct stack_draft *draft, const char *program, const char *package)
{
	if (!system_has_program(&draft->system, program) &&
	    (!draft->overrides->test || conda_is_available(draft)))
		conda_require(draft, package, program, package);
}

static void adapt_cmake(struct stack_draft *draft)
{
	struct stack *stack = draft->stack;
	AUTO_STRVEC options = {0};
	AUTO_BUF configure = {0};

	regex_all(&options, fileset_read(draft->files, "CMakeLists.txt"), TEST_OPTION);
	buf_puts(&configure, "cmake -S . -B build");
	EACH(option, &options)
		buf_printf(&configure, " -D%s=ON", *option);
	if (fileset_any_matches(draft->files, "CMakeLists\\.txt", "(?i)^\\s*FetchContent_Declare")) {
		stack->setup = xstrdup(buf_text(&configure));
		buf_puts(&configure, " -DFETCHCONTENT_FULLY_DISCONNECTED=ON");
	}
	replace(&stack->test, xformat("%s && %s", buf_text(&configure), stack->test));
}

static void add_meson_options(struct buf *command, struct span options, const char *pattern,
			      const char *value)
{
	AUTO_STRVEC names = {0};

	regex_all(&names, options, pattern);
	EACH(name, &names)
		buf_printf(command, " -D%s=%s", *name, value);
}

static void adapt_meson(struct stack_draft *draft)
{
	struct fileset *files = draft->files;
	struct span options = fileset_read(files, fileset_has(files, "meson.options") ? "meson.options"
										      : "meson_options.txt");
	AUTO_BUF configure = {0};

	buf_puts(&configure, "meson setup builddir");
	add_meson_options(&configure, options, MESON_TEST_OPTION "false", "true");
	add_meson_options(&configure, options, MESON_TEST_OPTION "'disabled'", "enabled");
	if (fileset_has_any(files, "^subprojects/[^/\\n]+\\.wrap")) {
		draft->stack->setup = xstrdup(buf_text(&configure));
		strvec_push(&draft->stack->keep, "subprojects");
		strvec_push(&draft->stack->hosts, "wrapdb.mesonbuild.com");
		buf_puts(&configure, " --wrap-mode=nodownload");
	}
	if (fileset_any_matches(files, "meson\\.build",
				"^[^#\\n]*\\b(?:test\\s*\\(|subdir\\s*\\(\\s*'tests?')"))
		draft->stack->test =
			xformat("%s && meson test -C builddir --print-errorlogs", buf_text(&configure));
}

/* The three share their macros, so if the host lacks one, all come from conda-forge. */
static void need_autotools(struct stack_draft *draft, struct span script)
{
	bool automake = fileset_has(draft->files, "Makefile.am");
	bool libtool = regex_test(script, "\\b(?:LT_INIT|A[CM]_PROG_LIBTOOL)\\b");

	need_program(draft, "autoconf", "autoconf");
	if (automake)
		need_program(draft, "automake", "automake");
	if (libtool)
		need_program(draft, "libtoolize", "libtool");
	if (draft->tools.len) {
		for (const char *const *name = STRINGS("autoconf", "automake", "libtool"); *name; name++)
			conda_require(draft, *name, *name, *name);
		strvec_push(&draft->stack->env, "ACLOCAL_PATH=/usr/share/aclocal");
	}
	if (regex_test(script, "^\\s*AM_GNU_GETTEXT"))
		need_program(draft, "autopoint", "gettext");
	if (regex_test(script, "\\bPKG_(?:CHECK|PROG)_"))
		need_program(draft, "pkg-config", "pkg-config");
}

/* Whether a file that matches `pattern`, such as parser.y, lacks the C file that is made from it. */
static bool needs_generating(struct fileset *files, const char *pattern)
{
	AUTO_STRVEC sources = {0};

	fileset_find(&sources, files, pattern);
	EACH(source, &sources) {
		(*source)[strlen(*source) - 1] = 'c';
		if (!fileset_has(files, *source))
			return true;
	}
	return false;
}

static const char *autotools_target(struct fileset *files)
{
	if (fileset_has(files, "Makefile.am"))
		return fileset_any_matches(
			       files, "Makefile\\.am|Makemodule\\.am|local\\.mk",
			       "^(?:TESTS\\s*\\+?=|check(?:-local)? *:|(?:SUBDIRS|include)\\b.*test)")
			       ? "check"
			       : NULL;
	if (fileset_matches(files, "Makefile.in", "^check *:"))
		return "check";
	return fileset_matches(files, "Makefile.in", "^test *:") ? "test" : NULL;
}

static void adapt_autotools(struct stack_draft *draft)
{
	struct fileset *files = draft->files;
	const char *target = autotools_target(files), *generate = "";

	if (!target)
		return;
	if (!fileset_has(files, "configure")) {
		generate = fileset_has(files, "autogen.sh") ? "NOCONFIGURE=1 bash ./autogen.sh && "
							    : "autoreconf -i && ";
		need_autotools(draft, fileset_read(files, draft->recipe->marker));
	}
	if (needs_generating(files, "^(?:src/|lib/)?[^/\\n]+\\.y"))
		need_program(draft, "bison", "bison");
	if (needs_generating(files, "^(?:src/|lib/)?[^/\\n]+\\.l"))
		need_program(draft, "flex", "flex");
	/* VERBOSE makes Automake print the output of each test that fails. */
	draft->stack->test = xformat(
		"%sbash ./configure -q && make -s -j $(nproc) && VERBOSE=1 make -s -k %s", generate, target);
	replace(&draft->stack->hint,
		xformat("%s Sources that need config.h or the project's library need `%sbash ./configure -q && make -s` first.",
			draft->stack->hint, generate));
}

static void adapt_make(struct stack_draft *draft)
{
	struct span makefile = fileset_read(draft->files, draft->recipe->marker);
	AUTO_FREE char *target = regex_first(makefile, "^(tests?) *:");
	const char *name = target ? target : "check";
	AUTO_FREE char *namesake = xformat("^%s(?:/.*)?", name);
	AUTO_FREE char *phony = xformat("^\\.PHONY *:.*(?<![\\w-])%s(?![\\w-])", name);

	/* Make would take a file or folder of the target's name for its result, and run nothing. */
	if (fileset_has_any(draft->files, namesake) && !regex_test(makefile, phony))
		draft->stack->test = xformat("make --eval=.PHONY:%s %s", name, name);
	else
		draft->stack->test = xformat("make %s", name);
	if (!fileset_has_any(draft->files, "[^/\\n]+\\.(?:c|cc|cpp|cxx)")) {
		draft->stack->name = xstrdup("Make");
		replace(&draft->stack->hint, NULL);
	}
}

static void read_needs(struct stack_draft *draft)
{
	const char *marker = draft->recipe->marker, *folder = draft->project->workspace;
	struct span text = fileset_read(draft->workspace, marker);
	AUTO_FREE char *cmake =
		regex_first(text, "(?i)^\\s*cmake_minimum_required\\s*\\(\\s*VERSION\\s+(\\d+(?:\\.\\d+)*)");
	AUTO_FREE char *meson = regex_first(text, "^[^#\\n]*\\bmeson_version\\s*:\\s*'([^']+)'");

	local_require(draft, "cmake", ">=", cmake, folder, marker);
	local_require(draft, "meson", "", meson, folder, marker);
}

const struct language language_c = {
	.name = "C and C++",
	.sources = ".c .h .cc .cpp .cxx .hpp",
	.auxiliary = ".hh .hxx .cmake .mk .am CMakeLists.txt meson.build configure.ac",
	.lock_files = "conan.lock",
	.extends_others = true,
	.comments = {{STRINGS("*.[ch]", "*.cc", "*.[ch]pp", "*.[ch]xx", "*.hh"), BLOCK_COMMENTS},
		     {STRINGS("*.mk", "[Mm]akefile", "*.cmake", "CMakeLists.txt", "meson.build"),
		      HASH_COMMENTS}},
	.roots = "^(?:CMakeLists\\.txt|meson\\.build|configure\\.ac)",
	.test_names = NAMED_LIKE_TEST "\\.(?:c|cc|cpp)",
	.defines_test =
		"^\\s*(?:TEST(?:_[FP]|_CASE)?|START_TEST|RUN_TEST|BOOST_AUTO_TEST_CASE)\\s*\\(|\\bcmocka_unit_test",
	.mixed_files = {{"[Mm]akefile", MAKE_HEADING},
			{"GNUmakefile", MAKE_HEADING},
			{"Makefile.am", MAKE_HEADING},
			{"meson.build", "^\\s*\\w.*\\(.*"},
			{"CMakeLists.txt", "^\\s*\\w+\\s*\\(.*"}},
	/* CTest's JUnit report needs a flag, and calls a test whose program is missing skipped. Its lines do
	   not. */
	.runners = {{"CTest", .passed = CTEST_ID "Passed +[\\d.]+ sec",
		     .failed = CTEST_ID "(?:\\*\\*\\*(?!" CTEST_SKIP ")|Subprocess aborted)",
		     .skipped = CTEST_ID "\\*\\*\\*(?:" CTEST_SKIP ")",
		     .ran_nothing = "No tests were found!!!"},
		    {"GoogleTest and cmocka", .passed = "\\[ +OK \\] (\\S+)",
		     .failed = "\\[ +FAILED +\\] (?:(\\w+)|(\\S+) .*\\(\\d+ ms\\))$",
		     .skipped = "\\[ +SKIPPED \\] (?:(\\w+)|(\\S+) \\(\\d+ ms\\))$",
		     .ran_nothing = "\\[=+\\] 0 test.* r[au]n\\b.*"},
		    {"Unity", .passed = UNITY_ID "PASS$", .failed = UNITY_ID "FAIL",
		     .skipped = UNITY_ID "IGNORE"},
		    {"Meson", STRINGS("**/meson-logs/testlog.junit.xml"), junit_read,
		     .ran_nothing = "No (?:suitable )?tests defined\\."},
		    {"Automake", .passed = "PASS: " AUTOMAKE_ID, .failed = "(?:FAIL|XPASS): " AUTOMAKE_ID,
		     .skipped = "(?:SKIP|XFAIL): " AUTOMAKE_ID},
		    {"Make", .ran_nothing = "g?make: (?:" MAKE_TARGET
					    " is up to date|Nothing to be done for " MAKE_TARGET ")"}},
	.read_needs = read_needs,
	.build = &c_build,
	.toolchains = {{"cc", "cc"},
		       {"CMake", "cmake", "cmake", .compatible = true},
		       {"Make", "make", "make", .compatible = true},
		       {"Meson", "meson", "meson", .compatible = true}},
	.recipes = {{"CMakeLists.txt", "CMake", NULL, CTEST, adapt_cmake, .needs = "cc cmake",
		     .containing = "(?i)enable_testing|\\bCTest\\b|add_subdirectory *\\( *tests?\\b"},
		    {"Makefile", "Make", MAKE_RECIPE},
		    {"makefile", "Make", MAKE_RECIPE},
		    {"GNUmakefile", "Make", MAKE_RECIPE},
		    {"meson.build", "Meson", .adapt = adapt_meson, .needs = "cc meson"},
		    {"configure.ac", AUTOTOOLS_RECIPE},
		    {"configure.in", AUTOTOOLS_RECIPE},
		    {""}},
	.hint = "Add a program that prints the wrong value and exits non-zero, and build it with just the sources "
		"that it needs: `cc -g -fsanitize=address,undefined -IDIR proof.c SOURCES -o /tmp/proof && "
		"/tmp/proof` (c++ for C++).",
	.manifests =
		"CMakeLists\\.txt|[\\w.-]+\\.cmake|meson\\.build|meson(?:\\.options|_options\\.txt)|subprojects/[^/\\n]+\\.wrap",
	.keep = STRINGS("build/_deps/*-src"),
};
