/*
 * project/languages/rust_build.c: compiles the crates that a proof's integration test needs. Compiling Rust
 * can run code, so the build has an empty file in the place of each of the proof's. Cargo goes by times: it
 * finds the real test newer than the build, and compiles just that.
 */
#include "project/build.h"
#include "project/build_steps.h"
#include "util/regex.h"

static const struct build_flag flags[] = {
	{"F", true, true},
	{"all", false, true},
	{"all-features", false, true},
	{"features", true, true},
	{"frozen", false, true},
	{"locked", false, true},
	{"manifest-path", true, true},
	{"no-default-features", false, true},
	{"p", true, true},
	{"package", true, true},
	{"profile", true, true},
	{"release", false, true},
	{"test", true, true},
	{"workspace", false, true},
	{"color", true},
	{"j", true},
	{"no-fail-fast"},
	{"offline"},
	{"q"},
	{"quiet"},
	{0},
};

/* Any other file might change how the crates are built, as build.rs and .cargo/config.toml do. */
static bool only_adds_tests(const struct build_request *request)
{
	EACH(file, request->proof)
		if (!regex_test(span_of(file->path),
				"\\A(?:(?!src/)[^/]+/)*tests/(?!build\\.rs)[^/]+\\.rs\\z") ||
		    fileset_has(request->files, file->path))
			return false;
	return true;
}

/* A build script may read any variable without telling Cargo. */
static bool sets_only_logging(const struct build_call *call)
{
	EACH(variable, &call->variables)
		if (!starts_with(*variable, "RUST_BACKTRACE=") && !starts_with(*variable, "RUST_LOG="))
			return false;
	return true;
}

static bool add_call(struct buf *script, const struct build_call *call)
{
	AUTO_BUF words = {0};

	if (!streq(call->program, "cargo") || !streq(*call->arguments, "test") || !sets_only_logging(call))
		return false;
	buf_puts(&words, "cargo test --no-run");
	for (char *const *argument = call->arguments + 1; *argument && !streq(*argument, "--");) {
		if (**argument != '-')
			argument++;
		else if (!build_flag_take(&words, &argument, flags))
			return false;
	}
	build_call_repeat(script, call, buf_text(&words));
	return true;
}

static bool plan(struct build_plan *out, const struct build_request *request)
{
	AUTO_BUILD_CALLS calls = {0};
	AUTO_BUF command = {0};

	/* A suite has other files and commits than the build had, and a build script may look at either. */
	if (!request->proof->len)
		return request->is_suite && !fileset_has_any(request->files, "build\\.rs");
	build_calls_read(&calls, request->command);
	if (!only_adds_tests(request) || !calls.len || !add_call(&command, calls.items))
		return false;
	if (!request->is_repeated)
		return true;
	out->command = TAKE(command);
	out->backdates_decoy = true;
	edits_add_all(&out->edits, request->edits);
	EACH(file, request->proof)
		edits_put(&out->edits, file->path, span_of(""));
	return true;
}

static bool notices(const struct edit *edit, bool of_proof)
{
	(void)edit;
	return of_proof;
}

const struct build_recipe rust_build = {STRINGS("target", "Cargo.lock"), plan, notices};
