#include "agent/record/record.h"

#include "agent/record/fields.h"
#include "agent/record/upgrade.h"
#include "util/hash.h"

const char *const run_kind_names[] = {"review", "check", "verify", "diff-only"};
static const char *const suite_state_names[SUITE_STATE_COUNT] = {"not-run",	  "passes", "broken",
								 "fails-on-both", "flaky",  "unexplained"};

static const struct text_field texts[] = {
	{"id", offsetof(struct record, id)},

	{"started", offsetof(struct record, started)},
	{"reason", offsetof(struct record, reason)},
	{"base", offsetof(struct record, base)},
	{"head", offsetof(struct record, head)},
	{"base_reason", offsetof(struct record, base_reason)},
	{"reviewed_since", offsetof(struct record, reviewed_since)},
	{"branch", offsetof(struct record, branch)},
	{"context", offsetof(struct record, context)},
	{"model", offsetof(struct record, model)},
	{"sandbox", offsetof(struct record, sandbox)},
	{"image", offsetof(struct record, image)},
	{"stack", offsetof(struct record, stack)},
	{"setup", offsetof(struct record, setup)},
	{"test", offsetof(struct record, test)},
	{"settings_key", offsetof(struct record, settings_key)},
	{"environment_key", offsetof(struct record, environment_key)},
	{"suite", offsetof(struct record, suite)},
	{"summary", offsetof(struct record, summary)},
	{"patch", offsetof(struct record, patch)},
	{"diff", offsetof(struct record, diff)},
	{0},
};

static const struct text_field project_texts[] = {
	{"root", offsetof(struct record_project, root)},
	{"stack", offsetof(struct record_project, stack)},
	{"setup", offsetof(struct record_project, setup)},
	{"test", offsetof(struct record_project, test)},
	{0},
};

void record_project_release(struct record_project *project)
{
	fields_release(project, project_texts);
	free(project->suite.words);
	strvec_release(&project->suite.newly_failing);
}

const char *record_project_name(const struct record_project *project)
{
	return project->stack && (!project->root || streq(project->root, ".")) ? project->stack
									       : project->root;
}

static const struct text_field dismissal_texts[] = {
	{"id", offsetof(struct added_dismissal, id)},
	{"title", offsetof(struct added_dismissal, title)},
	{"reason", offsetof(struct added_dismissal, reason)},
	{0},
};

void record_release(struct record *record)
{
	fields_release(record, texts);
	EACH(file, &record->files) {
		free(file->path);
		free(file->reason);
	}
	free(record->files.items);
	RELEASE_ALL(&record->projects, record_project_release);
	coverage_release(&record->coverage);
	findings_release(&record->findings);
	strvec_release(&record->shared_dismissals);
	EACH(added, &record->added_dismissals)
		fields_release(added, dismissal_texts);
	free(record->added_dismissals.items);
	strvec_release(&record->fixed);
	strvec_release(&record->unclear);
	strvec_release(&record->newly_failing);
	strvec_release(&record->left_out);
	evidence_release(&record->runs);
	strvec_release(&record->notices);
	free(record->folder);
	*record = (struct record){0};
}

char *record_new_id(void)
{
	struct timespec now;
	char text[32];

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(text, sizeof(text), "%Y%m%d-%H%M%S", gmtime_r(&now.tv_sec, &(struct tm){0}));
	return xformat("%s-%03ld%.4s", text, now.tv_nsec / 1000000, digest_random().hex);
}

void record_begin(struct record *record, enum run_kind kind)
{
	const char *id = record->id = record_new_id();

	record->kind = kind;
	record->started =
		xformat("%.4s-%.2s-%.2sT%.2s:%.2s:%.2sZ", id, id + 4, id + 6, id + 9, id + 11, id + 13);
}

bool record_blocks_on(const struct record *record, const struct finding *finding)
{
	return finding_verdict(finding) == VERDICT_CONFIRMED && finding->severity >= record->block_at;
}

bool record_blocks(const struct record *record)
{
	EACH(finding, &record->findings)
		if (record_blocks_on(record, finding))
			return true;
	return false;
}

bool record_has_models_work(const struct record *record)
{
	return record->kind == RUN_REVIEW && (record->complete || record->only_tests_unfinished);
}

static int place_of(enum verdict verdict)
{
	return verdict == VERDICT_UNJUDGED ? VERDICT_COUNT : (int)verdict;
}

