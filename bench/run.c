#include "bench/run.h"

#include "agent/review/client.h"
#include "bench/attempt.h"
#include "bench/folder.h"
#include "bench/score.h"
#include "util/file.h"
#include "util/parallel.h"

/* For the estimate: a small review's requests together, with nothing cached. */
#define REVIEW_INPUT_BYTES (40 * KIB)
#define REVIEW_OUTPUT_TOKENS 2000
#define DIFF_ONLY_INPUT_BYTES (8 * KIB)
#define DIFF_ONLY_OUTPUT_TOKENS 1000

#define BAR_WIDTH 24

/* A case is validated once, by the first review that needs it. */
struct prepared_case {
	struct case_repo case_repo;
	pthread_mutex_t mutex;
	bool validated;
	struct error fault; /* its kind is 0 if the case is sound */
};

struct bench_model {
	struct model_costs costs;
	double estimate; /* of one review; NAN if unknown */
};

struct job {
	size_t case_index, model;
	int run;
};

struct benchmark {
	const struct bench_plan *plan;
	struct request user; /* the plan's, but for the observer */
	struct observer observer;
	struct cache_entry scratch;
	struct prepared_case *prepared;
	struct bench_model *models;
	struct shared_cap shared_cap;
	ARRAY(struct job) jobs;
	size_t kept; /* planned reviews that an earlier run made */

	pthread_mutex_t mutex; /* for the rest */
	size_t ended, scored;
	struct strvec said;
	struct error stop;
};

static void benchmark_release(struct benchmark *benchmark)
{
	for (size_t i = 0; i < benchmark->plan->cases->len; i++)
		case_repo_release(&benchmark->prepared[i].case_repo);
	free(benchmark->prepared);
	free(benchmark->models);
	free(benchmark->jobs.items);
	strvec_release(&benchmark->said);
	cache_discard(&benchmark->scratch);
}

static void show_progress(struct benchmark *benchmark)
{
	size_t done = benchmark->kept + benchmark->ended, all = benchmark->kept + benchmark->jobs.len;
	AUTO_BUF bar = {0};

	for (size_t i = 0; i < BAR_WIDTH; i++)
		buf_putc(&bar, i * all < done * BAR_WIDTH ? '#' : '.');
	observer_progress(benchmark->plan->user->observer, "[%s] %zu of %zu reviews, $%.2f", buf_text(&bar),
			  done, all, shared_cap_spent(&benchmark->shared_cap));
}

/* The bar stands for the reviews' own progress, and a notice that each of them gives is passed on once. */
static void overhear(void *context, enum report_kind kind, const char *text)
{
	struct benchmark *benchmark = context;
	LOCKED(&benchmark->mutex);

	if (kind != REPORT_NOTICE || strvec_has(&benchmark->said, text))
		return;
	strvec_push(&benchmark->said, text);
	observer_notice(benchmark->plan->user->observer, "%s", text);
	show_progress(benchmark);
}

/* Also shows, before anything runs, that the key is there and the endpoint's options are good. */
static int price_models(struct benchmark *benchmark, struct error *err)
{
	const struct bench_plan *plan = benchmark->plan;

	for (size_t i = 0; i < plan->models->len; i++) {
		struct bench_model *entry = &benchmark->models[i];
		struct llm_options options = client_options(plan->user->settings, plan->user->halt);
		AUTO_LLM *llm = NULL;

		options.model = plan->models->items[i];
		if (llm_open(&llm, &options, err) < 0)
			return error_set(err, ERROR_INPUT, "%s", err->message);
		entry->estimate = plan->diff_only
					  ? llm_estimate(llm, DIFF_ONLY_INPUT_BYTES, DIFF_ONLY_OUTPUT_TOKENS)
					  : llm_estimate(llm, REVIEW_INPUT_BYTES, REVIEW_OUTPUT_TOKENS);
		entry->costs.known = !isnan(entry->estimate);
	}
	return 0;
}

static void build_case(void *context, size_t index)
{
	struct benchmark *benchmark = context;
	const struct bench_case *source = &benchmark->plan->cases->items[index];
	struct prepared_case *prepared = &benchmark->prepared[index];
	AUTO_FREE char *folder = xformat("%s/%zu", benchmark->scratch.path, index);
	struct error err;

	pthread_mutex_init(&prepared->mutex, NULL);
	prepared->case_repo.source = source;
	/* A dry run clones nothing, and still counts the case. */
	if (source->url && !source->repo)
		return;
	if (halt_check(benchmark->user.halt, &err) < 0 ||
	    case_repo_build(&prepared->case_repo, source, folder, &err) < 0)
		prepared->fault = err;
}

static int case_repo_all(struct benchmark *benchmark, struct error *err)
{
	size_t count = benchmark->plan->cases->len;

	observer_progress(benchmark->plan->user->observer, "preparing %zu case%s", count, plural(count));
	if (cache_scratch(&benchmark->scratch, err) < 0)
		return -1;
	parallel_for(count, processor_count(), build_case, benchmark);
	for (size_t i = 0; i < count; i++) {
		if (benchmark->prepared[i].fault.kind) {
			*err = benchmark->prepared[i].fault;
			return -1;
		}
	}
	return 0;
}

