/* cli/doctor/command.c: `assay doctor`, which tries all that a review needs, and spends nothing. */
#include "agent/referee/readiness.h"
#include "agent/review/client.h"
#include "cli/console.h"
#include "cli/doctor/doctor.h"
#include "cli/hook/forecast.h"
#include "llm/probe.h"
#include "report/words.h"
#include "util/process.h"
#include "util/redact.h"
#include "util/text.h"

/* A suite that cannot run dies at once, so a minute shows as much as the whole of a long one would. */
#define SUITE_SECONDS 60

void doctor_report(struct doctor *doctor, enum health health, const char *name, const char *format, ...)
{
	static const char *const marks[] = {"ok  ", "note", "FAIL"}, *const colours[] = {"32", "33", "1;31"};
	AUTO_BUF detail = {0};
	AUTO_BUF redacted = {0};
	AUTO_BUF line = {0};

	BUF_ADD_FORMATTED(&detail, format);
	redact(&redacted, buf_span(&detail));
	if (console_has_colour(STDOUT_FILENO))
		buf_printf(&line, "\033[%sm%s\033[0m", colours[health], marks[health]);
	else
		buf_puts(&line, marks[health]);
	buf_printf(&line, "  %-12s", name);
	text_one_line(&line, buf_span(&redacted));
	buf_putc(&line, '\n');
	console_write(buf_span(&line));
	doctor->failures += health == ILL;
}

int doctor_ask_version(struct buf *out, const char *program, struct error *err)
{
	if (process_output(out, &(struct process){.argv = STRINGS(program, "--version")}, err) < 0)
		return -1;
	buf_set_len(out, strcspn(buf_text(out), "\n"));
	return 0;
}

static bool check_git(struct doctor *doctor)
{
	AUTO_BUF version = {0};
	struct error err;

	if (doctor_ask_version(&version, "git", &err) < 0) {
		doctor_report(doctor, ILL, "git", "%s; run `sudo apt-get install git`", err.message);
		return false;
	}
	doctor_report(doctor, WELL, "git", "%s", buf_text(&version));
	if (repo_open(&doctor->repo, NULL, &err) < 0)
		doctor_report(doctor, NOTE, "repository", "%s", err.message);
	return true;
}

static void report_key(struct doctor *doctor, const struct probe *probe)
{
	AUTO_BUF money = {0};

	if (!probe->has_key) {
		doctor_report(doctor, WELL, "key", "%s is not set, and this endpoint may need none",
			      probe->key_variable);
		return;
	}
	if (!isnan(probe->key_left))
		buf_printf(&money, "; its own limit allows $%.2f more", probe->key_left);
	if (!isnan(probe->account_left))
		buf_printf(&money, "; the account has $%.2f", probe->account_left);
	else if (money.len)
		buf_puts(&money, ", but the account's credit is unknown");
	doctor_report(doctor,
		      fmin(probe->key_left, probe->account_left) < doctor->settings.max_cost ? NOTE : WELL,
		      "key", "%s is %s%s", probe->key_variable,
		      probe->key_accepted == PROBE_YES ? "accepted" : "set", buf_text(&money));
}

static void check_model(struct doctor *doctor)
{
	const struct settings *settings = &doctor->settings;
	struct llm_options options = client_options(settings, doctor->invocation->halt);
	AUTO_PROBE probe = {0};
	struct error err;

	if (llm_probe(&probe, &options, &err) < 0) {
		doctor_report(doctor, settings->no_model ? NOTE : ILL, "model", "%s", err.message);
		return;
	}
	doctor_report(doctor, WELL, "endpoint", "%s answers (%s dialect)", probe.url, probe.dialect);
	report_key(doctor, &probe);
	if (probe.model_listed == PROBE_NO)
		doctor_report(
			doctor, NOTE, "model",
			"the server does not list %s; unless that is a deployment or an alias, run `git config assay.model NAME`",
			settings->model);
	else
		doctor_report(doctor, WELL, "model", "%s%s%s", settings->model,
			      probe.model_listed == PROBE_YES ? " is listed" : "",
			      probe.calls_tools == PROBE_YES ? ", and can call tools" : "");
	if (probe.model.priced)
		doctor_report(
			doctor, WELL, "price", "$%g in and $%g out, a million tokens; a review stops at $%g",
			probe.model.prices.usual.input, probe.model.prices.usual.output, settings->max_cost);
	else
		doctor_report(
			doctor, NOTE, "price",
			"unknown, so --max-cost is exact only if the server reports what it bills; run `git config assay.price IN,OUT`");
}

static void report_stack(struct doctor *doctor, const struct stack *stack)
{
	if (*stack->root)
		doctor_report(doctor, WELL, "project", "%s", stack->root);
	if (stack->problem)
		doctor_report(doctor, ILL, "stack", "%s. " INIT_HINT, stack->problem);
	else if (stack->name)
		doctor_report(doctor, WELL, "stack", "%s%s%s", stack->name, stack->versions ? "; " : "",
			      stack->versions ? stack->versions : "");
	EACH(unmet, &stack->unmet)
		doctor_report(doctor, NOTE, "stack", "%s", *unmet);
	if (stack->image_advice && !doctor->settings.image)
		doctor_report(doctor, NOTE, "image", "%s", stack->image_advice);
}