static int report_order(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	int by_path = strcmp(a->path, b->path);

	if (finding_verdict(a) != finding_verdict(b))
		return place_of(finding_verdict(a)) - place_of(finding_verdict(b));
	if (a->severity != b->severity)
		return (int)b->severity - (int)a->severity;
	if (by_path)
		return by_path;
	return a->line != b->line ? a->line - b->line : strcmp(a->title, b->title);
}

void record_sort(struct record *record)
{
	if (record->findings.len)
		qsort(record->findings.items, record->findings.len, sizeof(struct finding), report_order);
}

void usage_to_json(cJSON *json, const struct usage *usage)
{
	json_add_number(json, "requests", (double)usage->requests);
	json_add_number(json, "input_tokens", (double)usage->input_tokens);
	json_add_number(json, "cached_tokens", (double)usage->cached_tokens);
	json_add_number(json, "cache_write_tokens", (double)usage->cache_write_tokens);
	json_add_number(json, "output_tokens", (double)usage->output_tokens);
	json_add_number(json, "cost_usd", round(usage->cost * 1e9) / 1e9);
	json_add_bool(json, "cost_estimated", usage->cost_estimated);
}

struct usage usage_from_json(const cJSON *json)
{
	return (struct usage){
		.requests = json_int(json, "requests", 0),
		.input_tokens = json_int(json, "input_tokens", 0),
		.cached_tokens = json_int(json, "cached_tokens", 0),
		.cache_write_tokens = json_int(json, "cache_write_tokens", 0),
		.output_tokens = json_int(json, "output_tokens", 0),
		.cost = json_number(json, "cost_usd", NAN),
		.cost_estimated = json_is_true(json, "cost_estimated"),
	};
}

static cJSON *tests_to_json(struct test_counts tests)
{
	if (!tests.known)
		return cJSON_CreateNull();
	cJSON *json = cJSON_CreateObject();

	json_add_number(json, "passed", (double)tests.passed);
	json_add_number(json, "failed", (double)tests.failed);
	json_add_number(json, "skipped", (double)tests.skipped);
	json_add_text(json, "selection", tests.affected ? "affected" : "all");
	return json;
}

static struct test_counts tests_from_json(const cJSON *json)
{
	return (struct test_counts){json != NULL, (size_t)json_int(json, "passed", 0),
				    (size_t)json_int(json, "failed", 0), (size_t)json_int(json, "skipped", 0),
				    streq(json_text(json, "selection"), "affected")};
}

static void projects_to_json(cJSON *list, const struct record *record)
{
	EACH(project, &record->projects) {
		cJSON *entry = json_add_object(list, NULL);

		fields_to_json(entry, project, project_texts);
		json_add(entry, "tests", tests_to_json(project->tests));
	}
}

static void projects_from_json(struct record *record, const cJSON *list)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, list) {
		struct record_project *project = PUSH(&record->projects);

		fields_from_json(project, entry, project_texts);
		project->tests = tests_from_json(json_get(entry, "tests"));
	}
}

static void dismissals_to_json(cJSON *json, const struct record *record)
{
	json_add_strings(json, "shared_dismissals", &record->shared_dismissals);
	cJSON *list = json_add_array(json, "added_dismissals");

	EACH(added, &record->added_dismissals) {
		cJSON *entry = json_add_object(list, NULL);

		fields_to_json(entry, added, dismissal_texts);
		json_add_bool(entry, "ignored", added->ignored);
	}
}

static void dismissals_from_json(struct record *record, const cJSON *json)
{
	const cJSON *list = json_get(json, "added_dismissals"), *entry;

	json_get_strings(&record->shared_dismissals, json, "shared_dismissals");
	cJSON_ArrayForEach(entry, list) {
		struct added_dismissal *added = PUSH(&record->added_dismissals);

		fields_from_json(added, entry, dismissal_texts);
		added->ignored = json_is_true(entry, "ignored");
	}
}

