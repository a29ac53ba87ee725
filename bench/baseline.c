#include "bench/baseline.h"

#include "agent/brief/brief.h"
#include "agent/loop/turn.h"
#include "agent/referee/combine.h"
#include "agent/referee/referee.h"

#include "agent/review/client.h"
#include "util/embed.h"
#include "util/redact.h"

EMBED(diff_only_instructions, "prompts/diff-only.md")
EMBED(diff_only_tools, "prompts/diff-only.json")

struct prompt baseline_prompt(void)
{
	return (struct prompt){diff_only_instructions(), diff_only_tools()};
}

/* Lenient, since there is no second turn in which to mend a finding. */
static void take_finding(struct session *session, const cJSON *json)
{
	int severity = name_index(severity_names, SEVERITY_COUNT, json_text(json, "severity"));
	struct finding *finding = PUSH(&session->record->findings);

	*finding = (struct finding){

		.severity = severity < 0 ? SEVERITY_MEDIUM : (enum severity)severity,
		.title = json_copy_text(json, "title"),
		.path = json_copy_text(json, "path"),
		.line = MAX(json_int(json, "line", 1), 1),
		.explanation = json_copy_text(json, "explanation"),
		.test_command = xstrdup(""),
		.patch = json_copy_text(json, "fix"),
	};
	finding_name(finding, STRINGS(finding->path, finding->title, finding->patch));
	referee_accept_unproven(finding, session->request->repo, &session->range.tree[SIDE_HEAD]);
}

static int take_reply(struct session *session, const struct reply *reply, struct error *err)
{
	bool reported = false;

	EACH(call, &reply->calls) {
		AUTO_JSON *arguments = NULL;

		if (!streq(call->name, "report") || call_arguments(&arguments, call, err) < 0)
			continue;
		const cJSON *findings = json_get(arguments, "findings"), *finding;

		if (!cJSON_IsArray(findings))
			continue;
		reported = true;
		redact_json(arguments);
		cJSON_ArrayForEach(finding, findings)
			take_finding(session, finding);
	}
	combine_unverified(session->record);
	if (!reported)
		return error_set(err, ERROR_FATAL, "the model did not call `report` with a list of findings");
	return 0;
}

static int render_question(struct buf *out, struct session *session, struct error *err)
{
	const struct request *request = session->request;
	AUTO_CHANGE change = {0};
	AUTO_BUF diff = {0};

	if (change_load(&change, request->repo, &session->range, strvec_strings(&request->settings->skip),
			err) < 0)
		return -1;
	for (size_t part = 0; part < MAX(change.parts, 1); part++)
		change_render(&diff, &change, part);
	brief_section(out, "Commit messages", buf_span(&change.messages));
	brief_section(out, "The change", buf_span(&diff));
	return 0;
}

static int ask(struct session *session, struct error *err)
{
	struct prompt prompt = baseline_prompt();
	struct llm_options options = client_options_in(session, &session->halt);
	AUTO_CONVERSATION *conversation = conversation_start("diff-only", prompt.instructions, prompt.tools);
	AUTO_LLM *llm = NULL;
	AUTO_BUF question = {0};
	AUTO_REPLY reply = {0};

	if (render_question(&question, session, err) < 0 || llm_open(&llm, &options, err) < 0)
		return -1;
	conversation_say(conversation, buf_span(&question));
	int status = llm_ask(llm, conversation, 0, &reply, err);

	session->record->usage = llm_usage(llm);
	return status < 0 ? -1 : take_reply(session, &reply, err);
}

int baseline_run(const struct request *request, struct record *out, struct error *err)
{
	AUTO_SESSION session = {0};

	if (session_open(&session, request, out, err) < 0 || session_begin(&session, RUN_DIFF_ONLY, err) < 0)
		return -1;
	out->model = xstrdup(request->settings->model);
	out->block_at = SEVERITY_LOW;
	if (ask(&session, err) < 0)
		record_fail(out, "%s", err->message);
	session_finish(&session);
	return 0;
}
