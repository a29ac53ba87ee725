/* agent/record/submission.c: turns what a model sent into a finding. */
#include "agent/record/finding.h"
#include "repo/grep.h"
#include "util/path.h"
#include "util/redact.h"
#include "util/text.h"

#define TITLE_LIMIT 200
#define PROSE_LIMIT (4 * KIB)
#define COMMAND_LIMIT (64 * KIB)

static int need_prose(char **out, const cJSON *arguments, const char *key, size_t limit, struct error *err)
{
	AUTO_BUF clean = {0};
	const char *text;

	if (json_need_text(&text, arguments, key, err) < 0)
		return -1;
	redact(&clean, span_trim(span_of(text)));
	*out = span_dup(text_head(buf_span(&clean), limit));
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

/* Appends every string below `json`, each on its own lines. */
static void gather_text(struct buf *out, const cJSON *json)
{
	const cJSON *child;

	if (cJSON_IsString(json))
		buf_printf(out, "%s\n", json->valuestring);
	cJSON_ArrayForEach(child, json)
		gather_text(out, child);
}

/* Hides the values in `real`, and our environment's. Any other key is made up, and the proof may need it. */
static void hide_real_secrets(cJSON *json, const struct strvec *real)
{
	cJSON *child;

	if (cJSON_IsString(json)) {
		struct span text = span_of(json->valuestring);
		struct buf clean = {0};

		redact_except(&clean, text, text);
		EACH(value, real)
			redact_value(&clean, span_of(*value));
		replace(&json->valuestring, buf_take(&clean));
	}
	cJSON_ArrayForEach(child, json)
		hide_real_secrets(child, real);
}

static int read_submission(struct finding *out, const cJSON *arguments, const struct strvec *real,
			   struct error *err)
{
	AUTO_JSON *json = cJSON_IsObject(arguments) ? cJSON_Duplicate(arguments, true) : cJSON_CreateObject();
	AUTO_FINDING finding = {0};
	const char *path;

	/* Before anything runs, so that what was proven is what is stored. */
	hide_real_secrets(json, real);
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
	finding.unsure = json_is_true(json, "unsure");
	finding_name(&finding, STRINGS(finding.path, finding.title, finding.test_command,
				       finding.failure_text, finding.patch));
	*out = TAKE(finding);
	return 0;
}

int finding_from_submission(struct finding *out, const cJSON *arguments, struct error *err)
{
	return read_submission(out, arguments, &(struct strvec){0}, err);
}

int finding_from_agent(struct finding *out, const cJSON *arguments, struct repo *repo,
		       const struct range *range, struct error *err)
{
	const struct oid *const places[] = {&range->tree[SIDE_BASE], &range->tree[SIDE_HEAD], NULL};
	AUTO_BUF text = {0};
	AUTO_SECRETS secrets = {0};
	AUTO_STRVEC values = {0};
	AUTO_STRVEC real = {0};

	gather_text(&text, arguments);
	if (!secrets_find(&secrets, buf_span(&text)))
		return error_set(err, ERROR_INPUT,
				 "the finding could not be searched for secrets; shorten it");
	EACH(secret, &secrets)
		strvec_adopt(&values, span_dup(secret->value));
	for (size_t i = 0; i < COUNT(places); i++)
		if (grep_values(&real, repo, places[i], &values, err) < 0)
			return -1;
	return read_submission(out, arguments, &real, err);
}