cJSON *record_to_json(const struct record *record)
{
	cJSON *json = cJSON_CreateObject();

	json_add_number(json, "format", RECORD_FORMAT);
	json_add_text(json, "status", record->complete ? "complete" : "incomplete");
	json_add_text(json, "kind", run_kind_names[record->kind]);
	fields_to_json(json, record, texts);
	json_add_text(json, "suite_state", suite_state_names[record->suite_state]);
	json_add(json, "tests", tests_to_json(record->tests));
	coverage_to_json(json, &record->coverage);
	projects_to_json(json_add_array(json, "projects"), record);
	json_add_strings(json, "newly_failing", &record->newly_failing);
	json_add_bool(json, "base_is_pushed", record->base_is_pushed);
	json_add_bool(json, "uncommitted", record->uncommitted);
	json_add_strings(json, "left_out", &record->left_out);
	/* This is what a run that is killed leaves behind. */
	if (!record->complete && !record->reason)
		cJSON_ReplaceItemInObjectCaseSensitive(
			json, "reason",
			cJSON_CreateString("the run has not finished; if it was killed, --resume goes on"));
	json_add_number(json, "seconds", round(record->seconds * 100) / 100);
	json_add_text(json, "block_at", severity_names[record->block_at]);
	json_add_bool(json, "affected_only", record->affected_only);
	json_add_bool(json, "only_tests_unfinished", record->only_tests_unfinished);
	json_add_bool(json, "replayed", record->replayed);
	json_add_bool(json, "reused", record->reused);
	cJSON *files = json_add_array(json, "files"), *findings = json_add_array(json, "findings");

	EACH(file, &record->files) {
		cJSON *entry = json_add_object(files, NULL);

		json_add_text(entry, "path", file->path);
		json_add_bool(entry, "reviewed", file->reviewed);
		json_add_text(entry, "reason", file->reason);
	}
	EACH(finding, &record->findings)
		finding_to_json(json_add_object(findings, NULL), finding);
	dismissals_to_json(json, record);
	json_add_strings(json, "fixed", &record->fixed);
	json_add_strings(json, "unclear", &record->unclear);
	evidence_to_json(json_add_array(json, "runs"), &record->runs);
	json_add_strings(json, "notices", &record->notices);
	usage_to_json(json_add_object(json, "usage"), &record->usage);
	return json;
}

int record_from_json(struct record *out, const cJSON *json, struct error *err)
{
	const cJSON *files = json_get(json, "files"), *findings = json_get(json, "findings"), *item;
	int block_at = name_index(severity_names, SEVERITY_COUNT, json_text(json, "block_at"));
	int kind = name_index(run_kind_names, RUN_KIND_COUNT, json_text(json, "kind"));
	int suite_state = name_index(suite_state_names, SUITE_STATE_COUNT, json_text(json, "suite_state"));
	AUTO_RECORD record = {0};

	fields_from_json(&record, json, texts);
	if (!record.id || kind < 0 || !record.base || !record.head || block_at < 0 ||
	    !cJSON_IsArray(findings))
		return error_set(err, ERROR_INPUT, "it lacks its id, commits or findings");
	cJSON_ArrayForEach(item, findings)
		if (finding_from_json(PUSH(&record.findings), item, err) < 0)
			return -1;
	cJSON_ArrayForEach(item, files)
		*PUSH(&record.files) =
			(struct record_file){json_copy_text(item, "path"), json_is_true(item, "reviewed"),
					     xstrdup(json_text(item, "reason"))};
	record.kind = (enum run_kind)kind;
	record.base_is_pushed = json_is_true(json, "base_is_pushed");
	record.uncommitted = json_is_true(json, "uncommitted");
	json_get_strings(&record.left_out, json, "left_out");
	record.tests = tests_from_json(json_get(json, "tests"));
	coverage_from_json(&record.coverage, json);
	projects_from_json(&record, json_get(json, "projects"));
	json_get_strings(&record.newly_failing, json, "newly_failing");
	record.complete = streq(json_text(json, "status"), "complete");
	record.seconds = json_number(json, "seconds", 0);
	record.block_at = (enum severity)block_at;
	record.affected_only = json_is_true(json, "affected_only");
	record.only_tests_unfinished = json_is_true(json, "only_tests_unfinished");
	record.replayed = json_is_true(json, "replayed");
	dismissals_from_json(&record, json);
	json_get_strings(&record.fixed, json, "fixed");
	json_get_strings(&record.unclear, json, "unclear");
	evidence_from_json(&record.runs, json_get(json, "runs"));
	json_get_strings(&record.notices, json, "notices");
	record.usage = usage_from_json(json_get(json, "usage"));
	if (suite_state < 0)
		upgrade_record(&record);
	else
		record.suite_state = (enum suite_state)suite_state;
	*out = TAKE(record);
	return 0;
}
