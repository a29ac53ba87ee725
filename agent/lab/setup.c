#include "agent/lab/setup.h"

#include "sandbox/layer.h"
#include "util/redact.h"
#include "util/regex.h"
#include "util/text.h"

#define SETUP_SECONDS 1800
#define QUOTED_LINES 12

/* The proxy sees only whether a host answered. What went wrong inside TLS shows in the clients' words. */
static const char network_trouble[] =
	"(?i)ECONNRE(?:SET|FUSED)|ETIMEDOUT|EAI_AGAIN|timed? ?out|connection (?:reset|refused|closed|aborted)|"
	"ProxyError|certificate|could not resolve host|name resolution|network (?:error|is unreachable)|"
	"too many requests|bad gateway|service unavailable|internal server error|unauthorized|\\bE(?:40[13]|429|5\\d\\d)\\b";

void setup_failure_release(struct setup_failure *failure)
{
	evidence_release(&failure->runs);
}

int setup_detect(struct stack *out, const struct lab_options *lab, const struct oid *tree, struct error *err)
{
	AUTO_FILESET files = {0};
	AUTO_PROJECT project = {0};

	if (fileset_open(&files, lab->repo, tree, err) < 0)
		return -1;
	project_find_main(&project, &files);
	return stack_detect(out, &files, &project, &lab->overrides,
			    &(struct stack_places){SANDBOX_HOME, SANDBOX_REPO, SANDBOX_PROXY}, err);
}

struct sandbox_options setup_sandbox(const struct lab_options *lab, const char *store,
				     const struct strvec *mounts, const char *const *layers)
{
	return (struct sandbox_options){
		.kind = lab->sandbox,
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

static void add_run(struct evidence *runs, const struct setup *setup, const struct sandbox_result *result)
{
	AUTO_BUF plain = {0};
	AUTO_BUF clean = {0};

	text_strip_escapes(&plain, buf_span(&result->output));
	redact(&clean, buf_span(&plain));
	evidence_add(runs, "set-up", setup->tree, result->status, buf_span(&clean), NULL);
}

static int explain(struct setup_failure *failure, const struct layer_report *report, struct error *err)
{
	const struct command_run *run = &failure->runs.items[failure->runs.len - 1];
	AUTO_REGEX *trouble = regex_of(network_trouble);
	AUTO_BUF remedy = {0};
	AUTO_BUF quote = {0};
	bool network = report->refused.len || report->network_failed || report->result.timed_out ||
		       regex_matches(trouble, span_of(run->output));

	failure->excused |= network || report->result.denials || status_is_unrunnable(run->status);
	if (report->result.denials & DENIED_NETWORK)
		buf_puts(&remedy, "it reaches the network only through the proxy in $https_proxy; ");
	else if (report->result.denials)
		buf_printf(&remedy, "the sandbox %s; ", sandbox_denial_words(report->result.denials));
	if (status_is_unrunnable(run->status))
		buf_puts(&remedy, "if it needs a program outside /usr, pass --mount (assay.mount); ");
	for (size_t i = 0; i < MIN(report->refused.len, 3); i++)
		buf_printf(&remedy,
			   "the proxy refused %s: if you trust it, pass --allow-host %s (assay.allowHost); ",
			   report->refused.items[i], report->refused.items[i]);
	buf_puts(&remedy, network ? "check the network, or choose the command with --setup"
				  : "mend it, or choose the command with --setup (assay.setup)");
	text_clip(&quote, command_run_excerpt(run, NULL, QUOTED_LINES), KIB);
	return error_set(err, ERROR_FATAL, "set-up %s on %s; %s. It ended:\n%s",
			 report->result.timed_out ? "ran out of time" : "failed", run->tree,
			 buf_text(&remedy), buf_text(&quote));
}

int setup_obtain(struct cache_entry *layer, const struct setup *setup, struct setup_failure *failure,
		 struct error *err)
{
	const struct stack *stack = setup->stack;
	AUTO_FREE char *path = layer_path(setup);
	AUTO_STRVEC env = {0};
	AUTO_STRVEC mounts = {0};
	AUTO_STRVEC secrets = {0};
	AUTO_LAYER_REPORT report = {0};
	AUTO_EVIDENCE ran = {0};

	strvec_push_all(&env, strvec_strings(&stack->env));
	strvec_push_all(&env, strvec_strings(&stack->setup_env));
	strvec_push_all(&mounts, strvec_strings(&stack->mounts));
	strvec_push_all(&mounts, strvec_strings(&stack->setup_mounts));
	strvec_push_all(&secrets, strvec_strings(&stack->setup_secrets));
	for (const char *const *name = setup->lab->setup_variables; name && *name; name++)
		strvec_pushf(&secrets, "%s=%s", *name, getenv(*name));
	struct sandbox_options options = setup_sandbox(setup->lab, setup->store, &mounts, NULL);
	struct layer_recipe recipe = {
		.job = {.command = stack->setup ? stack->setup : "true",
			.prelude = stack->preparation,
			.env = strvec_strings(&env),
			.folders = strvec_strings(&setup->snapshot->folders),
			.placeholders = strvec_strings(&setup->snapshot->placeholders),
			.edits = setup->edits,
			.timeout = SETUP_SECONDS},
		.secrets = strvec_strings(&secrets),
		.hosts = strvec_strings(&stack->hosts),
		.keep = strvec_strings(&stack->keep),
		.discard = strvec_strings(&stack->discard),
	};

	observer_progress(setup->lab->observer, "setting up: %s",
			  stack->setup ? stack->setup : "tools and services");
	int obtained = layer_obtain(layer, path, &options, &recipe, &report, err);

	if (!report.ran || (obtained < 0 && err->kind != ERROR_COMMAND))
		return obtained;
	add_run(&ran, setup, &report.result);
	log_setup(setup, ran.items, report.result.seconds);
	if (obtained == 0)
		return 0;
	evidence_add_all(&failure->runs, &ran);
	return explain(failure, &report, err);
}
