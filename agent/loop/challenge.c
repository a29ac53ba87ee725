#include "agent/loop/challenge.h"

#include "agent/brief/context.h"
#include "agent/loop/turn.h"
#include "prompts/prompts.h"
#include "util/redact.h"
#include "util/text.h"

#define DIFF_LIMIT (48 * KIB)
#define QUOTE_LIMIT (4 * KIB)
#define OUTPUT_LINES 8
#define REASON_LIMIT KIB
#define EXPECTED_OUTPUT_TOKENS 2500

struct finding_list {
	struct finding **items;
	size_t len;
};

double challenge_reserve(struct llm *llm, const struct change *change, double max_cost)
{
	size_t bytes = 0;

	EACH(file, &change->files)
		bytes += file->text.len;
	double cost = llm_estimate(llm, MIN(bytes, DIFF_LIMIT) + 8 * KIB, EXPECTED_OUTPUT_TOKENS);

	return isnan(cost) ? max_cost / 10 : fmin(cost, max_cost / 4);
}

static void quote(struct buf *out, const char *label, struct span text)
{
	buf_printf(out, "%s:\n", label);
	text_clip(out, span_trim_end(text), QUOTE_LIMIT);
	buf_end_line(out);
}

static void render_finding(struct buf *out, const struct finding *finding, size_t number)
{
	const struct command_run *on_head = evidence_find(&finding->judgement.runs, "fails", NULL);
	const struct command_run *on_base = evidence_find(&finding->judgement.runs, "origin", NULL);

	buf_printf(out, "\n# Finding %zu: %s (%s:%d)\n%s\nExpected because: %s\n", number, finding->title,
		   finding->path, finding->line, finding->explanation, finding->expected_because);
	EACH(file, &finding->proof)
		quote(out, file->path, buf_span(&file->after.bytes));
	quote(out, "Command", span_of(finding->test_command));
	if (on_head)
		quote(out, "On head", command_run_excerpt(on_head, finding->failure_text, OUTPUT_LINES));
	if (on_base && on_base->status)
		quote(out, "On base it fails otherwise, so the code is called new",
		      command_run_excerpt(on_base, strstr(on_base->output, "Error") ? "Error" : NULL, 4));
	else
		buf_puts(out, "On base it passes.\n");
	if (finding->diff)
		quote(out, "Fix", span_of(finding->diff));
}

static bool is_concerned(const struct finding_list *challenged, const char *path)
{
	EACH(finding, challenged)
		if (streq((*finding)->path, path) || edits_find(&(*finding)->fix, path))
			return true;
	return false;
}

/* The files that the findings are about come first, so that the limit falls on the others.  */
static void render_diff(struct buf *out, const struct change *change, const struct finding_list *challenged)
{
	size_t left_out = 0;

	for (int concerned = 1; concerned >= 0; concerned--) {
		EACH(file, &change->files) {
			if (is_concerned(challenged, file->path) != concerned)
				continue;
			if (out->len + file->text.len <= DIFF_LIMIT || (concerned && out->len < DIFF_LIMIT))
				buf_add(out, buf_span(&file->text));
			else
				left_out++;
		}
	}
	if (left_out)
		buf_printf(out, "[%zu more changed file%s not shown]\n", left_out, plural(left_out));
}

static int render_question(struct buf *out, const struct referee *referee, const struct change *change,
			   const struct finding_list *challenged, struct error *err)
{

	AUTO_BUF contract = {0};
	AUTO_BUF diff = {0};

	for (size_t part = 0; part < change->parts; part++) {
		bool concerned = change->parts == 1;

		EACH(file, &change->files)
			concerned |= change_part_has(file, part) && is_concerned(challenged, file->path);
		if (concerned &&
		    contract_render(&contract, referee->repo, referee->range, change, part, NULL, err) < 0)
			return -1;
	}
	render_diff(&diff, change, challenged);
	brief_section(out, "The contract", buf_span(&contract));
	brief_section(out, "Commit messages", buf_span(&change->messages));
	brief_section(out, "The change", buf_span(&diff));
	for (size_t i = 0; i < challenged->len; i++)
		render_finding(out, challenged->items[i], i + 1);
	return 0;
}

static void apply_ruling(const struct finding_list *challenged, const cJSON *ruling)
{
	int number = json_int(ruling, "finding", 0);

	if (number < 1 || (size_t)number > challenged->len || !cJSON_IsBool(json_get(ruling, "stands")))
		return;
	struct finding *finding = challenged->items[number - 1];
	AUTO_FREE char *reason = redact_dup(json_text(ruling, "reason"));

	referee_take_ruling(finding, json_is_true(ruling, "stands"),
			    text_head(span_of(reason), REASON_LIMIT));
}

