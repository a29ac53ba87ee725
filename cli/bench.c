/* cli/bench.c: what the `assay bench` commands share, `assay bench run` and `assay bench report`. */
#include "cli/bench.h"

#include "bench/clone.h"
#include "bench/report/report.h"
#include "bench/run.h"
#include "cli/console.h"
#include "report/wrap.h"

#define COUNT_LIMIT 10000
#define NOTICE_WIDTH (TERMINAL_WIDTH - strlen("assay: "))

/* Reads a number from 1 to COUNT_LIMIT, and returns what follows it; or NULL. */
static const char *read_count(size_t *out, const char *text)
{
	*out = strtoul(text, NULL, 10);
	size_t digits = strspn(text, "0123456789");

	return digits && *out >= 1 && *out <= COUNT_LIMIT ? text + digits : NULL;
}

int bench_count(size_t *out, const struct invocation *invocation, const char *name, struct error *err)
{
	const char *text = invocation_option(invocation, name);

	if (!streq(read_count(out, text), ""))
		return error_set(err, ERROR_INPUT, "--%s takes a whole number from 1 to %d, not '%s'", name,
				 COUNT_LIMIT, text);
	return 0;
}

int bench_cases(struct cases *out, const struct invocation *invocation, struct error *err)
{
	const char *set = invocation_option(invocation, "set"),
		   *folder = invocation_option(invocation, "cases");
	AUTO_STRVEC globs = {0};

	if (set && folder)
		return error_set(err, ERROR_INPUT, "--set and --cases each choose the cases; give only one");
	invocation_option_all(&globs, invocation, "case");
	return folder ? cases_load(out, folder, &globs, err)
		      : cases_load_set(out, set ? set : "small", &globs, err);
}

int bench_clone(struct cases *cases, const struct invocation *invocation, bool dry_run, struct error *err)
{
	bool allowed = invocation_option(invocation, "clone") && !dry_run;
	AUTO_STRVEC missing = {0};
	AUTO_BUF urls = {0};

	clones_find(cases, &missing);
	if (!missing.len)
		return 0;
	strvec_join(&urls, &missing, "\n");
	observer_notice(bench_observer(), "%s commits into assay's cache from:\n%s",
			allowed ? "git will fetch" : "with --clone, git would fetch", buf_text(&urls));
	if (allowed)
		return clones_fetch(cases, bench_observer(), invocation->halt, err);
	return dry_run ? 0
		       : error_set(err, ERROR_INPUT,
				   "some cases are not cloned yet; add --clone to fetch them");
}

int bench_settings(struct settings *out, const struct invocation *invocation, struct error *err)
{
	AUTO_REPO *repo = NULL;

	repo_open(&repo, NULL, &(struct error){0});
	return settings_load(out, repo, NULL, strvec_strings(&invocation->flags), err);
}

/* The text is redacted already, so no break can hide a secret from that. */
static void report_wrapped(void *context, enum report_kind kind, const char *text)
{
	const struct observer *console = console_observer();
	AUTO_BUF lines = {0};

	(void)context;
	for (struct span rest = span_of(text), line; kind == REPORT_NOTICE && span_next_line(&rest, &line);) {
		AUTO_FREE char *paragraph = span_dup(line);

		wrap_text(&lines, paragraph, NOTICE_WIDTH, "");
	}
	console->report(console->context, kind, kind == REPORT_NOTICE ? buf_text(&lines) : text);
}

const struct observer *bench_observer(void)
{
	static const struct observer observer = {report_wrapped};

	return &observer;
}

static int read_dollars(double *out, const struct invocation *invocation, const char *name, struct error *err)
{
	const char *text = invocation_option(invocation, name);
	char *end;

	*out = strtod(text, &end);
	if (end == text || *end || !isfinite(*out) || *out < 0)
		return error_set(err, ERROR_INPUT, "--%s takes a number, such as 0.5 or 20, not '%s'", name,
				 text);
	return 0;
}

static int read_shard(struct bench_plan *plan, const char *text, struct error *err)
{
	const char *rest = read_count(&plan->shard, text);

	if (!rest || *rest != '/' || !streq(read_count(&plan->shards, rest + 1), "") ||
	    plan->shard > plan->shards)
		return error_set(err, ERROR_INPUT, "--shard takes I/N, with I from 1 to N, not '%s'", text);
	return 0;
}

static int read_format(bench_report_function **out, const struct invocation *invocation, struct error *err)
{
	const char *format = invocation_option(invocation, "format");

	*out = bench_report_named(format);
	if (!*out)
		return error_set(err, ERROR_INPUT, "--format takes text|json|csv|markdown|html, not '%s'",
				 format);
	return 0;
}

static int read_models(struct strvec *out, const struct invocation *invocation,
		       const struct settings *settings, struct error *err)
{
	AUTO_STRVEC given = {0};

	invocation_option_all(&given, invocation, "model");
	EACH(model, &given) {
		if (!**model)
			return error_set(err, ERROR_INPUT, "--model needs the name of a model");
		if (!strvec_has(out, *model))
			strvec_push(out, *model);
	}
	if (!out->len)
		strvec_push(out, settings->model);
	if (settings->price && out->len > 1)
		return error_set(
			err, ERROR_INPUT,
			"--price is one model's price; run each model by itself, with the same --out");
	return 0;
}

