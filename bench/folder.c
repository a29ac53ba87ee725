#include "bench/folder.h"

#include "agent/record/trail.h"
#include "bench/baseline.h"
#include "util/file.h"

#include <sys/file.h>

static struct digest digest_prompts(void)
{
	struct prompt prompts[] = {prompt_review(), prompt_challenge(), baseline_prompt()};
	struct hasher hasher = hasher_start();

	for (size_t i = 0; i < COUNT(prompts); i++) {
		hasher_add(&hasher, prompts[i].instructions);
		hasher_add(&hasher, prompts[i].tools);
	}
	return hasher_finish(&hasher);
}

/* Each key completes "made with a different ...". */
static cJSON *describe_conditions(const struct bench_plan *plan)
{
	const struct settings *settings = plan->user->settings;
	cJSON *json = cJSON_CreateObject();

	json_add_text(json, "version of assay", ASSAY_VERSION);
	json_add_text(json, "set of prompts", digest_prompts().hex);
	json_add_text(json, "--effort", settings->effort);
	json_add_number(json, "--max-turns", settings->max_turns);
	json_add_number(json, "--max-review-cost", plan->review_cost);
	json_add_number(json, "--deadline", settings->deadline);
	json_add_bool(json, "--no-challenge", settings->no_challenge);
	json_add_text(json, "--sandbox", sandbox_kind_name((enum sandbox_kind)settings->sandbox));
	/* Only if there is one, so that the digest of the conditions stays what earlier releases stored. */
	if (plan->image)
		json_add_text(json, "--image", plan->image);
	return json;
}

struct digest folder_conditions(const struct bench_plan *plan)
{
	AUTO_JSON *json = describe_conditions(plan);
	AUTO_BUF text = {0};

	json_print(&text, json);
	return digest_of(buf_span(&text));
}

static int compare_settings(const struct bench_plan *plan, const cJSON *ours, const char *path,
			    struct error *err)
{
	AUTO_JSON *stored = NULL;
	const cJSON *setting;

	if (json_load(&stored, path, FOLDER_FORMAT, err) < 0)
		return -1;
	cJSON_ArrayForEach(setting, ours) {
		const cJSON *theirs = json_get(json_get(stored, "settings"), setting->string);

		if (theirs ? !cJSON_Compare(setting, theirs, true) : !cJSON_IsNull(setting))
			return error_set(err, ERROR_INPUT,
					 "%s holds a benchmark that was made with a different %s; "
					 "run it as before, or choose another --out",
					 plan->out, setting->string);
	}
	return 0;
}

static int keep_settings(const struct bench_plan *plan, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" FOLDER_FILE, plan->out);
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", FOLDER_FORMAT);
	cJSON *settings = json_add(json, "settings", describe_conditions(plan));

	/* As a digest, since a URL may hold a token. */
	json_add_text(settings, "--base-url", digest_of(span_of(plan->user->settings->base_url)).hex);
	json_add_text(settings, "--dialect", plan->user->settings->dialect);
	if (!plan->image)
		json_add_text(settings, "--image", NULL);
	json_add_text(settings, "set of cases", plan->cases->set.hex);
	if (file_exists(path))
		return compare_settings(plan, settings, path, err);
	return plan->dry_run ? 0 : json_save(path, json, err);
}

static int lock_folder(int fd, const char *name, struct error *err)
{
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return 0;
	return error_set(err, ERROR_INPUT,
			 "another benchmark is running in %s; wait for it, or choose another --out", name);
}

int folder_claim(const struct bench_plan *plan, struct error *err)
{
	if (folder_make(plan->out, err) < 0)
		return -1;
	int fd = open(plan->out, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, ERROR_INPUT, "cannot open the folder %s", plan->out);
	if (lock_folder(fd, plan->out, err) < 0 || keep_settings(plan, err) < 0)
		close_indirect(&fd);
	return fd;
}

/* Readable, one part of a path, and different for each model. */
static char *model_folder(const struct result *result)
{
	AUTO_FREE char *plain = span_dup(span_head(span_of(result->model), 80));

	for (char *at = plain; *at; at++)
		if (!isalnum((unsigned char)*at) && (*at != '.' || at == plain))
			*at = '-';
	return xformat("%s%s-%.6s", plain, result->diff_only ? "-diff-only" : "",
		       digest_of(span_of(result->model)).hex);
}

char *folder_for(const struct bench_plan *plan, const struct result *result)
{
	AUTO_FREE char *model = model_folder(result);
	AUTO_FREE char *first =
		xformat("%s/" RESULTS_FOLDER "/%s/%s/%d", plan->out, model, result->case_name, result->run);

	for (int attempt = 1;; attempt++) {
		AUTO_FREE char *folder = attempt == 1 ? xstrdup(first) : xformat("%s.%d", first, attempt);
		AUTO_FREE char *trail = xformat("%s/" TRAIL_NAME, folder);

		/* With no trail, nothing was spent there. */
		if (!file_exists(trail))
			return TAKE(folder);
	}
}
