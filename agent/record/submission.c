/* agent/record/submission.c: turns what a model sent into a finding. */
#include "agent/record/finding.h"
#include "util/path.h"
#include "util/redact.h"
#include "util/text.h"

#define TITLE_LIMIT 200
#define PROSE_LIMIT (4 * KIB)
#define COMMAND_LIMIT (64 * KIB)

static int need_prose(char **out, const cJSON *arguments, const char *key, size_t limit, struct error *err)
{
	const char *text;

	if (json_need_text(&text, arguments, key, err) < 0)
		return -1;
	*out = span_dup(text_head(span_trim(span_of(text)), limit));
	return 0;
}

static int need_code(char **out, const cJSON *arguments, const char *key, size_t limit, struct error *err)
{
	const char *text;

	if (json_need_text(&text, arguments, key, err) < 0)
		return -1;
	if (strlen(text) > limit)
		return error_set(err, ERROR_INPUT, "'%s' is longer than %zu KiB", key, limit / KIB);
	*out = xstrdup(text);
	return 0;
}

int finding_from_submission(struct finding *out, const cJSON *arguments, struct error *err)
{
	/* Redacted before it runs, so that what was proven is what is stored. */
	AUTO_JSON *json = cJSON_IsObject(arguments) ? cJSON_Duplicate(arguments, true) : cJSON_CreateObject();
	AUTO_FINDING finding = {0};
	const char *path;

	redact_json(json);
	if (need_prose(&finding.title, json, "title", TITLE_LIMIT, err) < 0 ||
	    json_need_text(&path, json, "path", err) < 0 ||
	    path_confine(&finding.path, span_of(path), err) < 0 ||
	    json_need_int(&finding.line, json, "line", err) < 0 ||
	    need_prose(&finding.explanation, json, "explanation", PROSE_LIMIT, err) < 0 ||
	    need_prose(&finding.expected_because, json, "expected_because", PROSE_LIMIT, err) < 0 ||
	    need_code(&finding.test_command, json, "test_command", COMMAND_LIMIT, err) < 0 ||
	    need_code(&finding.failure_text, json, "failure_text", PROSE_LIMIT, err) < 0 ||
	    need_code(&finding.patch, json, "fix", MIB, err) < 0 ||
	    files_from_json(&finding.proof, json, "test_files", err) < 0)
		return -1;
	int severity = name_index(severity_names, SEVERITY_COUNT, json_text(json, "severity"));

	if (severity < 0)
		return error_set(err, ERROR_INPUT, "'severity' must be \"low\", \"medium\" or \"high\"");
	if (!*finding.title)
		return error_set(err, ERROR_INPUT, "'title' must not be empty");
	finding.severity = (enum severity)severity;
	finding.line = MAX(finding.line, 1);
	finding_name(&finding, STRINGS(finding.path, finding.title, finding.test_command,
				       finding.failure_text, finding.patch));
	*out = TAKE(finding);
	return 0;
}
