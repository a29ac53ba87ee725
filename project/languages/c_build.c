/*
 * project/languages/c_build.c: runs the steps of Make, CMake or Meson with which a proof starts, without the
 * proof's files. These tools go by times and may miss a dependency, so a build serves only the very tree and
 * steps that it was made with.
 */
#include "project/build.h"
#include "project/build_steps.h"
#include "project/file_kind.h"
#include "project/languages/local.h"
#include "util/regex.h"

/* A call that only configures, or compiles what is compiled by default. */
#define VALUE "[\\w.,/=+-]+"
#define JOBS "-j(?: ?\\d+)?"
static const char build_step[] =
	"\\A(?:mkdir -p " VALUE "|make(?: (?:-s|all|" JOBS "|-C " VALUE "))*"
	"|cmake(?: (?:-[SBG] ?" VALUE "|-D\\w+=[\\w-]+|\\.\\.?))+"
	"|cmake --build " VALUE "(?: (?:" JOBS "|--parallel(?: \\d+)?|--config \\w+))*"
	"|meson setup [\\w./]+(?: (?:-D[\\w-]+|--buildtype)=[\\w,-]+)*"
	"|(?:meson compile|ninja)(?: (?:" JOBS "|-C " VALUE "))*)\\z";

/* A header or a build file could change what is already compiled, unnoticed. */
static bool leaves_build_alone(const struct build_request *request)
{
	EACH(file, request->proof)
		if (!path_is_listed(file->path, ".c .cc .cpp .cxx .sh .py") ||
		    fileset_has(request->files, file->path))
			return false;
	return true;
}

static bool add_call(struct buf *script, const struct build_call *call)
{
	AUTO_BUF plain = {0};
	AUTO_BUF words = {0};

	buf_puts(&words, call->program);
	buf_puts(&plain, call->program);
	for (char *const *argument = call->arguments; *argument; argument++) {
		local_add_word(&words, *argument);
		buf_printf(&plain, " %s", *argument);
	}
	if (call->variables.len || !regex_test(buf_span(&plain), build_step))
		return false;
	build_call_repeat(script, call, buf_text(&words));
	return true;
}

static bool plan(struct build_plan *out, const struct build_request *request)
{
	AUTO_BUILD_CALLS calls = {0};
	AUTO_BUF steps = {0};
	size_t taken = 0;

	if (!request->is_repeated || !leaves_build_alone(request))
		return false;
	build_calls_read(&calls, request->command);
	while (taken < calls.len && add_call(&steps, &calls.items[taken]))
		taken++;
	/* If no other step follows, the proof lies in what the build prints, which it prints only once. */
	if (!taken || taken == calls.len || streq(calls.items[taken - 1].program, "mkdir"))
		return false;
	/* The run will repeat the steps, and not every Makefile survives that. */
	buf_printf(&out->command, "set -e; for _ in once again; do\n%s\ndone", buf_text(&steps));
	edits_add_all(&out->edits, request->edits);
	return true;
}

const struct build_recipe c_build = {STRINGS("*"), plan};
