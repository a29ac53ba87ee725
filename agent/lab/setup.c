#include "agent/lab/setup.h"

#include "agent/lab/setup_cause.h"
#include "sandbox/layer.h"
#include "util/redact.h"
#include "util/text.h"

#define SETUP_SECONDS 1800
#define HOSTS_NAMED 3
#define FOCUS_BYTES 80 /* of the decisive line, by which the stored output is clipped */

/* An error's message is short, and the next step at its end must not be what is lost. */
#define QUOTE_BYTES 900
#define ADVICE_BYTES 800

void setup_failure_release(struct setup_failure *failure)
{
	evidence_release(&failure->runs);
}

struct sandbox_options setup_sandbox(const struct lab_options *lab, const char *store,
				     const struct strvec *mounts, const char *const *layers)
{
	return (struct sandbox_options){
		.kind = lab->sandbox,
		.image = lab->image,
		.store = store,
		.mounts = strvec_strings(mounts),
		.layers = layers,
		.halt = lab->halt,
		.observer = lab->observer,
	};
}

static char *layer_path(const struct setup *setup)
{
	return cache_path("layers/%s/%s-%s", repo_key(setup->lab->repo),
			  sandbox_kind_name(setup->lab->sandbox), setup->key.hex);
}

static void log_setup(const struct setup *setup, const struct command_run *run, double seconds)
{
	cJSON *event = cJSON_CreateObject();

	json_add_text(event, "purpose", run->gate);
	json_add_text(event, "tree", run->tree);
	json_add_text(event, "command", setup->stack->setup);
	json_add_number(event, "exit", run->status);
	json_add_number(event, "duration", seconds);
	json_add_text(event, "output", run->output);
	trail_log(setup->lab->trail, "command", event);
}

static void clean_output(struct buf *out, const struct sandbox_result *result)
{
	AUTO_BUF plain = {0};

	text_strip_escapes(&plain, buf_span(&result->output));
	redact(out, buf_span(&plain));
}

/* Any doubt excuses the change, whatever seems to be the cause: a good push must never be blocked. */
static bool is_excused(const struct stack *stack, const struct layer_report *report,
		       const struct setup_cause *cause, struct span output)
{
	const struct sandbox_result *result = &report->result;
	AUTO_BUF ends = {0};

	text_clip(&ends, output, EVIDENCE_LIMIT);
	return report->proxy.refused.len || report->proxy.network_failed || result->timed_out ||
	       result->denials || status_is_unrunnable(result->status) || stack->unmet.len ||
	       cause->kind == CAUSE_VERSION || cause->kind == CAUSE_MISSING ||
	       speaks_of_network_trouble(buf_span(&ends)) || speaks_of_network_trouble(cause->network_clues);
}

static void advise_on_hosts(struct buf *out, const struct strvec *refused, bool is_cause)
{
	for (size_t i = 0; i < MIN(refused->len, HOSTS_NAMED); i++) {
		const char *host = refused->items[i];

		if (is_cause)
			buf_printf(
				out,
				"The proxy refused %s: if you trust it, pass --allow-host %s (assay.allowHost).\n",
				host, host);
		else
			buf_printf(
				out,
				"It also asked for %s, which does not seem to be the cause; --allow-host %s would allow it.\n",
				host, host);
	}
}

static void advise(struct buf *out, const struct setup *setup, const struct layer_report *report,
		   const struct setup_cause *cause)
{
	const struct sandbox_result *result = &report->result;
	bool was_refused = setup_cause_is_refusal(cause, &report->proxy.refused);
	bool may_be_network = cause->network_clues.len || !cause->lines.len;

	if (was_refused)
		advise_on_hosts(out, &report->proxy.refused, true);
	else if (may_be_network &&
		 (report->proxy.network_failed || speaks_of_network_trouble(cause->network_clues)))
		buf_puts(out, "A download seems to have failed: check the network and your mirror.\n");
	EACH(unmet, &setup->stack->unmet)
		buf_printf(out, "%s.\n", *unmet);
	if (status_is_unrunnable(result->status) && cause->kind != CAUSE_TOOL)
		buf_puts(out, setup->lab->image
				      ? "If it needs a program, add that to the image.\n"
				      : "If it needs a program outside /usr, pass --mount (assay.mount).\n");
	if (result->denials & ~(unsigned)DENIED_NETWORK)
		buf_printf(out, "The sandbox %s.\n",
			   sandbox_denial_words(result->denials & ~(unsigned)DENIED_NETWORK));
	if (result->denials & DENIED_NETWORK && may_be_network)
		buf_puts(out, "Set-up reaches the network only through the proxy in $https_proxy.\n");
	if (!was_refused)
		advise_on_hosts(out, &report->proxy.refused, false);
}

static void quote(struct buf *out, const struct setup_cause *cause, int status)
{
	if (!cause->lines.len) {
		buf_printf(out, "it printed nothing, and exited with status %d\n", status);
		return;
	}
	buf_printf(out, "%s\n", cause->lines.items[cause->decisive]);
	if (cause->decisive)
		buf_puts(out, "Before that it printed:\n");
	for (size_t i = 0; i < cause->lines.len; i++)
		if (i != cause->decisive)
			buf_printf(out, "  %s\n", cause->lines.items[i]);
}

