/* tests/unit/project/affected_test.c: which tests a change selects, and which changes select them all. */
#include "project/affected.h"
#include "project/language.h"
#include "tests/unit/project/held_files.h"
#include "tests/unit/test.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a file's text may take several literals. */
#define ALL .reach = REACH_ALL
#define NONE .reach = REACH_NONE
#define SOME(...) .reach = REACH_SOME, .holds = STRINGS(__VA_ARGS__)
#define WITH(...) .files = STRINGS(__VA_ARGS__)
#define LACKS(...) .lacks = STRINGS(__VA_ARGS__)

/* Each sample has tests of a, b and c, and a row adds to it. */
struct sample {
	const char *command, *source; /* the language is that of this file */
	const char *const *files;
};

#define PY_TEST "\ndef test_it(): pass\n"
static const struct sample python = {
	"python3 -m pytest -q", "a.py",
	STRINGS("pyproject.toml", "[project]\nname = 'shop'\nreadme = 'README.md'\n", "README.md", "",
		"src/shop/__init__.py", "", "src/shop/a.py", "", "src/shop/b.py", "", "src/shop/c.py", "",
		"tests/test_a.py", "from shop.a import f" PY_TEST, "tests/test_b.py",
		"from shop import b" PY_TEST, "tests/test_c.py", "import shop.c" PY_TEST)};

/* The change is to a.py, and test_b.py reaches it only by the given means. */
#define PY_REACHES(title, ...)                                                                               \
	{                                                                                                    \
		title, &python, "src/shop/a.py", WITH(__VA_ARGS__), SOME("test_c.py"),                       \
			LACKS("test_a.py", "test_b.py")                                                      \
	}
#define PY_TEST_REACHES(title, text) PY_REACHES(title, "tests/test_b.py", text PY_TEST)

#define JS_TEST "\ntest('it', f)\n"
static const struct sample node = {
	"vitest --run --reporter=verbose", "a.js",
	STRINGS("package.json", "{\"name\": \"shop\", \"devDependencies\": {\"vitest\": \"4\"}}", "src/a.js",
		"", "src/b.js", "", "src/c.js", "", "test/a.test.js", "import {f} from '../src/a.js'" JS_TEST,
		"test/b.test.js", "require('../src/b')" JS_TEST, "test/c.test.js",
		"import 'vitest'\nimport 'node:os'\nimport '../src/c'" JS_TEST)};

#define JS_REACHES(title, ...)                                                                               \
	{                                                                                                    \
		title, &node, "src/a.js", WITH(__VA_ARGS__), SOME("a.test.js", "b.test.js"),                 \
			LACKS("c.test.js")                                                                   \
	}
#define JS_TEST_REACHES(title, text) JS_REACHES(title, "test/b.test.js", text JS_TEST)

#define GO_TEST "\nfunc TestIt(t *testing.T) {}\n"
static const struct sample go = {"go test ./...", "a.go",
				 STRINGS("go.mod", "module m\n", "a/a.go", "", "a/a_test.go", GO_TEST,
					 "b/b.go", "", "b/b_test.go", GO_TEST, "c/c.go", "", "c/c_test.go",
					 GO_TEST)};

#define GO_REACHES(title, ...)                                                                               \
	{                                                                                                    \
		title, &go, "a/a.go", WITH(__VA_ARGS__), SOME("-e m/a -e m/b"), LACKS("m/c")                 \
	}

#define RS_TEST "\n#[test]\nfn it() {}\n"
#define CRATE(name) "[package]\nname = '" name "'\n"
static const struct sample rust = {"cargo test --workspace --no-fail-fast", "a.rs",
				   STRINGS("Cargo.toml", "[workspace]\nmembers = ['*']\n", "a/Cargo.toml",
					   CRATE("a"), "a/src/lib.rs", RS_TEST, "b/Cargo.toml", CRATE("b"),
					   "b/src/lib.rs", RS_TEST, "c/Cargo.toml", CRATE("c"),
					   "c/src/lib.rs", RS_TEST)};

#define RS_KEEPS(title, ...)                                                                                 \
	{                                                                                                    \
		title, &rust, "a/src/lib.rs", WITH(__VA_ARGS__), SOME("--exclude c"),                        \
			LACKS("--exclude a", "--exclude b")                                                  \
	}