static int read_plan(struct bench_plan *plan, const struct invocation *invocation, struct error *err)
{
	plan->out = invocation_option(invocation, "out");
	plan->diff_only = invocation_option(invocation, "diff-only");
	plan->retry = invocation_option(invocation, "retry");
	plan->dry_run = invocation_option(invocation, "dry-run");
	if (!plan->out || !*plan->out)
		return error_set(err, ERROR_INPUT, "bench run needs --out DIR: the folder for its results");
	if (bench_count(&plan->runs, invocation, "runs", err) < 0 ||
	    bench_count(&plan->jobs, invocation, "jobs", err) < 0 ||
	    read_dollars(&plan->max_cost, invocation, "max-cost", err) < 0 ||
	    read_dollars(&plan->review_cost, invocation, "max-review-cost", err) < 0)
		return -1;
	return read_shard(plan, invocation_option(invocation, "shard"), err);
}

/* Returns the exit status. `out` may be NULL. `*looked` is false if there are reviews, all incomplete. */
static int publish(const char *const *folders, bench_report_function *render, const char *out, bool *looked)
{
	AUTO_SUMMARY summary = {0};
	AUTO_BUF text = {0};
	struct error err;

	if (summary_load(&summary, folders, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	*looked = !summary.rows.len;
	EACH(row, &summary.rows)
		*looked |= row->total.incomplete < row->total.reviews;
	render(&text, &summary);
	console_write(buf_span(&text));
	if (out && report_save(&summary, out, &err) < 0)
		return console_fail(&err, EXIT_INCOMPLETE);
	if (out)
		observer_notice(bench_observer(), "the plot and the grid of cases are in %s/report.html",
				out);
	return EXIT_CLEAN;
}

static int run(const struct invocation *invocation)
{
	AUTO_SETTINGS settings = {0};
	AUTO_CASES cases = {0};
	AUTO_STRVEC models = {0};
	struct request user = {.settings = &settings, .halt = invocation->halt, .observer = bench_observer()};
	struct bench_plan plan = {.user = &user, .cases = &cases, .models = &models};
	bench_report_function *render;
	size_t missing;
	bool looked;
	struct error err;

	if (read_plan(&plan, invocation, &err) < 0 || read_format(&render, invocation, &err) < 0 ||
	    bench_settings(&settings, invocation, &err) < 0 ||
	    read_models(&models, invocation, &settings, &err) < 0 ||
	    bench_cases(&cases, invocation, &err) < 0 ||
	    bench_clone(&cases, invocation, plan.dry_run, &err) < 0 || plan_run(&plan, &missing, &err) < 0)
		return console_fail(&err, err.kind == ERROR_HALTED ? EXIT_INCOMPLETE : EXIT_USAGE);
	if (plan.dry_run)
		return EXIT_CLEAN;
	int status = publish(STRINGS(plan.out), render, plan.out, &looked);

	if (status != EXIT_CLEAN)
		return status;
	if (!looked && !missing)
		console_say("no review was complete; mend the cause, and run again with --retry");
	return missing || !looked ? EXIT_INCOMPLETE : EXIT_CLEAN;
}

static int report(const struct invocation *invocation)
{
	const char *out = invocation_option(invocation, "out");
	bench_report_function *render;
	bool looked;
	struct error err;

	if (!invocation->operands.len)
		return usage_error("bench report needs the folders that `assay bench run --out` filled");
	if (out && !*out)
		return usage_error("--out needs the name of a folder");
	if (read_format(&render, invocation, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	return publish(strvec_strings(&invocation->operands), render, out, &looked);
}

const struct command bench_run_command = {
	.name = "bench run",
	.summary = "compare models by cost per confirmed bug",
	.description = "Has each model review each case, and scores it by running the case's hidden\n"
		       "checks in the sandbox. No model judges. Each result is saved as it ends, so\n"
		       "the same command goes on where it stopped. --out also gets the report, as\n"
		       "text, JSON, CSV, Markdown and report.html.\n"
		       "\n"
		       "Exits with 0 once every review is made, whatever the scores; 2 for a usage\n"
		       "error, before anything is spent; and 3 if it stopped early, a case is broken\n"
		       "or no review was complete.",
	.settings =
		ENDPOINT_SETTINGS "effort max-turns no-challenge deadline sandbox image test-timeout mount "
				  "allow-host setup-env",
	.options =
		(const struct option[]){
			{"model", "MODEL", "a model to measure; may repeat (default: the reviewer's)"},
			{"out", "DIR", "keep the results and the report here"},
			BENCH_CASE_OPTIONS,
			BENCH_CLONE_OPTION,
			{"runs", "N", "review each case this many times", "1"},
			{"jobs", "N", "make this many reviews at once", "1"},
			{"shard", "I/N", "make only the Ith of N parts", "1/1"},
			{"max-cost", "USD", "the most to spend on all that --out holds", "10"},
			{"max-review-cost", "USD", "the most to spend on one review", "1"},
			{"diff-only", NULL, "the baseline: one request, no tools and no referee"},
			{"retry", NULL, "make the incomplete reviews in --out again"},
			{"dry-run", NULL, "check the cases and show the estimate, but spend nothing"},
			BENCH_FORMAT_OPTION,
			{0},
		},
	.run = run,
};

const struct command bench_report_command = {
	.name = "bench report",
	.operands = "DIR...",
	.most_operands = SIZE_MAX,
	.summary = "merge benchmark results into one report",
	.description = "Adds up the results at or below each folder: the shards of one benchmark, or\n"
		       "runs of different models. A review counts once, however many folders hold it.\n"
		       "\n"
		       "Exits with 0, or with 2 if a folder holds no benchmark or the results cannot\n"
		       "be added up.",
	.options =
		(const struct option[]){
			{"out", "DIR", "write the report here in every format"},
			BENCH_FORMAT_OPTION,
			{0},
		},
	.run = report,
};
