#include "bench/result.h"

#include "agent/record/fields.h"
#include "agent/record/trail.h"
#include "util/file.h"
#include "util/walk.h"

#define RESULT_FILE "result.json"

static const char *const state_names[RESULT_STATE_COUNT] = {"unfinished", "scored", "broken"};

static const struct text_field texts[] = {
	{"id", offsetof(struct result, id)},
	{"model", offsetof(struct result, model)},
	{"conditions", offsetof(struct result, conditions)},
	{"case", offsetof(struct result, case_name)},
	{"case_digest", offsetof(struct result, case_digest)},
	{"reason", offsetof(struct result, reason)},
	{0},
};

void result_release(struct result *result)
{
	fields_release(result, texts);
	EACH(bug, &result->bugs)
		free(bug->name);
	free(result->bugs.items);
	free(result->folder);
	*result = (struct result){0};
}

void results_release(struct results *results)
{
	RELEASE_ALL(results, result_release);
}

char *result_label(const struct result *result)
{
	return xformat("%s%s", result->model, result->diff_only ? " (diff only)" : "");
}

char *result_slot(const struct result *result)
{
	return xformat("%d %d %zu %s%s", result->run, result->diff_only, strlen(result->model), result->model,
		       result->case_name);
}

void usage_add(struct usage *sum, const struct usage *more)
{
	sum->requests += more->requests;
	sum->input_tokens += more->input_tokens;
	sum->cached_tokens += more->cached_tokens;
	sum->cache_write_tokens += more->cache_write_tokens;
	sum->output_tokens += more->output_tokens;
	sum->cost += more->cost;
	sum->cost_estimated |= more->cost_estimated;
}

int result_save(const struct result *result, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" RESULT_FILE, result->folder);
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", RESULT_FORMAT);
	json_add_text(json, "state", state_names[result->state]);
	fields_to_json(json, result, texts);
	json_add_number(json, "run", result->run);
	json_add_bool(json, "diff_only", result->diff_only);
	json_add_bool(json, "complete", result->complete);
	json_add_bool(json, "blocked", result->blocked);
	cJSON *bugs = json_add_array(json, "bugs"), *stopped = json_add_object(json, "dropped");

	EACH(bug, &result->bugs) {
		cJSON *entry = json_add_object(bugs, NULL);

		json_add_text(entry, "name", bug->name);
		json_add_bool(entry, "found", bug->found);
		json_add_bool(entry, "fixed", bug->fixed);
	}
	for (int gate = GATE_SHAPE; gate < GATE_COUNT; gate++)
		json_add_number(stopped, gate_names[gate], result->stopped[gate]);
	json_add_number(json, "seconds", result->seconds);
	usage_to_json(json, &result->usage);
	return json_save(path, json, err);
}

/* A kill may have cut the last line short. */
static struct usage usage_from_trail(const char *folder)
{
	AUTO_FREE char *path = xformat("%s/" TRAIL_NAME, folder);
	AUTO_BUF trail = {0};
	struct usage sum = {0};
	struct error ignored;

	file_read(&trail, path, TRAIL_LIMIT, &ignored);
	for (struct span rest = buf_span(&trail), line; span_next_line(&rest, &line);) {
		AUTO_JSON *event = NULL;

		if (json_parse(&event, line, &ignored) < 0 || !json_get(event, "cost_estimated"))
			continue;
		const cJSON *tokens = json_get(event, "usage");

		usage_add(&sum, &(struct usage){
					.requests = 1,
					.input_tokens = json_int(tokens, "input_tokens", 0),
					.cached_tokens = json_int(json_get(tokens, "input_tokens_details"),
								  "cached_tokens", 0),
					.output_tokens = json_int(tokens, "output_tokens", 0),
					.cost = json_number(event, "cost", NAN),
					.cost_estimated = json_is_true(event, "cost_estimated"),
				});
	}
	return sum;
}

static int result_load(struct result *out, const char *folder, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" RESULT_FILE, folder);
	AUTO_JSON *json = NULL;

	if (json_load(&json, path, RESULT_FORMAT, err) < 0)
		return error_set(err, ERROR_INPUT, "%s", err->message);
	int state = name_index(state_names, RESULT_STATE_COUNT, json_text(json, "state"));
	const cJSON *bugs = json_get(json, "bugs"), *bug;

	fields_from_json(out, json, texts);
	if (state < 0 || !out->id || !out->model || !out->conditions || !out->case_name || !out->case_digest)
		return error_set(err, ERROR_INPUT,
				 "%s is damaged; remove its folder to have that review made again", path);
	out->state = (enum result_state)state;
	out->folder = xstrdup(folder);
	out->run = json_int(json, "run", 1);
	out->diff_only = json_is_true(json, "diff_only");
	out->complete = json_is_true(json, "complete");
	out->blocked = json_is_true(json, "blocked");
	cJSON_ArrayForEach(bug, bugs)
		*PUSH(&out->bugs) = (struct bug_score){
			json_copy_text(bug, "name"), json_is_true(bug, "found"), json_is_true(bug, "fixed")};
	for (int gate = GATE_SHAPE; gate < GATE_COUNT; gate++)
		out->stopped[gate] = json_int(json_get(json, "dropped"), gate_names[gate], 0);
	out->seconds = json_number(json, "seconds", 0);
	out->usage = usage_from_json(json);
	if (out->state == RESULT_UNFINISHED && !out->usage.requests)
		out->usage = usage_from_trail(folder);
	return 0;
}

int results_load(struct results *out, const char *folder, struct error *err)
{
	AUTO_FREE char *reviews = xformat("%s/" RESULTS_FOLDER, folder);
	AUTO_STRVEC folders = {0};

	walk_find(&folders, reviews, RESULT_FILE);
	EACH(found, &folders)
		if (result_load(PUSH(out), *found, err) < 0)
			return -1;
	return 0;
}
