/* tests/unit/stack_test.c: detection, on real repositories, for a user whose home and PATH are made up. */
#include "project/stack.h"
#include "tests/unit/test.h"
#include "util/file.h"
#include "util/process.h"

#include <stdio.h>
#include <unistd.h>

#define VENV "python3 -m venv ~/venv && "
#define BUILT "[build-system]\nrequires = ['flit_core']\n"
#define PYTEST "python3 -m pytest -q"
#define GO_FILES "go.mod", "module a\n", "a.go", "", "b.go", ""
#define NO_OVERRIDES (&(struct stack_overrides){0})

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a file's text may take several literals. */
static char home[] = "/tmp/assay-stack-XXXXXX";

/* `files` holds a path, its text, the next path, and so on. */
static void write_files(const char *folder, const char *const *files)
{
	for (; *files; files += 2) {
		AUTO_FREE char *path = xformat("%s/%s", folder, files[0]);

		assert_int_equal(file_write(path, span_of(files[1]), 0755, &(struct error){0}), 0);
	}
}

static struct stack detect(const char *const *files, const struct stack_overrides *overrides)
{
	AUTO_FREE char *folder = xformat("%s/project", home);
	AUTO_REPO *repo = NULL;
	AUTO_BUF id = {0};
	struct error err = {0};
	struct stack stack = {0};
	struct oid tree = {0};
	struct process git = {STRINGS("sh", "-c", "git init -q && git add -A && git write-tree"),
			      .folder = folder};

	folder_remove(folder);
	write_files(folder, files);
	assert_int_equal(process_output(&id, &git, &err), 0);
	snprintf(tree.hex, sizeof(tree.hex), "%.*s", SPAN_ARGS(span_trim(buf_span(&id))));
	assert_int_equal(repo_open(&repo, folder, &err), 0);
	AUTO_FILESET all = {0};
	AUTO_PROJECT project = {0};

	assert_int_equal(fileset_open(&all, repo, &tree, &err), 0);
	project_find_main(&project, &all);
	assert_int_equal(stack_detect(&stack, &all, &project, overrides,
				      &(struct stack_places){"/h", "/p", "http://127.0.0.1:81"}, &err),
			 0);
	return stack;
}

static void assert_text(const char *actual, const char *expected)
{
	assert_string_equal(actual ? actual : "(none)", expected ? expected : "(none)");
}

static struct example {
	const char *title;
	const char *const *files;
	const char *name, *setup, *test;
} projects[] = {
	{"nothing known", STRINGS("README", "")},
	{"plain Python", STRINGS("a.py", "", "tests/test_a.py", "import unittest\n"), "Python (unittest)",
	 NULL, "python3 -m unittest discover -v -s tests"},
	{"plain Python that needs pytest", STRINGS("a.py", "", "test_a.py", "def test_a(): pass\n"),
	 "Python (pytest)", VENV "pip install pytest", PYTEST},
	{"no dependencies", STRINGS("pyproject.toml", BUILT "[project]\ndependencies = []\n", "a.py", ""),
	 "Python (pip, unittest)"},
	{"an extra, saved on Windows",
	 STRINGS("pyproject.toml",
		 "\xEF\xBB\xBF[build-system]\r\n[project.optional-dependencies]\r\ndev = ['x']\r\ntests = ['y']\r\n",
		 "test_a.py", ""),
	 "Python (pip, pytest)", VENV "pip install -e '.[tests]' pytest", PYTEST},
	{"an application with groups",
	 STRINGS("pyproject.toml",
		 "[project]\ndependencies = [\n\"a[b]>=1\", # it's \"needed\"\n]\n[dependency-groups]\n"
		 "base = ['pytest<9']\ntest = [{include-group = 'base'}, 'c; $(x)']\n",
		 "test_a.py", ""),
	 "Python (pip, pytest)", VENV "pip install 'c; $(x)' 'pytest<9' 'a[b]>=1'", PYTEST},
	{"requirements",
	 STRINGS("requirements.txt", "a\n", "requirements-dev.txt", "", "tests/requirements.txt", "", "a.py",
		 ""),
	 "Python (pip, pytest)",
	 VENV "pip install -r requirements.txt -r tests/requirements.txt && pip install pytest"},
	{"uv",
	 STRINGS("uv.lock", "", "pyproject.toml", "[dependency-groups]\ntests = ['pytest']\n", "test_a.py",
		 ""),
	 "Python (uv, pytest)",
	 "uv sync --frozen --all-packages -p python3 --no-default-groups --group tests && uv pip install pytest",
	 PYTEST},
	{"Poetry", STRINGS("pyproject.toml", "[tool.poetry]\n", "test_a.py", ""), "Python (Poetry, pytest)",
	 VENV "poetry install --compile && pip install pytest", PYTEST},
	{"plain Node", STRINGS("a.js", "", "a.test.js", ""), "Node (node --test)", NULL, "node --test"},
	{"a test script that lints",
	 STRINGS("pnpm-lock.yaml", "", "a.ts", "", "package.json",
		 "{\"devDependencies\": {\"vitest\": \"3\"}, \"scripts\": {\"lint\": \"eslint .\","
		 "\"unit\": \"TZ=UTC vitest run\", \"test\": \"pnpm lint && pnpm unit\"}}"),
	 "Node (pnpm, vitest)", "pnpm install --frozen-lockfile", "TZ=UTC vitest run --reporter=verbose"},
	{"a package that is built",
	 STRINGS("yarn.lock", "", "test/a.js", "require('..')", "package.json",
		 "{\"main\": \"dist/a.js\", \"devDependencies\": {\"jest\": \"29\"}, \"scripts\": {\"build\": \"tsc\"}}"),
	 "Node (yarn, jest)", "yarn install --frozen-lockfile", "yarn run build && jest --verbose"},
	{"a script that calls itself",
	 STRINGS("a.js", "", "package.json", "{\"scripts\": {\"test\": \"npm run test\"}}"), "Node (npm)",
	 NULL, "npm run test"},
	{"Go beside a package.json", STRINGS(GO_FILES, "package.json", "{}", "a.js", ""), "Go",
	 "go mod download && { go test -exec true ./... || true; }", "go test ./..."},
	{"a project in a folder", STRINGS("README", "", "core/Cargo.toml", "", "core/src/lib.rs", ""),
	 "Rust (Cargo)", NULL, "cd core && cargo test --no-fail-fast"},
	{"Make", STRINGS("Makefile", "all:\ncheck: all\n", "a.c", ""), "C and C++ (Make)", NULL,
	 "make check"},
	{"Make beside a folder named test", STRINGS("Makefile", "test:\n", "test/a.c", ""),
	 "C and C++ (Make)", NULL, "make --eval=.PHONY:test test"},
	{"the same with a phony target", STRINGS("Makefile", ".PHONY: all test\ntest:\n", "test/a.c", ""),
	 "C and C++ (Make)", NULL, "make test"},
	{"Make over scripts", STRINGS("Makefile", "test:\n", "a.py", ""), "Make", NULL, "make test"},
};