static struct attempt attempt_of(struct benchmark *benchmark, const struct job *job)
{
	return (struct attempt){
		.plan = benchmark->plan,
		.user = &benchmark->user,
		.shared_cap = &benchmark->shared_cap,
		.costs = &benchmark->models[job->model].costs,
		.case_repo = &benchmark->prepared[job->case_index].case_repo,
		.model = benchmark->plan->models->items[job->model],
		.run = job->run,
	};
}

static bool is_in_shard(const struct bench_plan *plan, size_t case_index, int run)
{
	return ((size_t)(run - 1) * plan->cases->len + case_index) % plan->shards == plan->shard - 1;
}

static const struct case_repo *find_stage(const struct benchmark *benchmark, const char *name, size_t *index)
{
	for (*index = 0; *index < benchmark->plan->cases->len; ++*index)
		if (streq(benchmark->plan->cases->items[*index].name, name))
			return &benchmark->prepared[*index].case_repo;
	return NULL;
}

/* Counts what the folder's results cost, and lists the slots of those that need not be made again. */
static int take_stock(struct benchmark *benchmark, struct strvec *made, struct error *err)
{
	const struct bench_plan *plan = benchmark->plan;
	AUTO_RESULTS results = {0};

	if (results_load(&results, plan->out, err) < 0)
		return -1;
	EACH(result, &results) {
		int model = name_index(strvec_strings(plan->models), plan->models->len, result->model);
		bool ours = model >= 0 && result->diff_only == plan->diff_only;
		size_t index;
		const struct case_repo *case_repo = find_stage(benchmark, result->case_name, &index);

		shared_cap_settle(&benchmark->shared_cap, ours ? &benchmark->models[model].costs : NULL, NULL,
				  &result->usage);
		if (result->state != RESULT_SCORED || !case_repo)
			continue;
		if (case_repo->folder && !streq(case_repo->digest.hex, result->case_digest))
			return error_set(
				err, ERROR_INPUT,
				"the case %s has changed since it was run in %s; choose another --out",
				result->case_name, plan->out);
		bool is_planned =
			ours && (size_t)result->run <= plan->runs && is_in_shard(plan, index, result->run);

		if (result->complete || !plan->retry || !is_planned) {
			strvec_adopt(made, result_slot(result));
			continue;
		}
		result->state = RESULT_UNFINISHED;
		if (!plan->dry_run && result_save(result, err) < 0)
			return -1;
	}
	strvec_sort(made);
	return 0;
}

/* Models take turns at each case, so that a run which stops early has still compared them. */
static void list_jobs(struct benchmark *benchmark, const struct strvec *made)
{
	const struct bench_plan *plan = benchmark->plan;
	size_t models = plan->models->len, cases = plan->cases->len;

	for (size_t i = 0; i < plan->runs * cases * models; i++) {
		struct job job = {.model = i % models,
				  .case_index = i / models % cases,
				  .run = (int)(i / models / cases) + 1};

		if (!is_in_shard(plan, job.case_index, job.run))
			continue;
		struct attempt attempt = attempt_of(benchmark, &job);
		AUTO_RESULT result = attempt_result(&attempt);
		AUTO_FREE char *slot = result_slot(&result);

		if (strvec_sorted_has(made, slot))
			benchmark->kept++;
		else
			*PUSH(&benchmark->jobs) = job;
	}
}

static void announce(struct benchmark *benchmark)
{
	const struct bench_plan *plan = benchmark->plan;
	double estimate = 0, spent = shared_cap_spent(&benchmark->shared_cap);
	size_t count = benchmark->jobs.len, unpriced = 0;
	AUTO_BUF text = {0};

	EACH(job, &benchmark->jobs) {
		double cost = benchmark->models[job->model].estimate;

		unpriced += isnan(cost) != 0;
		estimate += isnan(cost) ? 0 : cost;
	}
	buf_printf(&text, "%zu review%s to make", count, plural(count));
	if (benchmark->kept || spent > 0)
		buf_printf(&text, " (%zu made earlier, $%.2f spent)", benchmark->kept, spent);
	if (unpriced < count)
		buf_printf(&text, "; estimated cost $%.2f at list prices", estimate);
	if (unpriced)
		buf_printf(&text, "; no estimate for %zu of them, whose model has no known price", unpriced);
	buf_printf(&text, "; the cap is $%g", plan->max_cost);
	if (count && spent + estimate > plan->max_cost)
		buf_puts(&text, ", which may stop the run early (--max-cost)");
	observer_notice(plan->user->observer, "%s", buf_text(&text));
}

/* The reason that the case cannot be used, or NULL. */
static const struct error *validate(struct benchmark *benchmark, struct prepared_case *prepared)
{
	LOCKED(&prepared->mutex);
	AUTO_SCORER scorer = {0};
	struct error err;

	if (prepared->validated)
		return prepared->fault.kind ? &prepared->fault : NULL;
	prepared->validated = true;
	if (scorer_open(&scorer, &prepared->case_repo, &benchmark->user, &err) == 0 &&
	    scorer_vet(&scorer, &err) == 0)
		return NULL;
	prepared->fault = err;
	if (err.kind != ERROR_HALTED)
		observer_notice(&benchmark->observer, "the case %s %s, and is left out: %s",
				prepared->case_repo.source->name,
				err.kind == ERROR_INPUT ? "is broken" : "cannot be run", err.message);
	return &prepared->fault;
}

