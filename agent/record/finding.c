#include "agent/record/finding.h"

#include "agent/record/fields.h"
#include "agent/record/upgrade.h"
#include "util/hash.h"
#include "util/path.h"

const char *const verdict_names[] = {"unjudged", "confirmed", "pre-existing",
				     "disputed", "dismissed", "dropped"};
const char *const gate_names[] = {NULL, "shape", "fails", "fixed", "origin", "suite", "challenge"};
const char *const origin_names[] = {NULL, "regression", "new-code"};
const char *const severity_names[] = {"low", "medium", "high"};
static const char *const source_names[SOURCE_COUNT] = {"model", "suite", "set-up", "check"};

#define FILES_LIMIT 50

static const struct text_field texts[] = {

	{"title", offsetof(struct finding, title)},
	{"path", offsetof(struct finding, path)},
	{"explanation", offsetof(struct finding, explanation)},
	{"expected_because", offsetof(struct finding, expected_because)},
	{"test_command", offsetof(struct finding, test_command)},
	{"failure_text", offsetof(struct finding, failure_text)},
	{"diff", offsetof(struct finding, diff)},
	{"carried_from", offsetof(struct finding, carried_from)},
	{"dismissed_as", offsetof(struct finding, dismissal.id)},
	{0},
};

void finding_release(struct finding *finding)
{
	finding_reopen(finding);
	fields_release(finding, texts);
	free(finding->patch);
	edits_release(&finding->proof);
	*finding = (struct finding){0};
}

struct finding finding_copy(const struct finding *finding)
{
	struct finding copy = *finding;

	fields_duplicate(&copy, texts);
	copy.patch = xstrdup(finding->patch);
	copy.fix_lines = fix_lines_copy(&finding->fix_lines);
	copy.judgement.reason = xstrdup(finding->judgement.reason);
	copy.dismissal.reason = xstrdup(finding->dismissal.reason);
	copy.proof = copy.fix = (struct edits){0};
	copy.judgement.runs = (struct evidence){0};
	edits_add_all(&copy.proof, &finding->proof);
	edits_add_all(&copy.fix, &finding->fix);
	evidence_add_all(&copy.judgement.runs, &finding->judgement.runs);
	return copy;
}

void finding_name(struct finding *finding, const char *const *facts)
{
	struct hasher hasher = hasher_start();

	hasher_add_all(&hasher, facts);
	EACH(file, &finding->proof)
		hasher_add_all(&hasher, STRINGS(file->path, buf_text(&file->after.bytes)));
	memcpy(finding->id, hasher_finish(&hasher).hex, FINDING_ID_LENGTH);
}

void finding_reopen(struct finding *finding)
{
	free(finding->judgement.reason);
	evidence_release(&finding->judgement.runs);
	finding->judgement = (struct judgement){.challenged = finding->judgement.challenged,
						.in_suite = finding->judgement.in_suite};
	finding->separate = false;
	finding_dismiss(finding, NULL);
	replace(&finding->diff, NULL);
	fix_lines_release(&finding->fix_lines);
	edits_release(&finding->fix);
}

enum verdict finding_verdict(const struct finding *finding)
{
	return finding->dismissal.id ? VERDICT_DISMISSED : finding->judgement.verdict;
}

const char *finding_reason(const struct finding *finding)
{
	return finding->dismissal.id ? finding->dismissal.reason : finding->judgement.reason;
}

bool finding_is_proven(const struct finding *finding)
{
	return finding->judgement.verdict != VERDICT_DROPPED &&
	       finding->judgement.verdict != VERDICT_UNJUDGED;
}

bool finding_awaits_tests(const struct finding *finding)
{
	return finding->judgement.verdict == VERDICT_CONFIRMED &&
	       finding->judgement.testing == FIX_BEING_TESTED;
}

bool finding_is_provisional(const struct finding *finding)
{
	return finding_awaits_tests(finding) && !finding->judgement.challenged && !finding->is_open;
}

bool finding_is_unreadable(const struct finding *finding)
{
	return finding->judgement.verdict == VERDICT_UNJUDGED && finding->judgement.gate == GATE_SHAPE;
}