static void is_detected(void **state)
{
	const struct example *project = *state;
	AUTO_STACK stack = detect(project->files, NO_OVERRIDES);

	assert_text(stack.name, project->name);
	assert_text(stack.setup, project->setup);
	assert_text(stack.test, project->test);
}

static bool lists(const struct strvec *list, const char *part)
{
	EACH(item, list)
		if (strstr(*item, part))
			return true;
	return false;
}

static void shows_the_toolchain_behind_a_shim_and_nothing_else(void **state)
{
	(void)state;
	AUTO_STACK chosen = detect(STRINGS("a.py", ""), NO_OVERRIDES);
	AUTO_STACK pinned = detect(STRINGS("a.py", "", ".python-version", "3.1\n"), NO_OVERRIDES);
	AUTO_STACK escaping = detect(STRINGS("a.py", "", ".python-version", "../../other\n"), NO_OVERRIDES);
	AUTO_STACK modern =
		detect(STRINGS("pyproject.toml", "[project]\nrequires-python = '>=3.13'\n"), NO_OVERRIDES);

	assert_text(modern.versions, "Python 3.14.0");
	assert_text(chosen.versions, "Python 3.12.1");
	assert_text(pinned.versions, "Python 3.1.10");
	assert_text(escaping.versions, "Python 3.12.1");
	assert_true(lists(&chosen.mounts, "/.pyenv/versions/3.12.1"));
	assert_true(lists(&chosen.mounts, "/.local/bin/node"));
	EACH(mount, &chosen.mounts)
		assert_true(!starts_with(*mount, home) || ends_with(*mount, "/3.12.1") ||
			    ends_with(*mount, "/bin/node"));
	assert_false(lists(&chosen.env, "shims"));
}

static void follows_mirrors_without_their_credentials(void **state)
{
	(void)state;
	AUTO_STACK stack = detect(STRINGS("README", ""), &(struct stack_overrides){.setup = "true"});

	for (const char *const *host = STRINGS("pip.test:8443", "extra.test", "npm.test", "scope.test",
					       "go.test", "crates.test", "maven.test", "pypi.org");
	     *host; host++)
		assert_true(strvec_has(&stack.hosts, *host));
	assert_false(lists(&stack.hosts, "old.test"));
	assert_true(strvec_has(&stack.setup_secrets, "PIP_INDEX_URL=https://me:in-url@pip.test:8443/simple"));
	assert_true(strvec_has(&stack.setup_env, "npm_config_@us:registry=https://scope.test/"));
	assert_true(strvec_has(&stack.setup_env, "GOPROXY=https://go.test,direct"));
	assert_false(lists(&stack.setup_env, "in-url") || lists(&stack.setup_env, "hunter2"));
	assert_false(lists(&stack.setup_secrets, "hunter2"));
	assert_false(strstr(stack.preparation, "in-url") || strstr(stack.preparation, "hunter2"));
	assert_non_null(strstr(stack.preparation, "sparse+https://crates.test/"));
	assert_non_null(strstr(stack.preparation, "_authToken=${NPM_TOKEN}"));
	EACH(mount, &stack.setup_mounts)
		assert_string_not_equal(*mount, home);
}

