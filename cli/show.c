/* cli/show.c: `assay show`. */
#include "agent/record/receipt.h"
#include "agent/review/history.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/stored.h"
#include "report/markup.h"
#include "report/report.h"
#include "report/timeline.h"
#include "report/words.h"
#include "util/text.h"

static void list_as_text(struct buf *out, const struct records *runs)
{
	size_t width = 1;

	EACH(run, runs)
		width = MIN(MAX(width, span_of(run->branch).len), 30);
	EACH(run, runs) {
		AUTO_BUF line = {0};

		buf_printf(&line, "%s  %-6s  %.10s  %-*s  ", run->id, run_kind_names[run->kind], run->head,
			   (int)width, run->branch ? run->branch : "-");
		words_outcome(&line, run);
		text_one_line(out, buf_span(&line));
		buf_putc(out, '\n');
	}
}

static void list_as_json(struct buf *out, const struct records *runs)
{
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", RECORD_FORMAT);
	cJSON *list = json_add_array(json, "runs");

	EACH(run, runs) {
		cJSON *entry = json_add_object(list, NULL);

		json_add_text(entry, "id", run->id);
		json_add_text(entry, "kind", run_kind_names[run->kind]);
		json_add_text(entry, "started", run->started);
		json_add_text(entry, "status", run->complete ? "complete" : "incomplete");
		json_add_text(entry, "branch", run->branch);
		json_add_text(entry, "base", run->base);
		json_add_text(entry, "head", run->head);
		json_add_number(entry, "confirmed",
				(double)findings_count(&run->findings, VERDICT_CONFIRMED));
		json_add_number(entry, "cost_usd", run->usage.cost);
	}
	markup_json(out, json);
}

static void list(struct buf *out, struct repo *repo, bool as_json)
{
	AUTO_HISTORY history = {0};

	history_load(&history, repo, console_observer());
	EACH(run, &history.runs)
		history_refresh(run, &history.dismissals, repo);
	if (!history.runs.len)
		console_say(NOTHING_REVIEWED);
	(as_json ? list_as_json : list_as_text)(out, &history.runs);
}

static int show(struct buf *out, const struct command_context *place, const struct invocation *invocation,
		struct error *err)
{
	const char *name = invocation_operand(invocation, 0);
	const char *receipt = invocation_option(invocation, "export");
	bool events = invocation_option(invocation, "events");
	struct style style = {.colour = console_has_colour(STDOUT_FILENO),
			      .show_dropped = place->settings.show_dropped};
	AUTO_RECORD record = {0};
	AUTO_BUF trail = {0};

	if (stored_run(&record, place->repo, name, err) < 0 ||
	    ((receipt || events) && stored_trail(&trail, &record, name, err) < 0))
		return -1;
	if (receipt) {
		if (receipt_write(receipt, &record, buf_span(&trail), err) < 0)
			return -1;
		console_say("wrote the receipt of %s to %s; `assay verify` runs its proofs in any clone",
			    record.id, receipt);
		return 0;
	}
	if (events)
		return timeline_write(out, buf_span(&trail), streq(place->settings.format, "json"), err);
	report_named(place->settings.format)(out, &record, &style);
	return 0;
}

static int run(const struct invocation *invocation)
{
	const char *name = invocation_operand(invocation, 0);
	bool listing = invocation_option(invocation, "list");
	int views = listing + !!invocation_option(invocation, "events") +
		    !!invocation_option(invocation, "export");
	bool needs_repo = !name || !stored_is_path(name);
	AUTO_COMMAND_CONTEXT place = {0};
	AUTO_BUF text = {0};
	struct error err;

	if (views > 1 || (listing && name))
		return usage_error("give only one of --list, --events and --export, and no run with --list");
	if ((repo_open(&place.repo, NULL, &err) < 0 && needs_repo) ||
	    settings_load(&place.settings, place.repo, NULL, strvec_strings(&invocation->flags), &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	if (listing)
		list(&text, place.repo, streq(place.settings.format, "json"));
	else if (show(&text, &place, invocation, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	console_write(buf_span(&text));
	return EXIT_CLEAN;
}

const struct command show_command = {
	.name = "show",
	.operands = "[RUN]",
	.most_operands = 1,
	.summary = "show the last review again, or list, trace or export runs",
	.description = "Shows a stored run: by default the last review, preferring one of this branch.\n"
		       "RUN is an id or its start, a finding's id, a run's folder or a receipt.\n"
		       "\n"
		       "Exits with 0, whatever the run found.",
	.settings = "format show-dropped",
	.options =
		(const struct option[]){
			{"list", NULL, "list the stored runs, newest first"},
			{"events", NULL, "show every request, command and verdict as a timeline"},
			{"export", "FILE", "write the whole run to FILE as a receipt (.tar.gz)"},
			{0}},
	.run = run,
};