/* Returns whether the reply ruled at all. */
static bool apply_reply(const struct finding_list *challenged, const struct reply *reply,
			struct conversation *conversation)
{
	bool ruled = false;

	EACH(call, &reply->calls) {
		AUTO_JSON *arguments = NULL;
		const cJSON *rulings = NULL, *ruling;

		if (streq(call->name, "rule") && call_arguments(&arguments, call, &(struct error){0}) == 0)
			rulings = json_get(arguments, "rulings");
		ruled |= cJSON_IsArray(rulings);
		cJSON_ArrayForEach(ruling, rulings)
			apply_ruling(challenged, ruling);
		conversation_answer(conversation, call->id,
				    span_of("error: call `rule` with a list of rulings"));
	}
	return ruled;
}

static int ask_for_rulings(const struct loop *loop, const struct finding_list *challenged, struct span text,
			   struct error *err)
{
	struct prompt prompt = prompt_challenge();
	AUTO_CONVERSATION *conversation = conversation_start("challenge", prompt.instructions, prompt.tools);

	/* Some models refuse tool_choice, so the call can only be asked for: once more, if need be. */
	for (int attempt = 0; attempt < 2; attempt++) {
		AUTO_REPLY reply = {0};

		conversation_say(conversation, attempt ? span_of("Call `rule` now.") : text);
		if (loop_ask(loop, conversation, &reply, err) < 0)
			return -1;
		if (apply_reply(challenged, &reply, conversation))
			return 0;
	}
	return error_set(err, ERROR_FATAL, "the model gave no ruling");
}

static void log_challenge(struct trail *trail, const struct finding_list *challenged)
{
	cJSON *event = cJSON_CreateObject();
	AUTO_BUF ids = {0};

	EACH(finding, challenged)
		buf_printf(&ids, "%s%s", ids.len ? ", " : "put to the challenge: ", (*finding)->id);
	json_add_text(event, "message", buf_text(&ids));
	trail_log(trail, "claims", event);
}

bool challenge_awaits(const struct finding *finding)
{
	return finding_verdict(finding) == VERDICT_CONFIRMED && finding->source == SOURCE_MODEL &&
	       !finding->judgement.challenged;
}

int challenge_run(const struct loop *loop, struct findings *findings, struct error *err)
{
	const struct observer *observer = loop->referee->observer;
	struct loop unreserved = {.llm = loop->llm, .referee = loop->referee};
	AUTO(array_release) struct finding_list challenged = {0};
	AUTO_BUF text = {0};

	EACH(finding, findings)
		if (challenge_awaits(finding))
			*PUSH(&challenged) = finding;
	if (!challenged.len)
		return 0;
	observer_progress(observer, "challenging %zu finding%s", challenged.len, plural(challenged.len));
	log_challenge(loop->referee->trail, &challenged);
	if (render_question(&text, loop->referee, loop->referee->change, &challenged, err) < 0 ||
	    ask_for_rulings(&unreserved, &challenged, buf_span(&text), err) < 0)
		return -1;
	EACH(finding, &challenged)
		if (challenge_awaits(*finding))
			observer_notice(observer, "the challenge did not rule on %s, so its verdict stands",
					(*finding)->id);
	return 0;
}

void challenge_early(const struct loop *loop)
{
	struct record *record = loop->referee->record;
	AUTO_FINDINGS all = {0};
	AUTO_FINDINGS waiting = {0};

	if (!loop->challenges || !isfinite(halt_seconds_left(loop->halt)))
		return;
	record_copy_findings(record, SOURCE_MODEL, &all);
	EACH(finding, &all)
		if (finding_is_provisional(finding) && !finding->carried_from && !finding->challenged_early)
			*PUSH(&waiting) = TAKE(*finding);
	challenge_run(loop, &waiting, &(struct error){0});
	EACH(finding, &waiting) {
		finding->challenged_early = true;
		record_revise(record, finding);
	}
}

void challenge_early_until(const struct loop *loop, struct task *task)
{
	while (!task_wait_for(task, fmax(halt_seconds_left(loop->halt) / 3, 1))) {
		referee_await_tests(loop->referee, 0, NULL, &(struct error){0});
		challenge_early(loop);
	}
}
