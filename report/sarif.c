/* report/sarif.c: the report in SARIF 2.1.0. */
#include "report/markup.h"
#include "report/report.h"
#include "report/words.h"
#include "util/lookup.h"

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define MESSAGE_LIMIT 8000

/* There is a rule for each verdict. */
static const char *const rules[VERDICT_COUNT] = {
	[VERDICT_UNJUDGED] = "A claim that could not be tried",
	[VERDICT_CONFIRMED] = "A bug that a test confirms",
	[VERDICT_PRE_EXISTING] = "A proven bug that the base commit has too",
	[VERDICT_DISPUTED] = "A proven difference that may be meant",
	[VERDICT_DISMISSED] = "A proven bug that the user dismissed",
	[VERDICT_DROPPED] = "A claim that no test confirmed",
};

/* Even in a plain message, brackets make a link and braces a placeholder. */
static void add_message(cJSON *parent, const char *key, const char *text)
{
	AUTO_BUF plain = {0};
	AUTO_BUF escaped = {0};

	markup_plain(&plain, span_of(text), MESSAGE_LIMIT);
	for (const char *at = buf_text(&plain); *at; at++) {
		if (strchr("[]\\", *at))
			buf_putc(&escaped, '\\');
		else if (strchr("{}", *at))
			buf_putc(&escaped, *at);
		buf_putc(&escaped, *at);
	}
	json_add_text(json_add_object(parent, key), "text", buf_text(&escaped));
}

/* A model's path may be anything; it must not become a URL of another host, or leave the repository. */
static void add_artifact(cJSON *parent, const char *path)
{
	cJSON *location = json_add_object(parent, "artifactLocation");
	AUTO_BUF uri = {0};

	for (const char *at = path; *at; at++) {
		bool separates = *at == '/' && at > path && at[-1] != '.';
		unsigned char byte = (unsigned char)*at;

		buf_printf(&uri, isalnum(byte) || strchr("-._~", byte) || separates ? "%c" : "%%%02X", byte);
	}
	json_add_text(location, "uri", buf_text(&uri));
	json_add_text(location, "uriBaseId", "%SRCROOT%");
}

static void add_replacement(cJSON *replacements, const struct replacement *replacement)
{
	cJSON *json = json_add_object(replacements, NULL), *region = json_add_object(json, "deletedRegion");
	bool ends_line = ends_with(replacement->old, "\n");

	/* Without a column, a region stops short of its last line's ending. */
	json_add_number(region, "startLine", replacement->first);
	json_add_number(region, "endLine", replacement->last + ends_line);
	if (ends_line)
		json_add_number(region, "endColumn", 1);
	json_add_text(json_add_object(json, "insertedContent"), "text", replacement->new);
}

static void add_fix(cJSON *result, const struct fix_lines *fix)
{
	cJSON *json = json_add_object(json_add_array(result, "fixes"), NULL);
	cJSON *changes = json_add_array(json, "artifactChanges"), *replacements = NULL;

	add_message(json, "description", "The fix with which the test passes.");
	EACH(replacement, &fix->replacements) {
		if (!replacements || !streq(replacement->path, replacement[-1].path)) {
			cJSON *change = json_add_object(changes, NULL);

			add_artifact(change, replacement->path);
			replacements = json_add_array(change, "replacements");
		}
		add_replacement(replacements, replacement);
	}
}

/* Bugs on identical lines of one file are numbered in the order of the report. */
struct fingerprints {
	struct strvec seen;
	struct lookup counts;
};

static void fingerprints_release(struct fingerprints *fingerprints)
{
	lookup_release(&fingerprints->counts);
	strvec_release(&fingerprints->seen);
}

/* It survives moved lines, new indentation and, if there is a fix, new words. */
static struct digest fingerprint_of(const struct finding *finding)
{
	const struct strvec *sites = &finding->fix_lines.sites;
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, span_of(finding_site_path(finding)));
	hasher_add_all(&hasher, sites->len ? strvec_strings(sites) : STRINGS(finding->title));
	return hasher_finish(&hasher);
}

static void add_fingerprints(cJSON *result, struct fingerprints *all, struct digest digest)
{
	cJSON *json = json_add_object(result, "partialFingerprints");

	strvec_push(&all->seen, digest.hex);
	size_t *count = lookup_add(&all->counts, span_of(all->seen.items[all->seen.len - 1]), 0);
	AUTO_FREE char *value = xformat("%s:%zu", digest.hex, ++*count);

	json_add_text(json, "faultyLines/v1", value);
	json_add_text(json, "primaryLocationLineHash", value); /* the only key that GitHub reads */
}

