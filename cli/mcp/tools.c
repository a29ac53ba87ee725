#include "cli/mcp/tools.h"

#include "agent/loop/turn.h"
#include "agent/review/check.h"
#include "agent/review/exec.h"
#include "agent/review/purpose.h"
#include "agent/review/review.h"
#include "agent/review/verify.h"
#include "cli/stored.h"
#include "prompts/prompts.h"
#include "report/report.h"
#include "util/embed.h"
#include "util/redact.h"
#include "util/text.h"

#define OUTPUT_LIMIT (32 * KIB)
#define VARIABLES_HINT                                                                                                 \
	"If a key, proxy or certificate is missing although your shell has it: an MCP client passes this server only " \
	"the variables that its entry names, as in Codex's env_vars.\n"

EMBED(tool_descriptions, "cli/mcp/tools.json")

/* All that a caller may choose. The endpoint, the spending and the sandbox stay the user's. */
static const char *const range_arguments[] = {"base", "head", "staged", "worktree"};

struct answer {
	struct buf text;
	cJSON *data;
	bool failed;
};

static void answer_with_record(struct answer *answer, const struct record *record)
{
	report_text(&answer->text, record, &(struct style){.show_dropped = true});
	if (record->patch)
		buf_printf(&answer->text, "\nThe combined fix:\n%s", record->patch);
	answer->data = record_to_json(record);
	answer->failed = !record->complete;
}

static int call_review(struct answer *answer, const struct tool_call *call, struct request *request,
		       struct error *err)
{
	struct toolbox *toolbox = call->toolbox;
	double cap = request->settings->max_cost;
	const char *context = NULL;
	AUTO_BUF purpose = {0};
	AUTO_RECORD record = {0};

	if ((json_get(call->arguments, "context") &&
	     json_need_text(&context, call->arguments, "context", err) < 0) ||
	    purpose_add(&purpose, span_of(context), "'context'", err) < 0)
		return -1;
	while (pthread_mutex_trylock(&toolbox->spending) != 0)
		if (halt_sleep(call->halt, 0.05, err) < 0)
			return -1;
	request->settings->max_cost = fmax(cap - toolbox->spent, 0);
	request->context = buf_span(&purpose);
	int status = review_run(request, &record, err);

	request->context = (struct span){0};
	if (!record.reused && !isnan(record.usage.cost))
		toolbox->spent += record.usage.cost;
	if (status == 0) {
		answer_with_record(answer, &record);
		buf_printf(&answer->text, "This server has spent $%.4f of its --max-cost of $%g.\n",
			   toolbox->spent, cap);
		if (record.model && !record.complete && !record.usage.requests)
			buf_puts(&answer->text, VARIABLES_HINT);
	}
	pthread_mutex_unlock(&toolbox->spending);
	return status;
}

static int call_check(struct answer *answer, const struct tool_call *call, struct request *request,
		      struct error *err)
{
	AUTO_RECORD record = {0};
	const char *repro;

	if (json_need_text(&repro, call->arguments, "repro", err) < 0 ||
	    check_run(request, repro, &record, err) < 0)
		return -1;
	answer_with_record(answer, &record);
	return 0;
}

static int call_verify(struct answer *answer, const struct tool_call *call, struct request *request,
		       struct error *err)
{
	const char *run = json_text(call->arguments, "run");
	AUTO_RECORD saved = {0};
	AUTO_RECORD record = {0};

	if (stored_run(&saved, request->repo, run && *run ? run : NULL, err) < 0 ||
	    verify_run(request, &saved, NULL, &record, err) < 0)
		return -1;
	answer_with_record(answer, &record);
	return 0;
}

static int call_sandbox(struct answer *answer, const struct tool_call *call, struct request *request,
			struct error *err)
{
	AUTO_SANDBOX_RESULT result = {0};
	const char *command;

	if (json_need_text(&command, call->arguments, "command", err) < 0 ||
	    exec_run(request, command, &result, err) < 0)
		return -1;
	text_clip(&answer->text, buf_span(&result.output), OUTPUT_LIMIT);
	answer->data = cJSON_CreateObject();
	json_add_number(answer->data, "exit", result.status);
	json_add_bool(answer->data, "timed_out", result.timed_out);
	json_add_span(answer->data, "output", buf_span(&answer->text));
	buf_end_line(&answer->text);
	buf_printf(&answer->text, "exit status %d%s", result.status,
		   result.timed_out ? " (out of time)" : "");
	return 0;
}

static int call_submit(struct answer *answer, const struct tool_call *call, struct request *request,
		       struct error *err)
{
	AUTO_FINDING finding = {0};
	AUTO_RECORD record = {0};
	struct findings candidates = {&finding, 1};
	struct range_request wanted = {request->settings->base, request->settings->head,
				       request->settings->staged, request->settings->worktree};
	struct range range;