static void report_readiness(struct doctor *doctor, const struct stack *stack,
			     const struct readiness *readiness)
{
	enum readiness_state state = readiness->state;
	bool can_review =
		state == UNREADY_FAILURES || state == UNREADY_TOO_SLOW || state == UNREADY_NOT_A_TEST;

	if (state == UNREADY_SETUP) {
		doctor_report(doctor, ILL, "set-up", "%s", readiness->words);
		return;
	}
	if (stack->setup)
		doctor_report(doctor, WELL, "set-up", "%s", stack->setup);
	if (!stack->test)
		doctor_report(doctor, state == UNREADY_NO_SUITE ? ILL : NOTE, "test",
			      "no suite was found; run `assay init`, or `git config assay.test 'COMMAND'`");
	else if (state <= READY_NO_TESTS)
		doctor_report(doctor, WELL, "test", "%s; %s", stack->test, readiness->words);
	else
		doctor_report(
			doctor, can_review ? NOTE : ILL, "test", "%s; %s%s", stack->test, readiness->words,
			state == UNREADY_TOO_SLOW ? ", which is as long as doctor waits" : ". " INIT_HINT);
}

static void check_projects(struct doctor *doctor)
{
	struct request request = {
		.repo = doctor->repo,
		.settings = &doctor->settings,
		.halt = doctor->invocation->halt,
		.observer = doctor->invocation->observer,
		.all_projects = true,
	};
	AUTO_RECORD record = {0};
	AUTO_SESSION session = {0};
	struct error err;

	if (session_open(&session, &request, &record, &err) < 0 || session_open_lab(&session, &err) < 0) {
		doctor_report(doctor, ILL, "repository", "%s", err.message);
		return;
	}
	doctor_report(doctor, WELL, "base", "%.10s (%s)", record.base, record.base_reason);
	session.suites.options.timeout = fmin(session.suites.options.timeout, SUITE_SECONDS);
	session.suites.options.no_retry = true;
	EACH(project, lab_in_use(session.lab)) {
		const struct stack *stack = lab_stack(session.lab, *project, SIDE_HEAD);
		AUTO_READINESS readiness = {0};

		report_stack(doctor, stack);
		if (stack->problem || doctor->sandbox_fails)
			continue;
		if (readiness_try(&readiness, &session.referee, *project, false, &err) < 0) {
			doctor_report(doctor, ILL, "test", "%s", err.message);
			return;
		}
		report_readiness(doctor, stack, &readiness);
	}
	EACH(suite, &session.suites.in_use)
		doctor->suite_seconds = fmax(doctor->suite_seconds, (*suite)->sides[SIDE_HEAD].first.seconds);
}

static void check_deadline(struct doctor *doctor)
{
	AUTO_BUF words = {0};
	enum forecast forecast =
		forecast_push(&words, doctor->repo, &doctor->settings, doctor->suite_seconds);

	if (forecast != FORECAST_NONE)
		doctor_report(doctor, forecast == FORECAST_FITS ? WELL : NOTE, "deadline", "%s",
			      buf_text(&words));
}

static void check_cache(struct doctor *doctor)
{
	AUTO_FREE char *root = cache_path("%s", "");
	AUTO(cache_discard) struct cache_entry scratch = {0};
	struct error err;

	if (cache_scratch(&scratch, &err) < 0)
		doctor_report(doctor, ILL, "cache", "%s", err.message);
	else
		doctor_report(doctor, WELL, "cache", "%s in %s, of at most %s",
			      words_size(cache_size(root)).text, root, words_size(CACHE_LIMIT).text);
}

static void doctor_release(struct doctor *doctor)
{
	settings_release(&doctor->settings);
	repo_release(&doctor->repo);
}

static int run(const struct invocation *invocation)
{
	AUTO(doctor_release) struct doctor doctor = {invocation};
	struct error err;

	/* Even the settings come by way of git. */
	if (!check_git(&doctor))
		return EXIT_BLOCKED;
	if (settings_load(&doctor.settings, doctor.repo, NULL, strvec_strings(&invocation->flags), &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	doctor_check_sandboxes(&doctor);
	check_model(&doctor);
	if (doctor.repo && !doctor.image_fails) {
		check_projects(&doctor);
		check_deadline(&doctor);
	}
	check_cache(&doctor);
	return doctor.failures ? EXIT_BLOCKED : EXIT_CLEAN;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "check all that a review needs, spending nothing",
	.description = "Tries git, the sandboxes, any image, the endpoint, the key, the model and each\n"
		       "project's set-up and the first minute of its suite, and says how to mend what\n"
		       "fails. The first run fetches the guest's kernel.\n"
		       "\n"
		       "Exits with 0 if a review could run, and otherwise with 1.",
	.settings = "base model " ENDPOINT_SETTINGS
		    "max-cost no-model sandbox image setup test mount allow-host setup-env",
	.run = run,
};
