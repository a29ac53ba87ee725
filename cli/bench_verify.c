/* cli/bench_verify.c: `assay bench verify`. */
#include "bench/verify.h"
#include "cli/bench.h"
#include "cli/console.h"
#include "report/wrap.h"
#include "util/redact.h"

/* Returns whether the case is sound, or -1 if the command must stop. */
static int verify(const struct bench_case *source, const struct request *user, struct error *err)
{
	double started = clock_seconds();
	size_t bugs = source->bugs.len, regressions;
	AUTO_BUF verdict = {0};
	AUTO_BUF text = {0};

	observer_progress(user->observer, "verifying %s", source->name);
	bool sound = case_verify(source, user, &regressions, err) == 0;

	if (halt_check(user->halt, err) < 0)
		return -1;
	buf_printf(&verdict, "%s: ", source->name);
	if (!sound) {
		buf_puts(&verdict, err->kind == ERROR_INPUT ? "broken: " : "cannot be run: ");
		redact(&verdict, span_of(err->message));
	} else if (bugs) {
		buf_printf(&verdict, "sound; %zu of %zu check%s on base", regressions, bugs,
			   bugs == 1 ? " passes" : "s pass");
	} else {
		buf_puts(&verdict, "sound; a control");
	}
	buf_printf(&verdict, " (%.0f s)", clock_seconds() - started);
	wrap_text(&text, buf_text(&verdict), TERMINAL_WIDTH, "  ");
	console_write(buf_span(&text));
	return sound;
}

static int run(const struct invocation *invocation)
{
	AUTO_SETTINGS settings = {0};
	AUTO_CASES cases = {0};
	struct request user = {.settings = &settings, .halt = invocation->halt, .observer = bench_observer()};
	size_t sound = 0;
	struct error err;

	if (bench_settings(&settings, invocation, &err) < 0 || bench_cases(&cases, invocation, &err) < 0 ||
	    sandbox_check((enum sandbox_kind)settings.sandbox, &err) < 0 ||
	    bench_clone(&cases, invocation, false, &err) < 0)
		return console_fail(&err, err.kind == ERROR_HALTED ? EXIT_INCOMPLETE : EXIT_USAGE);
	EACH(source, &cases) {
		int verdict = verify(source, &user, &err);

		if (verdict < 0)
			return console_fail(&err, EXIT_INCOMPLETE);
		sound += (size_t)verdict;
	}
	AUTO_FREE char *total = xformat("\nSound: %zu of %zu case%s.\n", sound, cases.len, plural(cases.len));

	console_write(span_of(total));
	return sound == cases.len ? EXIT_CLEAN : EXIT_INCOMPLETE;
}

const struct command bench_verify_command = {
	.name = "bench verify",
	.summary = "check the benchmark's cases, with no model",
	.description = "Sets each case up in the sandbox. It is sound if its suite passes on head, each\n"
		       "check fails there, and both pass with the bug's own fix. Also says how many\n"
		       "checks pass on base, which shows that the change brought the bug.\n"
		       "\n"
		       "Exits with 0 if every case is sound; 2 for a usage error; and 3 otherwise.",
	.settings = "sandbox image test-timeout mount allow-host setup-env",
	.options = (const struct option[]){BENCH_CASE_OPTIONS, BENCH_CLONE_OPTION, {0}},
	.run = run,
};