static struct change {
	const char *title;
	const struct sample *sample;
	const char *path;
	const char *const *files;
	const char *command, *root; /* by default the sample's, and the top */
	enum reach reach;
	const char *const *holds, *const *lacks; /* of the script and the command together */
} changes[] = {
	{"py: a module", &python, "src/shop/a.py", SOME("./tests/test_b.py", "./tests/test_c.py"),
	 LACKS("test_a", "--cov")},
	{"py: a test", &python, "tests/test_b.py", WITH("src/shop/a.py", "import subprocess"),
	 SOME("test_a", "test_c"), LACKS("test_b")},
	{"py: a hook that overrules --ignore", &python, "src/shop/a.py",
	 WITH("tests/conftest.py", "def pytest_ignore_collect(): return False"),
	 SOME("--deselect tests/test_b.py")},
	{"py: the package", &python, "src/shop/__init__.py", ALL},
	{"py: through the package", &python, "src/shop/a.py",
	 WITH("src/shop/__init__.py", "from .a import f"), ALL},
	{"py: through __all__", &python, "src/shop/a.py", WITH("src/shop/__init__.py", "__all__ = ['a']"),
	 ALL},
	PY_REACHES("py: relative", "src/shop/b.py", "from .a import f"),
	PY_REACHES("py: relative, by name", "src/shop/b.py",
		   "def f():\n    from . import (x as y,  # (z)\n a)"),
	PY_REACHES("py: from above", "src/shop/b.py", "from .d import e", "src/shop/d/e.py",
		   "from ..a import *"),
	PY_REACHES("py: continued", "src/shop/b.py", "import os, \\\n  shop.a as x"),
	PY_REACHES("py: a helper beside the test", "tests/test_b.py", "import aid" PY_TEST, "tests/aid.py",
		   "import shop.a"),
	PY_REACHES("py: a fixture", "tests/in/conftest.py", "import shop.a", "tests/in/test_b.py", PY_TEST,
		   "tests/test_b.py", ""),
	PY_REACHES("py: named in data", "tests/test_b.py", "load('log.yaml')" PY_TEST, "log.yaml",
		   "class: shop.a.Handler"),
	PY_REACHES("py: a computed import", "src/shop/b.py", "importlib.import_module('shop.' + name)"),
	{"py: named like a standard module", &python, "src/shop/json.py",
	 WITH("src/shop/json.py", "", "src/shop/a.py", "from . import json", "src/shop/b.py", "import json"),
	 SOME("test_b"), LACKS("test_a")},
	PY_TEST_REACHES("py: patched", "mock.patch('shop.a.f')"),
	PY_TEST_REACHES("py: an application", "serve('shop.a:app')"),
	PY_TEST_REACHES("py: a whole package", "install('shop')"),
	PY_TEST_REACHES("py: a subprocess", "import subprocess"),
	PY_TEST_REACHES("py: code in a string", "run('x = 1\\nimport shop.a')"),
	PY_TEST_REACHES("py: by its path", "load(ROOT / 'a.py')"),
	PY_TEST_REACHES("py: by a glob", "ROOT.rglob('*.py')"),
	{"py: a literal import is exact", &python, "src/shop/a.py",
	 WITH("src/shop/b.py", "import_module('json')"), SOME("test_b")},
	{"py: conftest.py", &python, "tests/in/conftest.py", WITH("tests/in/conftest.py", ""), ALL},
	{"py: a hook", &python, "src/shop/a.py",
	 WITH("tests/in/conftest.py", "import shop.a\ndef pytest_configure(): pass"), ALL},
	{"py: a plugin", &python, "src/shop/a.py", WITH("pytest.ini", "addopts = -p shop.a"), ALL},
	{"py: an entry point", &python, "src/shop/a.py",
	 WITH("pyproject.toml", "[project.entry-points.pytest11]\nx = 'shop.a'"), ALL},
	{"py: a renamed package", &python, "src/shop/a.py", WITH("setup.py", "package_dir={'x': 'src/shop'}"),
	 ALL},
	{"py: a manifest", &python, "pyproject.toml", ALL},
	{"py: data", &python, "tests/a.json", WITH("tests/a.json", ""), ALL},
	{"py: another language", &python, "src/a.c", WITH("src/a.c", ""), ALL},
	{"py: a removed module", &python, "src/shop/gone.py", ALL},
	{"py: an unused module", &python, "src/shop/d.py", WITH("src/shop/d.py", ""), NONE},
	{"py: with doctests", &python, "src/shop/d.py", WITH("src/shop/d.py", ""), "pytest --doctest-modules",
	 SOME("test_a")},
	{"py: an unused folder", &python, "src/shop/jobs/d.py", WITH("src/shop/jobs/d.py", ""), ALL},
	{"py: through a migration", &python, "src/shop/a.py", WITH("migrations/x.py", "import shop.a"), ALL},
	{"py: prose", &python, "README.md", NONE},
	{"py: prose that is read", &python, "README.md", WITH("tests/test_b.py", "open('README.md')" PY_TEST),
	 SOME("test_a"), LACKS("test_b")},
	{"py: prose that is listed", &python, "docs/x.md",
	 WITH("tests/test_b.py", "DOCS.glob('*.md')" PY_TEST), SOME("test_a"), LACKS("test_b")},
	{"py: a template", &python, "src/shop/mail.md", ALL},
	{"py: prose among tests", &python, "tests/README.md", ALL},
	{"py: a threshold", &python, "src/shop/a.py",
	 WITH("pytest.ini", "[pytest]\naddopts =\n  --cov=shop\n"), SOME("-q --cov-fail-under=0")},
	{"py: pytest-cov is not asked for", &python, "src/shop/a.py",
	 WITH("tox.ini", "commands = pytest --cov\n"), SOME("test_b"), LACKS("--cov")},
	{"py: an odd name", &python, "src/shop/a.py", WITH("tests/test_$(x) y.py", PY_TEST),
	 SOME("'\\''./tests/test_$(x) y.py'\\''")},
	{"py: a launcher", &python, "src/shop/a.py", .command = "A='b c' uv run pytest tests",
	 SOME("\nA='b c' uv run pytest tests")},
	{"py: a folder", &python, "src/shop/a.py", .command = "cd tests && pytest",
	 SOME(" ./test_b.py", "cd tests && pytest")},
	{"py: outside the project", &python, "src/shop/a.py", .command = "cd tests && pytest",
	 .root = "tests", ALL},
	{"py: a member", &python, "m/a.py",
	 WITH("m/a.py", "", "m/test_a.py", "import a" PY_TEST, "m/test_b.py", PY_TEST), "cd m && pytest", "m",
	 SOME("./test_b.py"), LACKS("test_a")},
	{"py: a fixture above a member", &python, "m/a.py",
	 WITH("m/a.py", "", "m/test_a.py", "import a" PY_TEST, "m/test_b.py", PY_TEST, "conftest.py",
	      "import a"),
	 "cd m && pytest", "m", ALL},
	{"py: make", &python, "src/shop/a.py", .command = "make gen && pytest", ALL},
	{"py: a pipe", &python, "src/shop/a.py", .command = "pytest | tee x", ALL},
	{"py: a variable", &python, "src/shop/a.py", .command = "pytest \"$X\"", ALL},
	{"py: an open quote", &python, "src/shop/a.py", .command = "pytest 'x", ALL},
	{"py: an empty step", &python, "src/shop/a.py", .command = "pytest && ", ALL},
	{"py: unittest", &python, "src/shop/a.py", .command = "python3 -m unittest discover -v",
	 SOME("-v -k 'test_a.*' -k '*.test_a.*'"), LACKS("test_b")},
	{"py: unittest with a pattern", &python, "src/shop/a.py", .command = "python3 -m unittest -k x", ALL},
	{"py: Django", &python, "src/shop/a.py", .command = "python3 manage.py test", ALL},
	{"py: Django under pytest", &python, "src/shop/a.py",
	 WITH("src/shop/c.py", "from django.db import models"), ALL},
	{"py: an unused helper", &python, "tests/aid.py", WITH("tests/aid.py", ""), ALL},
	PY_REACHES("py: through Cython", "src/shop/b.py", "from .fast import f", "src/shop/fast.pyx",
		   "from .a import g"),
	PY_TEST_REACHES("py: through a document", "doctest.testfile('x.rst')"),
	{"py: a test of Django's", &python, "tests/test_a.py", .command = "python3 manage.py test",
	 SOME("-k 'test_a.*'")},

	{"js: a module", &node, "src/a.js",
	 SOME("src/a.js test/a.test.js;", "vitest run --reporter=verbose --coverage.enabled=false"),
	 LACKS("b.test", "c.test")},
	JS_REACHES("js: re-exported", "src/b.js", "export * from\n './a'"),
	JS_REACHES("js: an index", "src/b.js", "import('./d')", "src/d/index.ts",
		   "import type {T} from '../a.js'"),
	JS_REACHES("js: a computed require", "src/b.js", "require('./' + name)"),
	JS_REACHES("js: a computed import", "src/b.js", "import(`./${name}.js`)"),
	JS_REACHES("js: a glob", "src/b.js", "import.meta.glob('./*.js')"),
	JS_TEST_REACHES("js: a subprocess", "import {spawn} from 'node:child_process'"),
	JS_TEST_REACHES("js: its own name", "import 'shop'"),
	JS_TEST_REACHES("js: through a constant", "const name = '../src/a'\nimport(name)"),
	JS_TEST_REACHES("js: through a parameter", "const name = 'fs'\nconst load = (name) => import(name)"),
	JS_TEST_REACHES("js: bundled", "import 'vite'\nbuild({input: 'src/a.js'})"),
	{"js: a constant is exact", &node, "src/a.js",
	 WITH("src/b.js", "const name = 'node:os'\nimport(name)"), SOME("a.test"), LACKS("b.test")},
	JS_TEST_REACHES("js: built output", "import '../dist/x.js'"),
	JS_TEST_REACHES("js: read as text", "read(join(__dirname, 'a.js'))"),
	JS_TEST_REACHES("js: by a library", "proxyquire('../src/a', {})"),
	{"js: a comment", &node, "src/a.js",
	 WITH("src/b.js", "/**\n * import {a} from 'shop'\n */\n// require(x)"), SOME("a.test"),
	 LACKS("b.test")},
	{"js: an alias", &node, "src/a.js",
	 WITH("test/b.test.js", "import '@/a'" JS_TEST, "test/c.test.js", "import '@/c'" JS_TEST),
	 SOME("b.test", "vitest related --run"), LACKS("c.test")},
	{"js: a plugin", &node, "src/a.js", WITH("vite.config.js", "plugins: [AutoImport()]"),
	 SOME("vitest related --run")},
	{"js: a set-up file", &node, "src/a.js",
	 WITH("vitest.config.js", "setupFiles: ['test/first.js']", "test/first.js", "import '../src/a'"),
	 ALL},
	{"js: globs in settings", &node, "src/a.js",
	 WITH("vitest.config.js", "exclude: [...(x ?? []), 'src/a.js']"), SOME("vitest run")},
	{"js: settings", &node, "x.config.js", WITH("x.config.js", ""), ALL},
	{"js: a snapshot", &node, "test/__snapshots__/a.test.js.snap", ALL},
	{"js: a mock", &node, "src/a.js", WITH("__mocks__/x.js", "import '../src/a'"), ALL},
	{"js: prose", &node, "README.md", NONE},
	{"js: a filter", &node, "src/a.js", .command = "vitest run --coverage test/",
	 SOME("in test/a.test.js;"), LACKS(" test/ ", "--coverage ")},
	{"js: a value like a filter", &node, "src/a.js", .command = "vitest --coverage.provider v8", ALL},
	{"js: global types", &node, "src/d.ts", WITH("src/d.ts", "declare global {}"), ALL},
	{"js: an unknown option", &node, "src/a.js", .command = "vitest --shard 1/2", ALL},
	{"js: a build", &node, "src/a.js", .command = "npm run build && vitest", ALL},
	{"js: tsc writes", &node, "src/a.js", .command = "tsc && vitest", ALL},
	{"js: tsc checks", &node, "src/a.js", .command = "tsc --noEmit && vitest",
	 SOME("check_types tsc --noEmit && vitest run", "in src/a.js;")},
	{"js: two runners", &node, "src/a.js", .command = "jest && vitest",
	 SOME("${affected[@]}\" && vitest", "${affected2[@]}")},
	{"js: Jest", &node, "src/a.js", .command = "TZ=UTC jest --coverage -w 2",
	 SOME("TZ=UTC jest -w 2 --coverage=false --passWithNoTests --findRelatedTests")},
	{"js: Jest's set-up", &node, "src/a.js",
	 WITH("package.json", "{\"jest\": {\"setupFiles\": [\"<rootDir>/src/a\"]}}"), "jest", ALL},
	{"js: Jest with a pattern", &node, "src/a.js", .command = "jest unit", ALL},
	{"js: Mocha", &node, "src/a.js", .command = "mocha -R spec test",
	 SOME("test --ignore '{./,}test/b.test.js'"), LACKS("a.test")},
	{"js: Mocha's set-up", &node, "src/a.js", .command = "mocha --require src/a", ALL},
	{"js: Mocha's hooks", &node, "src/a.js",
	 WITH("test/a.test.js", "require('../src/a')\nbefore(f)" JS_TEST), "mocha", ALL},
	{"js: node", &node, "src/a.js", .command = "node --test",
	 SOME("in test/a.test.js;", "node --test \"${affected[@]}\"")},
	{"js: node with a glob", &node, "src/a.js", WITH("src/a.test.js", "import './a'" JS_TEST),
	 "node --test test/*.js", SOME("in test/a.test.js;"), LACKS("*")},
	{"js: node with a folder", &node, "src/a.js", .command = "node --test test", ALL},

	{"go: a package", &go, "a/a.go",
	 SOME("go test $(go list -e -find ./... | grep -Fx -e m/a || echo ./...)")},
	{"go: a test", &go, "a/a_test.go", WITH("b/b.go", "import \"m/a\""), SOME("-e m/a || echo ./...)")},
	GO_REACHES("go: imported", "b/b.go", "//go:build x\nimport (\n\tx \"m/a\"\n)"),
	GO_REACHES("go: by a test", "b/b_test.go", "import \"m/a\"" GO_TEST, "c/c.go", "import \"m/b\""),
	GO_REACHES("go: built by a test", "b/b_test.go", "import \"os/exec\"" GO_TEST),
	GO_REACHES("go: read by a test", "b/b_test.go", "os.ReadDir(\"../a\")" GO_TEST),
	{"go: embedded prose", &go, "README.md", WITH("m.go", "//go:embed x README.md\n"), SOME("-e m |")},
	{"go: prose", &go, "README.md", NONE},
	{"go: test data", &go, "a/testdata/x.go", WITH("a/testdata/x.go", ""), ALL},
	{"go: a manifest", &go, "go.mod", ALL},
	{"go: flags", &go, "a/a.go", .command = "go test -race -timeout 5m ./... -v",
	 SOME("-race -timeout 5m $(", ") -v")},
	{"go: tags", &go, "a/a.go", .command = "go test -tags=x ./...", ALL},
	{"go: other packages", &go, "a/a.go", .command = "go test ./b/...", ALL},

	{"rs: a crate", &rust, "a/src/lib.rs", SOME("--no-fail-fast --exclude b --exclude c")},
	RS_KEEPS("rs: for tests", "b/Cargo.toml",
		 CRATE("b") "[dev-dependencies]\nx = {package = 'a', path = '../a'}"),
	RS_KEEPS("rs: inherited", "b/Cargo.toml", CRATE("b") "[dependencies]\nx.workspace = true",
		 "Cargo.toml", "[workspace.dependencies]\nx = {package = 'a', path = 'a'}"),
	RS_KEEPS("rs: a program", "b/tests/x.rs", "Command::new(x)"),
	RS_KEEPS("rs: a feature", "b/Cargo.toml", CRATE("b") "[dependencies]\nx = {features = ['y']}"),
	{"rs: prose that is included", &rust, "README.md",
	 WITH("b/src/x.rs", "include_str!(\"../../README.md\")"), SOME("--exclude a --exclude c")},
	{"rs: one crate", &rust, "a/src/lib.rs", .command = "cargo test", ALL},
};