void finding_dismiss(struct finding *finding, const struct dismissal *dismissal)
{
	replace(&finding->dismissal.id, dismissal ? xstrdup(dismissal->id) : NULL);
	replace(&finding->dismissal.reason, dismissal ? xstrdup(dismissal->reason) : NULL);
}

const char *finding_patch(const struct finding *finding)
{
	bool offered = finding_verdict(finding) == VERDICT_CONFIRMED ||
		       finding_verdict(finding) == VERDICT_PRE_EXISTING;

	return offered && finding->diff ? finding->patch : NULL;
}

bool finding_has_exact_lines(const struct finding *finding)
{
	return finding_patch(finding) && finding->fix_lines.replacements.len && !finding->fix_lines.partial;
}

const char *finding_site_path(const struct finding *finding)
{
	return finding->fix_lines.path ? finding->fix_lines.path : finding->path;
}

/*
 * Stored lines are used only with the diff that they were made with, so a suggestion never differs from it.
 */
static struct digest digest_of_diff(const cJSON *finding)
{
	return digest_of(span_of(json_text(finding, "diff")));
}

void finding_to_json(cJSON *json, const struct finding *finding)
{
	/* This is what a run that is killed leaves behind. */
	bool is_unjudged = finding_is_provisional(finding) && !finding->dismissal.id;

	json_add_text(json, "id", finding->id);
	json_add_text(json, "verdict",
		      verdict_names[is_unjudged ? VERDICT_UNJUDGED : finding_verdict(finding)]);
	json_add_text(json, "gate", gate_names[is_unjudged ? GATE_SUITE : finding->judgement.gate]);
	json_add_text(json, "origin", origin_names[finding->judgement.origin]);
	json_add_text(json, "severity", severity_names[finding->severity]);
	json_add_text(json, "source", source_names[finding->source]);
	json_add_number(json, "line", finding->line);
	json_add_text(json, "reason", finding_reason(finding));
	fields_to_json(json, finding, texts);
	json_add_text(json, "patch", finding_patch(finding));
	json_add_text(json, "withheld_patch", finding_patch(finding) ? NULL : finding->patch);
	json_add_bool(json, "separate", finding->separate);
	json_add_bool(json, "merged", finding->merged);
	json_add_bool(json, "challenged", finding->judgement.challenged);
	json_add_bool(json, "mends_suite", finding->judgement.mends_suite);
	json_add_bool(json, "fix_untested", finding->judgement.testing != FIX_TESTED);
	json_add(json, "in_suite",
		 finding->judgement.in_suite ? cJSON_CreateBool(finding->judgement.in_suite == MEMBERSHIP_YES)
					     : cJSON_CreateNull());
	cJSON *files = json_add_array(json, "test_files");

	EACH(file, &finding->proof) {
		cJSON *entry = json_add_object(files, NULL);

		json_add_text(entry, "path", file->path);
		json_add_span(entry, "content", buf_span(&file->after.bytes));
	}
	evidence_to_json(json_add_array(json, "runs"), &finding->judgement.runs);
	json_add_text(json_add(json, "fix_lines", fix_lines_to_json(&finding->fix_lines)), "of",
		      digest_of_diff(json).hex);
	cJSON *judged =
		json_add(json, "judged", finding->dismissal.id ? cJSON_CreateObject() : cJSON_CreateNull());

	if (finding->dismissal.id) {
		json_add_text(judged, "verdict", verdict_names[finding->judgement.verdict]);
		json_add_text(judged, "reason", finding->judgement.reason);
	}
}

/* For a dismissed finding, "verdict" and "reason" are the dismissal's, and "judged" has the referee's. */
static void separate_dismissal(struct finding *finding, const cJSON *judged)
{
	struct judgement *judgement = &finding->judgement;
	int verdict = name_index(verdict_names, VERDICT_COUNT, json_text(judged, "verdict"));

	if (!finding->dismissal.id)
		finding->dismissal.id = xstrdup(finding->id);
	finding->dismissal.reason = judgement->reason;
	judgement->reason = xstrdup(json_text(judged, "reason"));
	judgement->verdict = verdict < 0 ? upgrade_dismissed_verdict(judgement->gate) : (enum verdict)verdict;
}