static const char *level_of(const struct record *record, const struct finding *finding)
{
	if (finding_verdict(finding) == VERDICT_CONFIRMED)
		return record_blocks_on(record, finding) ? "error" : "warning";
	return finding_verdict(finding) == VERDICT_PRE_EXISTING ||
			       finding_verdict(finding) == VERDICT_DISPUTED
		       ? "note"
		       : "none";
}

static void add_result(cJSON *result, const struct record *record, const struct finding *finding,
		       struct fingerprints *fingerprints)
{
	AUTO_BUF message = {0};
	buf_printf(&message, "%s\n\n", finding->title);
	report_describe(&message, finding);
	json_add_text(result, "ruleId", verdict_names[finding_verdict(finding)]);
	json_add_number(result, "ruleIndex", finding_verdict(finding));
	json_add_text(result, "level", level_of(record, finding));
	add_message(result, "message", buf_text(&message));
	cJSON *place = json_add_object(json_add_object(json_add_array(result, "locations"), NULL),
				       "physicalLocation");

	add_artifact(place, finding->path);
	json_add_number(json_add_object(place, "region"), "startLine", MAX(finding->line, 1));
	add_fingerprints(result, fingerprints, fingerprint_of(finding));
	if (finding_has_exact_lines(finding))
		add_fix(result, &finding->fix_lines);
	cJSON *properties = json_add_object(result, "properties");

	json_add_text(properties, "id", finding->id);
	json_add_text(properties, "severity", severity_names[finding->severity]);
	json_add_text(properties, "origin", origin_names[finding->judgement.origin]);
}

static void add_driver(cJSON *driver)
{
	json_add_text(driver, "name", "assay");
	json_add_text(driver, "version", ASSAY_VERSION);
	cJSON *list = json_add_array(driver, "rules");

	for (size_t i = 0; i < VERDICT_COUNT; i++) {
		cJSON *rule = json_add_object(list, NULL);

		json_add_text(rule, "id", verdict_names[i]);
		add_message(rule, "shortDescription", rules[i]);
		add_message(rule, "fullDescription", rules[i]);
		add_message(rule, "help", "Run `assay show` for the test, its output and the fix.");
	}
}

static void add_notification(cJSON *notifications, const char *level, const char *text)
{
	cJSON *notification = json_add_object(notifications, NULL);

	json_add_text(notification, "level", level);
	add_message(notification, "message", text);
}

static void add_invocation(cJSON *invocation, const struct record *record)
{
	cJSON *notifications = json_add_array(invocation, "toolExecutionNotifications");
	AUTO_BUF outcome = {0};

	words_verdict(&outcome, record, words_quote);
	if (record->reason)
		buf_printf(&outcome, " Why: %s", record->reason);
	json_add_bool(invocation, "executionSuccessful", record->complete);
	add_notification(notifications, record->complete ? "note" : "error", buf_text(&outcome));
	EACH(notice, &record->notices)
		add_notification(notifications, "warning", *notice);
}

void report_sarif(struct buf *out, const struct record *record, const struct style *style)
{
	AUTO(fingerprints_release) struct fingerprints fingerprints = {0};
	AUTO_JSON *log = cJSON_CreateObject();

	json_add_text(log, "$schema", SCHEMA);
	json_add_text(log, "version", "2.1.0");
	cJSON *run = json_add_object(json_add_array(log, "runs"), NULL);

	add_driver(json_add_object(json_add_object(run, "tool"), "driver"));
	add_invocation(json_add_object(json_add_array(run, "invocations"), NULL), record);
	json_add_text(run, "columnKind", "unicodeCodePoints");
	cJSON *results = json_add_array(run, "results"), *properties = json_add_object(run, "properties");

	EACH(finding, &record->findings)
		if (report_shows(finding, style->show_dropped))
			add_result(json_add_object(results, NULL), record, finding, &fingerprints);
	json_add_text(properties, "id", record->id);
	json_add_text(properties, "kind", run_kind_names[record->kind]);
	json_add_text(properties, "base", record->base);
	json_add_text(properties, "head", record->head);
	json_add_text(properties, "model", record->model);
	json_add_text(properties, "unprovenSummary", record->summary);
	json_add_bool(properties, "replayed", record->replayed);
	markup_json(out, log);
}