static void is_selected(void **state)
{
	const struct change *row = *state;
	AUTO_EDITS tree = {0};
	AUTO_FILESET files = {0};
	AUTO_STRVEC paths = {0};
	AUTO_AFFECTED affected = {0};
	AUTO_PROJECT project = {xstrdup(row->root ? row->root : ""), language_of(row->sample->source),
				xstrdup("")};

	put_files(&tree, row->sample->files);
	put_files(&tree, row->files);
	fileset_hold(&files, &tree);
	strvec_push(&paths, row->path);
	affected_find(&affected,
		      &(struct affected_query){&files, &files, &project,
					       row->command ? row->command : row->sample->command, &paths});
	assert_int_equal(affected.reach, row->reach);
	if (row->reach != REACH_SOME)
		return;
	AUTO_FREE char *whole = xformat("%s%s", affected.script ? affected.script : "", affected.command);

	for (const char *const *part = row->holds; *part; part++)
		assert_contains(whole, *part);
	for (const char *const *part = row->lacks; part && *part; part++)
		if (strstr(whole, *part))
			fail_msg("'%s' holds '%s'", whole, *part);
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

int main(void)
{
	struct CMUnitTest tests[COUNT(changes)];

	for (size_t i = 0; i < COUNT(changes); i++)
		tests[i] = (struct CMUnitTest){changes[i].title, is_selected, .initial_state = &changes[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
