/* Which line of a failed set-up is shown, and when the proxy is blamed. */
#include "agent/lab/setup_cause.h"
#include "tests/unit/fixture.h"

#define REFUSED "downloads.test"
#define MAVEN_WARNING "[WARNING] Could not transfer metadata from https://" REFUSED "/m2: status code: 403\n"
#define PIP_START                                                                                            \
	"Collecting x\n  error: subprocess-exited-with-error\n\n  × Building wheel did not run successfully.\n"
#define PIP_END "  note: This error originates from a subprocess.\nERROR: Failed building wheel for x\n"

/* In each output, ">>" marks the start of the decisive line. */
static const struct {
	const char *output;
	enum cause_kind kind;
	bool is_refusal;
} rows[] = {
	{"added 1 package in 3s\n>>warn: This version of pnpm requires at least Node.js v22.13\n"
	 "warn: The current version of Node.js is v20.20.2\n      throw new ERR_UNKNOWN_BUILTIN_MODULE(request);\n\n"
	 "Error [ERR_UNKNOWN_BUILTIN_MODULE]: No such built-in module: node:sqlite\n"
	 "    at Module._load (node:internal/modules/cjs/loader:1031:13)\n}\n\nNode.js v20.20.2\n",
	 CAUSE_VERSION},
	{"Processing /sandbox/repo\n>>ERROR: Package 'app' requires a different Python: 3.11.2 not in '>=3.12'\n",
	 CAUSE_VERSION},
	{">>ERROR: Ignored the following versions that require a different python version: 6.1 Requires-Python >=3.12\n"
	 "ERROR: Could not find a version that satisfies the requirement Django==6.1 (from versions: 5.2)\n",
	 CAUSE_VERSION},
	{">>go: go.mod requires go >= 1.25 (running go 1.19; GOTOOLCHAIN=local)\n", CAUSE_VERSION},
	{"  Compiling a\n>>error: package `b` cannot be built because it requires rustc 1.80 or newer\n",
	 CAUSE_VERSION},
	{"[1/4] Resolving\n>>error a@1.0.0: The engine \"node\" is incompatible with this module.\nerror Found incompatible module.\n",
	 CAUSE_VERSION},
	{PIP_START
	 "      >>x.c:2:10: fatal error: libpq-fe.h: No such file or directory\n      error: command 'gcc' failed\n" PIP_END,
	 CAUSE_MISSING},
	{PIP_START "      >>Error: pg_config executable not found.\n" PIP_END, CAUSE_MISSING},
	{"-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)\nCMake Error at FindZLIB.cmake:230 (message):\n"
	 "  >>Could NOT find ZLIB (missing: ZLIB_LIBRARY)\n-- Configuring incomplete, errors occurred!\n",
	 CAUSE_MISSING},
	{"added 9 packages\n>>bash: line 1: bun: command not found\n", CAUSE_MISSING},
	{"curl: (56) CONNECT tunnel failed, response 403\ncc -c error.c\na.c:1:1: warning: unused\n>>a.c:3:5: error: expected ';'\n"
	 "a.c:9:1: error: expected '}'\nmake: *** [Makefile:2: a.o] Error 1\n",
	 CAUSE_COMPILER},
	{MAVEN_WARNING
	 "[ERROR] COMPILATION ERROR : \n>>[ERROR] /sandbox/repo/A.java:[3,8] cannot find symbol\n",
	 CAUSE_COMPILER},
	{">>error    libmamba Could not solve for environment specs\n    The following package could not be installed\n"
	 "    └─ python =3.99 * does not exist\ncritical libmamba Could not solve for environment specs\n",
	 CAUSE_UNRESOLVED},
	{">>error: micromamba could not install python=3.99 from conda-forge:\nerror    libmamba Could not solve for environment specs\n",
	 CAUSE_TOOL},
	{"npm warn EBADENGINE Unsupported engine {\nnpm warn deprecated a@1: requires Node 4\nnpm error code ETARGET\n"
	 ">>npm error notarget No matching version found for a@9.\n",
	 CAUSE_UNRESOLVED},
	{"WARNING: Retrying after connection broken by 'ProxyError('Tunnel connection failed: 403 Forbidden')'\n"
	 ">>ERROR: Could not find a version that satisfies the requirement a (from versions: none)\n",
	 CAUSE_UNRESOLVED, true},
	{MAVEN_WARNING "The system is out of resources.\n>>java.lang.StackOverflowError\n"
		       "\tat jdk.compiler/com.sun.tools.javac.comp.Attr.visitBinary(Attr.java:3989)\n"
		       "[ERROR] Failed to execute goal compile: Compilation failure\n"},
	{"Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nImportError: first try\n"
	 "During handling of the above exception, another exception occurred:\n>>KeyError: 'VERSION'\n"
	 "subprocess.CalledProcessError: Command 'a.py' returned non-zero exit status 1.\n"},
	{"npm error code 1\nnpm error command failed\n>>npm error Error: tunneling socket could not be established, statusCode=403\n"
	 "npm error     at ClientRequest.onConnect (tunnel.js:1:1)\n",
	 CAUSE_OTHER, true},
	{"npm error code EUSAGE\nnpm error\n>>npm error `npm ci` needs package.json and package-lock.json in sync.\nnpm error Missing: a@1\n"},
	{">>fatal: unable to access 'https://" REFUSED "/a.git/'\n", CAUSE_OTHER, true},
	{"assay does not allow a set-up to reach this host\n10%\r20%\r>>the schema is out of date\r\n\n"},
	{"a.c:3:5: error: a probe that may fail\n>>[assay: the command was stopped: it ran for more than 1800 s]\n"},
};

TEST(finds_the_decisive_line)
{
	AUTO_STRVEC refused = {0};

	strvec_push(&refused, REFUSED ":443");
	for (size_t i = 0; i < COUNT(rows); i++) {
		const char *mark = strstr(rows[i].output, ">>"), *line = mark + strlen(">>");
		AUTO_FREE char *output =
			xformat("%.*s%s", (int)(mark - rows[i].output), rows[i].output, line);
		AUTO_FREE char *expected = xformat("%.*s", (int)strcspn(line, "\r\n"), line);
		AUTO_SETUP_CAUSE cause = setup_cause_find(span_of(output));

		assert_string_equal(cause.lines.items[cause.decisive], expected);
		if (cause.kind != rows[i].kind ||
		    setup_cause_is_refusal(&cause, &refused) != rows[i].is_refusal)
			fail_msg("the wrong cause for '%s'", expected);
		assert_false(setup_cause_is_refusal(&cause, &(struct strvec){0}));
		EACH(shown, &cause.lines)
			assert_null(strstr(*shown, ".java:3989"));
	}
}

TEST(cuts_long_lines_and_spells_out_control_characters)
{
	AUTO_FREE char *output = xformat("error: \a%0100000d\n", 0);
	AUTO_SETUP_CAUSE cause = setup_cause_find(span_of(output));
	AUTO_SETUP_CAUSE silent = setup_cause_find(span_of("\n \n"));

	assert_in_range(strlen(cause.lines.items[0]), 200, 300);
	assert_null(strchr(cause.lines.items[0], '\a'));
	assert_int_equal(silent.lines.len, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_the_decisive_line),
		cmocka_unit_test(cuts_long_lines_and_spells_out_control_characters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
