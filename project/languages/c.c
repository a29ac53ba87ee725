/* project/languages/c.c: C and C++, with CMake or Make. */
#include "project/language.h"

#define CTEST "cmake --build build -j $(nproc) && ctest --test-dir build --no-tests=error --output-on-failure"
#define CTEST_ID " *\\d+/\\d+ Test +#\\d+: (.+?) \\.* *"
#define CTEST_SKIP "Skipped|Not Run \\(Disabled"
#define UNITY_ID "\\S+:\\d+:(\\w+):"
#define AUTOMAKE_ID "(\\S++)(?! \\([\\w.]+\\))" /* but not unittest's "name (module.Class)" */
#define MAKE_HEADING "^[^\\s#][^:=\\n]*:?"	/* a target or a variable */
#define MAKE_TARGET "[`'](?:tests?|check)'"
#define MAKE_RECIPE .adapt = adapt_make, .containing = "^(?:tests?|check) *:", .needs = "make"

/* Libraries often leave their tests out unless an option asks for them. */
#define TEST_OPTION                                                                                             \
	"(?i)^\\s*option *\\(\\s*((?:\\w+_)?(?:BUILD|ENABLE|WITH)_?(?:UNIT_?)?TEST(?:S|ING)?|[A-Z0-9]+_TESTS?)" \
	"\\s+\"[^\"]*\"\\s*+(?!ON\\b)"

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

const struct language language_c = {
	.name = "C and C++",
	.sources = ".c .h .cc .cpp .cxx .hpp",
	.auxiliary = ".hh .hxx .cmake .mk CMakeLists.txt",
	.lock_files = "conan.lock",
	.comments = {{STRINGS("*.[ch]", "*.cc", "*.[ch]pp", "*.[ch]xx", "*.hh"), BLOCK_COMMENTS},
		     {STRINGS("*.mk", "[Mm]akefile", "*.cmake", "CMakeLists.txt"), HASH_COMMENTS}},
	.roots = "^(?:CMakeLists\\.txt|meson\\.build|configure\\.ac)",
	.test_names = NAMED_LIKE_TEST "\\.(?:c|cc|cpp)",
	.defines_test =
		"^\\s*(?:TEST(?:_[FP]|_CASE)?|START_TEST|RUN_TEST|BOOST_AUTO_TEST_CASE)\\s*\\(|\\bcmocka_unit_test",
	.mixed_files = {{"[Mm]akefile", MAKE_HEADING},
			{"GNUmakefile", MAKE_HEADING},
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
		    {"Automake", .passed = "PASS: " AUTOMAKE_ID, .failed = "FAIL: " AUTOMAKE_ID,
		     .skipped = "(?:SKIP|XFAIL): " AUTOMAKE_ID},
		    {"Make", .ran_nothing = "g?make: (?:" MAKE_TARGET
					    " is up to date|Nothing to be done for " MAKE_TARGET ")"}},
	.toolchains = {{"cc", "cc"}, {"CMake", "cmake"}, {"Make", "make"}},
	.recipes = {{"CMakeLists.txt", "CMake", NULL, CTEST, adapt_cmake, .needs = "cc cmake",
		     .containing = "(?i)enable_testing|\\bCTest\\b|add_subdirectory *\\( *tests?\\b"},
		    {"Makefile", "Make", MAKE_RECIPE},
		    {"makefile", "Make", MAKE_RECIPE},
		    {"GNUmakefile", "Make", MAKE_RECIPE},
		    {""}},
	.hint = "Add a program that prints the wrong value and exits non-zero, and build it with just the sources "
		"that it needs: `cc -g -fsanitize=address,undefined -IDIR proof.c SOURCES -o /tmp/proof && "
		"/tmp/proof` (c++ for C++).",
	.manifests = "CMakeLists\\.txt|[\\w.-]+\\.cmake",
	.keep = STRINGS("build/_deps/*-src"),
};