static void keys_on_what_set_up_reads(void **state)
{
	(void)state;
	const struct stack_overrides own = {.setup = "sh ./get.sh"};
	AUTO_STACK first = detect(STRINGS(GO_FILES), NO_OVERRIDES);
	AUTO_STACK edited = detect(STRINGS(GO_FILES, "c.go", ""), NO_OVERRIDES);
	AUTO_STACK locked = detect(STRINGS(GO_FILES, "sub/go.sum", ""), NO_OVERRIDES);
	AUTO_STACK script = detect(STRINGS("get.sh", "a"), &own);
	AUTO_STACK other_script = detect(STRINGS("get.sh", "b"), &own);

	assert_string_equal(first.key.hex, edited.key.hex);
	assert_string_not_equal(first.key.hex, locked.key.hex);
	assert_string_not_equal(script.key.hex, other_script.key.hex);
}

static void names_a_missing_toolchain(void **state)
{
	(void)state;
	AUTO_FREE char *path = xstrdup(getenv("PATH"));
	AUTO_FREE char *bare = xformat("%s/bare", home);

	write_files(bare, STRINGS("git", "#!/bin/sh\nPATH=/usr/bin:/bin exec git \"$@\"\n", "sh",
				  "#!/bin/sh\nexec /bin/sh \"$@\"\n"));
	setenv("PATH", bare, 1);
	AUTO_STACK stack = detect(STRINGS(GO_FILES), NO_OVERRIDES);

	setenv("PATH", path, 1);
	assert_contains(stack.problem, "'go' is not on PATH");
}

static int make_home(void **state)
{
	(void)state;
	assert_non_null(mkdtemp(home));
	AUTO_FREE char *path = xformat("%s/.pyenv/shims:%s/.local/bin:/usr/bin:/bin", home, home);

	clearenv();
	setenv("HOME", home, 1);
	setenv("PATH", path, 1);
	setenv("PIP_FIND_LINKS", home, 1);
	/* clang-format off */
	write_files(home, STRINGS(
		".pyenv/shims/python3", "#!/bin/sh\nexit 127\n",
		".pyenv/version", "3.12.1\n",
		".pyenv/versions/3.12.1/bin/python3.12", "#!/bin/sh\necho Python 3.12.1\n",
		".pyenv/versions/3.1.9/bin/python3", "#!/bin/sh\necho Python 3.1.9\n",
		".pyenv/versions/3.1.10/bin/python3", "#!/bin/sh\necho Python 3.1.10\n",
		".pyenv/versions/3.14.0/bin/python3", "#!/bin/sh\necho Python 3.14.0\n",
		"other/bin/python3", "#!/bin/sh\necho Python 6.6.6\n",
		".local/bin/node", "#!/bin/sh\necho v20.0.0\n",
		".config/pip/pip.conf", "[global]\nindex_url = https://me:in-url@pip.test:8443/simple\n"
					"extra-index-url =\n    https://extra.test/simple\n",
		".npmrc", "registry=https://npm.test/\n@us:registry=https://scope.test/\n"
			  "//npm.test/:_authToken=hunter2\n//scope.test/:_authToken=${NPM_TOKEN}\n",
		".config/go/env", "GOPROXY=https://go.test,direct\n",
		".cargo/config.toml", "[source.crates-io]\nreplace-with = 'ours'\n[registries.ours]\n"
				      "index = \"sparse+https://crates.test/\" # ours\ntoken = 'hunter2'\n",
		".m2/settings.xml", "<settings><mirrors><!-- <mirror><url>https://old.test</url></mirror> -->\n"
				    "<mirror><url>https://me:hunter2@maven.test/m2</url></mirror>\n"
				    "</mirrors><servers><server><password>hunter2</password></server></servers></settings>\n"));
	/* clang-format on */
	AUTO_FREE char *link = xformat("%s/.pyenv/versions/3.12.1/bin/python3", home);

	return symlink("python3.12", link);
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static int remove_home(void **state)
{
	(void)state;
	folder_remove(home);
	return 0;
}

int main(void)
{
	struct CMUnitTest tests[4 + COUNT(projects)] = {
		cmocka_unit_test(shows_the_toolchain_behind_a_shim_and_nothing_else),
		cmocka_unit_test(follows_mirrors_without_their_credentials),
		cmocka_unit_test(keys_on_what_set_up_reads),
		cmocka_unit_test(names_a_missing_toolchain),
	};

	for (size_t i = 0; i < COUNT(projects); i++)
		tests[4 + i] =
			(struct CMUnitTest){projects[i].title, is_detected, .initial_state = &projects[i]};
	return cmocka_run_group_tests(tests, make_home, remove_home);
}
