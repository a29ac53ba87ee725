/* Which runs get a build, and what makes it. */
#include "project/build.h"
#include "tests/unit/project/held_files.h"
#include "tests/unit/test.h"

#define NO_BUILDS NULL
#define ONLY_EXISTING ""

struct row {
	const char *command;
	const char *expected; /* part of the build's command */
	const char *const *proof, *const *tree;
};

/* The decoy is of a/a.go. */
static bool plan_row(struct build_plan *out, const struct build_recipe *recipe, const struct row *row)
{
	AUTO_EDITS tree = {0};
	AUTO_EDITS proof = {0};
	AUTO_EDITS decoy = {0};
	AUTO_FILESET files = {0};
	struct build_request request = {.files = &files,
					.top = "/top",
					.command = row->command,
					.edits = &(struct edits){0},
					.proof = &proof,
					.decoy = &decoy,
					.is_suite = !row->proof,
					.is_repeated = row->proof};

	put_files(&tree, row->tree);
	put_files(&proof, row->proof);
	buf_puts(&edits_put(&decoy, "a/a.go", span_of("package a\n// x\n"))->before.bytes, "package a\n");
	fileset_hold(&files, &tree);
	return recipe->plan(out, &request);
}

static void assert_plans(const struct build_recipe *recipe, const struct row *rows, size_t count)
{
	for (const struct row *row = rows; row < rows + count; row++) {
		AUTO_BUILD_PLAN plan = {0};
		bool shares = plan_row(&plan, recipe, row);
		const char *command = buf_text(&plan.command);

		if (shares != (row->expected != NO_BUILDS) ||
		    (shares && (*row->expected ? !strstr(command, row->expected) : *command)))
			fail_msg("'%s' %s: %s", row->command, shares ? "shares" : "does not share", command);
	}
}

static void go_compiles_what_the_proof_would(void **state)
{
	const char *const *test = STRINGS("a/p_test.go", "package a");
	const struct row rows[] = {
		{"go test -run '^TestA$' -count=1 -v ./a", " go test -exec true -toolexec 'sh", test},
		{"go test ./a -race -tags 'x y' -args -z", " go test -race -tags 'x y' -exec true", test},
		{"go test -timeout 5s ./a 2>&1 | tail", "' ./a &>/dev/null", test},
		{"cd 'a b' && GODEBUG=x=1 CGO_ENABLED=0 timeout 9 go vet .", "MiB CGO_ENABLED=0 go vet . &",
		 test},
		{"cd 'a b' && go vet .", "(cd './a b' && ", test},
		{"go run p.go q.go r -x s.go", " go run -exec true p.go q.go &", test},
		{"go vet . && go build -o /tmp/x ./cmd && /tmp/x \"$A\"", " go build -toolexec", test},
		{"go test ./...", ONLY_EXISTING},
		{"sh proof.sh", ONLY_EXISTING, test},
		{"go test -toolexec ./mine .", ONLY_EXISTING, test},
		{"go test -gcflags=-o=x .", ONLY_EXISTING, test},
		{"go test -tags", ONLY_EXISTING, test},
		{"CC=./mine go test .", ONLY_EXISTING, test},
		{"GOFLAGS=-toolexec=./mine go test .", ONLY_EXISTING, test},
		{"go generate && go test .", ONLY_EXISTING, test},
		{"make test", NO_BUILDS, .tree = STRINGS("include/a.h", "")},
		{"go test .", NO_BUILDS, STRINGS("p.s", "")},
		{"go test .", NO_BUILDS, STRINGS("go.work", "")},
		{"go test .", NO_BUILDS, STRINGS("p.go", "package a\nimport \"C\"\n")},
	};

	(void)state;
	assert_plans(&go_build, rows, COUNT(rows));
}

static void go_sees_a_decoy_that_may_be_embedded(void **state)
{
	const char *const *test = STRINGS("a/p_test.go", "package a");
	const struct row rows[] = {
		{"go test ./a", "head -c 10 /top/a/a.go", test},
		{"go test ./a", "-overlay=", test,
		 STRINGS("a/b.go", "//go:embed *.txt b", "b/b.go", "//go:embed *")},
		{"go test ./a", "", STRINGS("a/p_test.go", "//go:embed a.go")},
		{"go test ./a", "", test, STRINGS("a/b.go", "//go:embed x *.go")},
		{"go test ./a", "", test, STRINGS("b.go", "//go:embed all:a")},
		{"go test ./a", "", test, STRINGS("b.go", "//go:embed \"a/a.go\"")},
	};

	(void)state;
	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_BUILD_PLAN plan = {0};

		assert_true(plan_row(&plan, &go_build, &rows[i]));
		assert_int_equal(plan.script.len > 0, *rows[i].expected != '\0');
		assert_contains(buf_text(&plan.script), rows[i].expected);
	}
}

static void rust_compiles_none_of_the_proof(void **state)
{
	const char *const *test = STRINGS("tests/p.rs", "fn a() {}");
	const struct row rows[] = {
		{"cargo test -q --test p name -- --nocapture", "cargo test --no-run --test p", test},
		{"cd a && cargo test -p a --features=b,c",
		 "(cd ./a && cargo test --no-run -p a --features=b,c)", test},
		{"cargo test", ONLY_EXISTING},
		{"cargo test", NO_BUILDS, .tree = STRINGS("a/build.rs", "")},
		{"cargo test --config x=1", NO_BUILDS, test},
		{"RUSTC_WRAPPER=./mine cargo test", NO_BUILDS, test},
		{"cp -r . /tmp/c && cargo test", NO_BUILDS, test},
		{"cargo test", NO_BUILDS, test, test},
		{"cargo test", NO_BUILDS, STRINGS("build.rs", "")},
		{"cargo test", NO_BUILDS, STRINGS("src/tests/p.rs", "")},
		{"cargo test", NO_BUILDS, STRINGS("tests/p.rs", "", ".cargo/config.toml", "")},
	};
	AUTO_BUILD_PLAN plan = {0};

	(void)state;
	assert_plans(&rust_build, rows, COUNT(rows));
	plan_row(&plan, &rust_build, rows);
	assert_int_equal(edits_find(&plan.edits, "tests/p.rs")->after.bytes.len, 0);
}

static void c_repeats_only_plain_build_steps(void **state)
{
	const char *const *test = STRINGS("p.c", "");
	const struct row rows[] = {
		{"make -s -j4 && ./tool", "\nmake -s -j4\ndone", test},
		{"cmake -S . -B build -DA=ON && cmake --build build -j && cc p.c",
		 "\ncmake --build build -j\n", test},
		{"mkdir -p b && cd b && cmake .. && make && ./x | cat", "(cd ./b && make)\n", test},
		{"meson setup b && meson compile -C b && b/x", "b\nmeson compile -C b\n", test},
		{"make && ./tool", NO_BUILDS},
		{"make && ./tool", NO_BUILDS, STRINGS("config.h", "")},
		{"make 2>&1 | grep warning", NO_BUILDS, test},
		{"make test && true", NO_BUILDS, test},
		{"make CC=./mine && ./tool", NO_BUILDS, test},
		{"mkdir b && cd b && cmake .. && ./x", NO_BUILDS, test},
		{"mkdir -p b && cc p.c", NO_BUILDS, test},
	};

	(void)state;
	assert_plans(&c_build, rows, COUNT(rows));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(go_compiles_what_the_proof_would),
		cmocka_unit_test(go_sees_a_decoy_that_may_be_embedded),
		cmocka_unit_test(rust_compiles_none_of_the_proof),
		cmocka_unit_test(c_repeats_only_plain_build_steps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