	if (range_resolve(&range, request->repo, &wanted, err) < 0 ||
	    finding_from_agent(&finding, call->arguments, request->repo, &range, err) < 0)
		return -1;
	request->settings->no_model = true;
	request->candidates = &candidates;
	int status = review_run(request, &record, err);

	request->candidates = NULL;
	if (status < 0)
		return -1;
	if (record.complete && !record.files.len)
		return error_set(err, ERROR_INPUT,
				 "head does not differ from base, so there is no change to blame; "
				 "pass base, or worktree for uncommitted work");
	const struct finding *judged = findings_find(&record.findings, finding.id);

	if (judged) {
		verdict_render(&answer->text, judged);
		buf_puts(&answer->text, "\n\n");
	}
	answer_with_record(answer, &record);
	return 0;
}

static const struct tool {
	const char *name;
	int (*run)(struct answer *answer, const struct tool_call *call, struct request *request,
		   struct error *err);
} tools[] = {
	{"review", call_review},   {"check", call_check},	    {"verify", call_verify},
	{"sandbox", call_sandbox}, {"submit_finding", call_submit},
};

static const struct tool *find_tool(const char *name)
{
	for (size_t i = 0; i < COUNT(tools); i++)
		if (streq(tools[i].name, name))
			return &tools[i];
	return NULL;
}

bool toolbox_has(const char *name)
{
	return find_tool(name) != NULL;
}

/* A tool with no schema of its own takes the one that the reviewing model has. */
static cJSON *review_schema(const char *name)
{
	AUTO_JSON *all = NULL;
	const cJSON *tool;

	json_parse(&all, prompt_review().tools, &(struct error){0});
	cJSON_ArrayForEach(tool, all)
		if (streq(json_text(tool, "name"), name))
			return cJSON_Duplicate(json_get(tool, "parameters"), true);
	return NULL;
}

static void add_property(cJSON *schema, const struct option *option)
{
	cJSON *property = json_add_object(json_get(schema, "properties"), option->name);

	json_add_text(property, "type", option->value ? "string" : "boolean");
	json_add_text(property, "description", option->help);
}

cJSON *toolbox_describe(void)
{
	cJSON *all = NULL, *tool;

	json_parse(&all, tool_descriptions(), &(struct error){0});
	cJSON_ArrayForEach(tool, all) {
		const char *name = json_text(tool, "name");

		if (!json_get(tool, "inputSchema"))
			json_add(tool, "inputSchema", review_schema(name));
		for (size_t i = 0; i < COUNT(range_arguments); i++)
			if (!streq(name, "verify") || !streq(range_arguments[i], "base"))
				add_property(json_get(tool, "inputSchema"),
					     settings_option(range_arguments[i]));
	}
	return all;
}

static int gather_flags(struct strvec *flags, const struct tool_call *call, struct error *err)
{
	strvec_push_all(flags, call->toolbox->flags);
	for (size_t i = 0; i < COUNT(range_arguments); i++) {
		const struct option *option = settings_option(range_arguments[i]);
		const cJSON *value = json_get(call->arguments, option->name);

		if (!value)
			continue;
		if (option->value ? !cJSON_IsString(value) : !cJSON_IsBool(value))
			return error_set(err, ERROR_INPUT, "'%s' must be a %s", option->name,
					 option->value ? "string" : "boolean");
		if (option->value)
			strvec_pushf(flags, "%s=%s", option->name, value->valuestring);
		else
			strvec_pushf(flags, "%s=%s", option->name, cJSON_IsTrue(value) ? "true" : "false");
	}
	return 0;
}

static int run_tool(struct answer *answer, const struct tool_call *call, struct error *err)
{
	AUTO_STRVEC flags = {0};
	AUTO_REPO *repo = NULL;
	AUTO_SETTINGS settings = {0};

	if (gather_flags(&flags, call, err) < 0 || repo_open(&repo, NULL, err) < 0 ||
	    settings_load(&settings, repo, NULL, strvec_strings(&flags), err) < 0)
		return -1;
	replace(&settings.out, NULL); /* git config might point it into the work tree */
	struct request request = {
		.repo = repo, .settings = &settings, .halt = call->halt, .observer = call->observer};

	return find_tool(call->name)->run(answer, call, &request, err);
}

cJSON *toolbox_call(const struct tool_call *call)
{
	cJSON *result = cJSON_CreateObject();
	cJSON *content = json_add_object(json_add_array(result, "content"), NULL);
	struct answer answer = {0};
	struct error err;

	if (run_tool(&answer, call, &err) < 0) {
		redact(&answer.text, span_of(err.message));
		answer.failed = true;
	}
	json_add_text(content, "type", "text");
	json_add_span(content, "text", buf_span(&answer.text));
	if (answer.data)
		json_add(result, "structuredContent", answer.data);
	json_add_bool(result, "isError", answer.failed);
	buf_release(&answer.text);
	return result;
}