int files_from_json(struct edits *out, const cJSON *object, const char *key, struct error *err)
{
	const cJSON *files = json_get(object, key), *file;

	if (files && (!cJSON_IsArray(files) || cJSON_GetArraySize(files) > FILES_LIMIT))
		return error_set(err, ERROR_INPUT, "'%s' must be a list of at most %d {path, content}", key,
				 FILES_LIMIT);
	cJSON_ArrayForEach(file, files) {
		const char *given, *content;
		AUTO_FREE char *path = NULL;

		if (json_need_text(&given, file, "path", err) < 0 ||
		    json_need_text(&content, file, "content", err) < 0 ||
		    path_confine(&path, span_of(given), err) < 0)
			return error_set(err, ERROR_INPUT, "in '%s': %s", key, err->message);
		edits_put(out, path, span_of(content))->after.executable = starts_with(content, "#!");
	}
	return 0;
}

int finding_from_json(struct finding *out, const cJSON *json, struct error *err)
{
	const char *id = json_text(json, "id"), *patch = json_text(json, "patch");
	int verdict = name_index(verdict_names, VERDICT_COUNT, json_text(json, "verdict"));
	int gate = name_index(gate_names, GATE_COUNT, json_text(json, "gate"));
	int origin = name_index(origin_names, ORIGIN_COUNT, json_text(json, "origin"));
	int severity = name_index(severity_names, SEVERITY_COUNT, json_text(json, "severity"));
	int source = name_index(source_names, SOURCE_COUNT, json_text(json, "source"));
	AUTO_FINDING finding = {0};

	fields_from_json(&finding, json, texts);
	/* The id names a folder, and a receipt may come from anyone. */
	if (!id || strspn(id, "0123456789abcdef") != FINDING_ID_LENGTH || id[FINDING_ID_LENGTH] ||
	    (verdict | gate | origin | severity | source) < 0 || !finding.title || !finding.path ||
	    !finding.explanation || !finding.test_command)
		return error_set(err, ERROR_INPUT, "a finding lacks its id, verdict, severity or claim");
	if (files_from_json(&finding.proof, json, "test_files", err) < 0)
		return -1;
	memcpy(finding.id, id, FINDING_ID_LENGTH);

	finding.severity = (enum severity)severity;
	finding.source = (enum finding_source)source;
	finding.line = json_int(json, "line", 1);
	finding.patch = xstrdup(patch ? patch : json_text(json, "withheld_patch"));
	finding.merged = json_is_true(json, "merged");
	finding.separate = json_is_true(json, "separate");
	finding.judgement = (struct judgement){
		.verdict = (enum verdict)verdict,
		.gate = (enum gate)gate,
		.testing = json_is_true(json, "fix_untested") ? FIX_UNTESTED : FIX_TESTED,
		.reason = xstrdup(json_text(json, "reason")),
		.origin = (enum origin)origin,
		.challenged = json_is_true(json, "challenged"),
		.mends_suite = json_is_true(json, "mends_suite"),
	};
	if (cJSON_IsBool(json_get(json, "in_suite")))
		finding.judgement.in_suite = json_is_true(json, "in_suite") ? MEMBERSHIP_YES : MEMBERSHIP_NO;
	evidence_from_json(&finding.judgement.runs, json_get(json, "runs"));
	if (verdict == VERDICT_DISMISSED)
		separate_dismissal(&finding, json_get(json, "judged"));
	if (streq(json_text(json_get(json, "fix_lines"), "of"), digest_of_diff(json).hex))
		finding.fix_lines = fix_lines_from_json(json_get(json, "fix_lines"));
	else
		upgrade_fix_lines(&finding.fix_lines, finding.diff);
	*out = TAKE(finding);
	return 0;
}

void findings_release(struct findings *findings)
{
	RELEASE_ALL(findings, finding_release);
}

struct finding *findings_find(const struct findings *findings, const char *id)
{
	EACH(finding, findings)
		if (streq(finding->id, id))
			return finding;
	return NULL;
}

void findings_remove(struct findings *findings, struct finding *finding)
{
	finding_release(finding);
	findings->len--;
	memmove(finding, finding + 1, (size_t)(findings->items + findings->len - finding) * sizeof(*finding));
}

size_t findings_count(const struct findings *findings, enum verdict verdict)
{
	size_t count = 0;

	EACH(finding, findings)
		count += finding_verdict(finding) == verdict;
	return count;
}
