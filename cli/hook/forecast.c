#include "cli/hook/forecast.h"

#include "agent/record/store.h"
#include "agent/record/trail.h"
#include "sandbox/bwrap/bwrap.h"
#include "sandbox/microvm/kvm.h"
#include "sandbox/sandbox.h"
#include "util/file.h"

#define USUAL_SLOWNESS 15 /* of emulated tests, against native ones */
#define BOOT_SECONDS 3
#define RUNS_CONSULTED 20
#define TRAIL_BYTES (32 * MIB)

/* What is known of the time that a review needs, in seconds. Each is 0 if it is not known. */
struct timing {
	double tests; /* the longest run of head's tests */
	bool is_native;
	bool is_whole_suite;
	double review; /* an emulated one, without its set-up */
};

static void take_command(struct timing *timing, const cJSON *event)
{
	const char *purpose = json_text(event, "purpose");
	double seconds = json_number(event, "duration", 0);

	if (streq(purpose, "set-up"))
		timing->review -= seconds;
	if (!streq(json_text(event, "tree"), "head") || seconds <= timing->tests)
		return;
	if (streq(purpose, "suite") || streq(purpose, "affected tests")) {
		timing->tests = seconds;
		timing->is_whole_suite = streq(purpose, "suite");
	}
}

/* A run does not record whether it had KVM, so one in a microVM is taken to have been emulated too. */
static struct timing timing_of(const struct record *run)
{
	struct timing timing = {.is_native = !sandbox_may_be_emulated(run->sandbox)};
	AUTO_FREE char *path = xformat("%s/" TRAIL_NAME, run->folder);
	AUTO_BUF trail = {0};
	struct error ignored;

	if (file_read(&trail, path, TRAIL_BYTES, &ignored) < 0)
		return timing;
	timing.review = timing.is_native ? 0 : run->seconds;
	for (struct span rest = buf_span(&trail), line; span_next_line(&rest, &line);) {
		AUTO_JSON *event = NULL;

		if (json_parse(&event, line, &ignored) == 0 && streq(json_text(event, "type"), "command"))
			take_command(&timing, event);
	}
	return timing;
}

/* That of the latest review which finished some tests, or which outlasted the deadline without doing so. */
static struct timing stored_timing(const struct repo *repo, double deadline)
{
	AUTO_RECORDS runs = {0};
	AUTO_STRVEC damaged = {0};

	store_load_runs(&runs, repo_common_folder(repo), &damaged);
	for (size_t i = 0; i < MIN(runs.len, RUNS_CONSULTED); i++) {
		if (runs.items[i].kind != RUN_REVIEW)
			continue;
		struct timing timing = timing_of(&runs.items[i]);

		if (timing.tests > 0 || timing.review >= deadline)
			return timing;
	}
	return (struct timing){0};
}

static double emulated_tests(const struct timing *timing)
{
	return BOOT_SECONDS + timing->tests * (timing->is_native ? USUAL_SLOWNESS : 1);
}

static void describe_tests(struct buf *out, const struct timing *timing)
{
	buf_printf(out, "%s about %.0f s there",
		   timing->is_whole_suite ? "the whole suite takes"
					  : "the tests that a recent change affected take",
		   emulated_tests(timing));
	if (timing->is_native)
		buf_printf(out, ", judging by %.1f s under bwrap", timing->tests);
}

static enum forecast judge(struct buf *out, const struct timing *timing, double deadline)
{
	if (timing->tests > 0 && emulated_tests(timing) >= deadline) {
		buf_puts(out, "The microVM is emulated, and ");
		describe_tests(out, timing);
		buf_printf(out, ". A push that affects as many tests will not fit its deadline of %g s.",
			   deadline);
		return FORECAST_TOO_SLOW;
	}
	if (timing->review >= deadline) {
		buf_printf(
			out,
			"The microVM is emulated, and a recent review took %.0f s there. A push like it will not "
			"fit its deadline of %g s.",
			timing->review, deadline);
		return FORECAST_TOO_SLOW;
	}
	if (timing->tests > 0) {
		buf_puts(out, "The microVM is emulated, but ");
		describe_tests(out, timing);
		buf_printf(out, ", which is within a push's deadline of %g s.", deadline);
		return FORECAST_FITS;
	}
	buf_printf(
		out,
		"The microVM is emulated, so tests take about %d times as long as usual. A push will likely not "
		"fit its deadline of %g s if the tests that it affects usually take more than %.3g s.",
		USUAL_SLOWNESS, deadline, deadline / USUAL_SLOWNESS);
	return FORECAST_UNKNOWN;
}

static void advise(struct buf *out)
{
	buf_puts(out, bwrap_offer() ? " For native speed, run `git config assay.sandbox bwrap`. Otherwise run"
				    : " Run");
	buf_puts(out, " `assay review` before you push, or raise assay.deadline.");
}

enum forecast forecast_push(struct buf *out, const struct repo *repo, const struct settings *settings,
			    double suite_seconds)
{
	double deadline =
		settings_is_chosen(settings, "deadline") ? settings->deadline : strtod(PUSH_DEADLINE, NULL);
	AUTO_FREE char *without_kvm = kvm_problem();

	if (!sandbox_may_be_emulated(sandbox_kind_name((enum sandbox_kind)settings->sandbox)) ||
	    !without_kvm || deadline <= 0)
		return FORECAST_NONE;
	struct timing timing = suite_seconds > 0 ? (struct timing){suite_seconds, .is_whole_suite = true}
						 : stored_timing(repo, deadline);
	enum forecast forecast = judge(out, &timing, deadline);

	if (forecast != FORECAST_FITS)
		advise(out);
	return forecast;
}