static int explain(const struct setup *setup, const struct layer_report *report,
		   const struct setup_cause *cause, struct error *err)
{
	const char *root = setup->stack->root;
	const char *remedy =
		cause->kind != CAUSE_TOOL ? "Mend it, or choose the command with --setup (assay.setup)"
		: setup->lab->image	  ? "Add it to the image, or choose a version with `tools` in .assay"
					  : "Install it yourself, or choose a version with `tools` in .assay";
	AUTO_BUF lines = {0};
	AUTO_BUF advice = {0};

	quote(&lines, cause, report->result.status);
	advise(&advice, setup, report, cause);
	return error_set(
		err, ERROR_FATAL,
		"set-up %s on %s%s%.120s: %.*s\n%.*s%s"
		"%s%s",
		report->result.timed_out ? "ran out of time" : "failed", setup->tree, *root ? " in " : "",
		root, SPAN_ARGS(span_trim_end(text_head(buf_span(&lines), QUOTE_BYTES))),
		SPAN_ARGS(span_trim_end(text_head(buf_span(&advice), ADVICE_BYTES))), advice.len ? "\n" : "",
		remedy,
		setup->lab->for_init ? "" : "; to have a set-up worked out for you, run `assay init`");
}

/* Logs a set-up command that ran, and explains it if it failed. */
static int conclude(const struct setup *setup, const struct layer_report *report,
		    struct setup_failure *failure, struct error *err)
{
	const struct sandbox_result *result = &report->result;
	bool failed = result->status || result->timed_out;
	AUTO_BUF output = {0};
	AUTO_EVIDENCE ran = {0};

	clean_output(&output, result);
	AUTO_SETUP_CAUSE cause = setup_cause_find(failed ? buf_span(&output) : span_of(""));
	AUTO_FREE char *focus =
		cause.lines.len ? span_dup(text_head(span_of(cause.lines.items[cause.decisive]), FOCUS_BYTES))
				: NULL;

	evidence_add(&ran, "set-up", setup->tree, result->status, buf_span(&output), focus);
	log_setup(setup, ran.items, result->seconds);
	if (!failed)
		return 0;
	evidence_add_all(&failure->runs, &ran);
	failure->excused |= is_excused(setup->stack, report, &cause, buf_span(&output));
	return explain(setup, report, &cause, err);
}

/* The finishing lines run only after a success. Neither their output nor their status counts. */
static void write_scripts(struct buf *prelude, struct buf *command, const struct stack *stack)
{
	buf_puts(command, stack->setup ? stack->setup : "true");
	if (stack->finishing) {
		buf_printf(prelude,
			   "assay_finish() { (exit $?) || return; (\n%s) >/dev/null 2>&1 || true; }\n",
			   stack->finishing);
		buf_puts(command, "\n\nassay_finish");
	}
	if (stack->preparation)
		buf_puts(prelude, stack->preparation);
}

int setup_obtain(struct cache_entry *layer, const struct setup *setup, struct setup_failure *failure,
		 struct error *err)
{
	const struct stack *stack = setup->stack;
	AUTO_FREE char *path = layer_path(setup);
	AUTO_STRVEC env = {0};
	AUTO_STRVEC mounts = {0};
	AUTO_STRVEC secrets = {0};
	AUTO_BUF prelude = {0};
	AUTO_BUF command = {0};
	AUTO_LAYER_REPORT report = {0};
	AUTO_FREE char *title = xformat("set-up%s%s", *stack->root ? " in " : "", stack->root);

	strvec_push_all(&env, strvec_strings(&stack->env));
	strvec_push_all(&env, strvec_strings(&stack->setup_env));
	strvec_push_all(&mounts, strvec_strings(&stack->mounts));
	strvec_push_all(&mounts, strvec_strings(&stack->setup_mounts));
	strvec_push_all(&secrets, strvec_strings(&stack->setup_secrets));
	for (const char *const *name = setup->lab->setup_variables; name && *name; name++)
		strvec_pushf(&secrets, "%s=%s", *name, getenv(*name));
	write_scripts(&prelude, &command, stack);
	struct sandbox_options options = setup_sandbox(setup->lab, setup->store, &mounts, NULL);
	struct layer_recipe recipe = {
		.title = title,
		.job = {.command = buf_text(&command),
			.prelude = prelude.data,
			.env = strvec_strings(&env),
			.folders = strvec_strings(&setup->snapshot->folders),
			.placeholders = strvec_strings(&setup->snapshot->placeholders),
			.edits = setup->edits,
			.timeout = SETUP_SECONDS},
		.secrets = strvec_strings(&secrets),
		.hosts = strvec_strings(&stack->hosts),
		.keep = strvec_strings(&stack->keep),
		.discard = strvec_strings(&stack->discard),
		.has_started = setup->lab->sandbox_works,
	};

	observer_progress(setup->lab->observer, "setting up: %s",
			  stack->setup	       ? stack->setup
			  : stack->preparation ? "tools and services"
					       : "compiled code");
	int obtained = layer_obtain(layer, path, &options, &recipe, &report, err);

	/* Runs can do without a layer that would only have made them faster. */
	if (obtained < 0 && err->kind != ERROR_HALTED && !stack_installs(stack))
		return 0;
	if (!report.ran || (obtained < 0 && err->kind != ERROR_COMMAND))
		return obtained;
	return conclude(setup, &report, failure, err);
}