static int do_job(struct benchmark *benchmark, const struct job *job, struct result *out, struct error *err)
{
	struct attempt attempt = attempt_of(benchmark, job);
	const struct error *fault = validate(benchmark, &benchmark->prepared[job->case_index]);

	if (halt_check(benchmark->user.halt, err) < 0)
		return -1;
	if (!fault)
		return attempt_make(&attempt, out, err);
	*out = attempt_result(&attempt);
	out->folder = folder_for(benchmark->plan, out);
	out->state = RESULT_BROKEN;
	out->reason = xstrdup(fault->message);
	return result_save(out, err);
}

static void tell(const struct benchmark *benchmark, const struct result *result)
{
	AUTO_FREE char *label = result_label(result);
	AUTO_BUF text = {0};
	size_t found = 0, fixed = 0;

	EACH(bug, &result->bugs) {
		found += bug->found;
		fixed += bug->fixed;
	}
	if (result->bugs.len)
		buf_printf(&text, "found %zu and fixed %zu of %zu", found, fixed, result->bugs.len);
	else
		buf_puts(&text, result->blocked ? "a false block" : "no false block");
	buf_printf(&text, ", %ld request%s", result->usage.requests, plural((size_t)result->usage.requests));
	if (!isnan(result->usage.cost))
		buf_printf(&text, ", %s$%.4f", result->usage.cost_estimated ? "~" : "", result->usage.cost);
	if (result->reason)
		buf_printf(&text, "; incomplete: %s", result->reason);
	observer_notice(benchmark->plan->user->observer, "%s, %s: %s", result->case_name, label,
			buf_text(&text));
}

static bool has_stopped(struct benchmark *benchmark)
{
	LOCKED(&benchmark->mutex);

	return benchmark->stop.kind != 0;
}

/* After a failure no review starts, but those under way are paid for, and run to their end. */
static void work(void *context, size_t index)
{
	struct benchmark *benchmark = context;
	AUTO_RESULT result = {0};
	struct error err;

	if (has_stopped(benchmark))
		return;
	int status = do_job(benchmark, &benchmark->jobs.items[index], &result, &err);
	LOCKED(&benchmark->mutex);

	if (status < 0 && !benchmark->stop.kind)
		benchmark->stop = err;
	if (status == 0 && result.state == RESULT_SCORED) {
		benchmark->scored++;
		tell(benchmark, &result);
	}
	benchmark->ended += status == 0;
	show_progress(benchmark);
}

static int run_plan(const struct bench_plan *plan, size_t *missing, struct error *err)
{
	AUTO(benchmark_release)
	struct benchmark benchmark = {
		.plan = plan,
		.user = {.settings = plan->user->settings,
			 .halt = plan->user->halt,
			 .observer = &benchmark.observer},
		.observer = {overhear, &benchmark},
		.prepared = xalloc(plan->cases->len, sizeof(struct prepared_case)),
		.models = xalloc(plan->models->len, sizeof(struct bench_model)),
		.shared_cap = {.cap = plan->max_cost,
			       .review_cap = plan->review_cost,
			       .jobs = plan->jobs,
			       .mutex = PTHREAD_MUTEX_INITIALIZER},
		.mutex = PTHREAD_MUTEX_INITIALIZER,
	};
	AUTO_STRVEC made = {0};

	if (price_models(&benchmark, err) < 0 || case_repo_all(&benchmark, err) < 0 ||
	    sandbox_check((enum sandbox_kind)plan->user->settings->sandbox, err) < 0)
		return -1;
	bool uses_folder = !plan->dry_run || file_exists(plan->out);
	AUTO_CLOSE int lock = uses_folder ? folder_claim(plan, err) : -1;

	if (uses_folder && (lock < 0 || take_stock(&benchmark, &made, err) < 0))
		return -1;
	list_jobs(&benchmark, &made);
	announce(&benchmark);
	if (!plan->dry_run) {
		show_progress(&benchmark);
		parallel_for(benchmark.jobs.len, plan->jobs, work, &benchmark);
	}
	*missing = benchmark.jobs.len - benchmark.scored;
	if (benchmark.stop.kind)
		observer_notice(plan->user->observer, "stopped with %zu review%s still to make: %s", *missing,
				plural(*missing), benchmark.stop.message);
	return 0;
}

int plan_run(const struct bench_plan *plan, size_t *missing, struct error *err)
{
	struct bench_plan complete = *plan;
	AUTO_IMAGE image = {0};

	if (settings_open_image(&image, plan->user->settings, plan->user->halt, plan->user->observer, err) <
	    0)
		return -1;
	complete.image = image.root ? image.digest.hex : NULL;
	return run_plan(&complete, missing, err);
}
