#include "bench/summary.h"

#include "bench/folder.h"
#include "bench/value.h"
#include "util/lookup.h"
#include "util/walk.h"

#define Z_95 1.959963984540054

struct rate rate_of(size_t hits, size_t trials)
{
	if (!trials)
		return (struct rate){NAN, NAN, NAN};
	double n = (double)trials, share = (double)hits / n, spread = Z_95 * Z_95 / n;
	double centre = (share + spread / 2) / (1 + spread);
	double margin = sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread);

	return (struct rate){share, hits ? centre - margin : 0, hits < trials ? centre + margin : 1};
}

void summary_release(struct summary *summary)
{
	EACH(row, &summary->rows) {
		free(row->label);
		free(row->cells);
	}
	free(summary->rows.items);
	free(summary->value_reason);
	strvec_release(&summary->cases);
	strvec_release(&summary->notes);
	results_release(&summary->results);
	*summary = (struct summary){0};
}

static int load_folder(struct results *out, const char *folder, struct error *err)
{
	AUTO_STRVEC benchmarks = {0};

	walk_find(&benchmarks, folder, FOLDER_FILE);
	if (!benchmarks.len)
		return error_set(
			err, ERROR_INPUT,
			"%s holds no benchmark; name a folder that `assay bench run --out` has filled",
			folder);
	EACH(benchmark, &benchmarks) {
		AUTO_FREE char *path = xformat("%s/" FOLDER_FILE, *benchmark);
		AUTO_JSON *json = NULL;

		if (json_load(&json, path, FOLDER_FORMAT, err) < 0 || results_load(out, *benchmark, err) < 0)
			return -1;
	}
	return 0;
}

/* The more that a result says, the sooner; the id makes the choice independent of the folders' order. */
static int most_telling_first(const void *left, const void *right)
{
	static const int rank[RESULT_STATE_COUNT] = {[RESULT_UNFINISHED] = 1, [RESULT_BROKEN] = 2};
	const struct result *a = left, *b = right;

	if (a->state != b->state)
		return rank[a->state] - rank[b->state];
	return a->complete != b->complete ? b->complete - a->complete : strcmp(a->id, b->id);
}

static bool is_new(struct lookup *seen, const char *key, size_t index)
{
	return *lookup_add(seen, span_of(key), index) == index;
}

/* Two folders may hold copies of one attempt, or each its own attempt at one review. */
static void drop_repeats(struct summary *summary)
{
	struct results *results = &summary->results;
	AUTO_RESULTS dropped = {0};
	AUTO_STRVEC slots = {0};
	AUTO_LOOKUP ids = {0};
	AUTO_LOOKUP filled = {0};
	size_t kept = 0, rivals = 0;

	for (size_t i = 0; i < results->len; i++) {
		struct result result = results->items[i];

		strvec_adopt(&slots, result_slot(&result));
		bool copy = !is_new(&ids, result.id, i);
		bool rival =
			!copy && result.state != RESULT_UNFINISHED && !is_new(&filled, slots.items[i], i);

		rivals += rival && result.state == RESULT_SCORED;
		if (copy || rival)
			*PUSH(&dropped) = result;
		else
			results->items[kept++] = result;
	}
	results->len = kept;
	if (rivals)
		strvec_pushf(&summary->notes,
			     "Left out: %zu review%s of a model, case and run that another folder has too.",
			     rivals, plural(rivals));
}

static int check_comparable(const struct results *results, struct error *err)
{
	AUTO_STRVEC labels = {0};
	AUTO_LOOKUP by_case = {0};
	AUTO_LOOKUP by_label = {0};

	for (size_t i = 0; i < results->len && results->items[i].state == RESULT_SCORED; i++) {
		const struct result *result = &results->items[i];

		strvec_adopt(&labels, result_label(result));
		const struct result *same_case =
			&results->items[*lookup_add(&by_case, span_of(result->case_name), i)];
		const struct result *same_label =
			&results->items[*lookup_add(&by_label, span_of(labels.items[i]), i)];

		if (!streq(same_case->case_digest, result->case_digest))
			return error_set(
				err, ERROR_INPUT,
				"%s and %s ran different versions of the case %s; report on them apart",
				same_case->folder, result->folder, result->case_name);
		if (!streq(same_label->conditions, result->conditions))
			return error_set(err, ERROR_INPUT,
					 "%s and %s ran %s with different settings; report on them apart",
					 same_label->folder, result->folder, labels.items[i]);
	}
	return 0;
}

static void list_cases(struct summary *summary)
{
	AUTO_LOOKUP listed = {0};
	AUTO_LOOKUP broken = {0};

	for (size_t i = 0; i < summary->results.len; i++) {
		const struct result *result = &summary->results.items[i];

		if (result->state == RESULT_SCORED && is_new(&listed, result->case_name, i))
			strvec_push(&summary->cases, result->case_name);
		if (result->state == RESULT_BROKEN && !lookup_find(&listed, span_of(result->case_name)) &&
		    is_new(&broken, result->case_name, i))
			strvec_pushf(&summary->notes, "The case %s is left out: %s.", result->case_name,
				     result->reason ? result->reason : "no reason was kept");
	}
	strvec_sort(&summary->cases);
}

static bool belongs(const struct result *result, const struct row *row)
{
	return result->diff_only == row->first->diff_only && streq(result->model, row->first->model);
}

static struct row *row_for(struct summary *summary, const struct result *result)
{
	EACH(row, &summary->rows)
		if (belongs(result, row))
			return row;
	struct row *row = PUSH(&summary->rows);

	row->label = result_label(result);
	row->first = result;
	row->cells = xalloc(summary->cases.len, sizeof(*row->cells));
	return row;
}

static void tally_add(struct tally *tally, const struct result *result)
{
	usage_add(&tally->usage, &result->usage);
	if (result->state != RESULT_SCORED)
		return;
	tally->reviews++;
	tally->incomplete += !result->complete;
	tally->controls += !result->bugs.len;
	tally->false_blocks += !result->bugs.len && result->blocked;
	EACH(bug, &result->bugs) {
		tally->bugs++;
		tally->found += bug->found;
		tally->fixed += bug->fixed;
	}
}

static void add_up(struct summary *summary)
{
	AUTO_LOOKUP places = {0};

	for (size_t i = 0; i < summary->cases.len; i++)
		lookup_add(&places, span_of(summary->cases.items[i]), i);
	EACH(result, &summary->results) {
		if (result->state == RESULT_BROKEN)
			continue;
		struct row *row = row_for(summary, result);
		const size_t *place = lookup_find(&places, span_of(result->case_name));

		tally_add(&row->total, result);
		if (place)
			tally_add(&row->cells[*place], result);
		for (int gate = GATE_SHAPE; result->state == RESULT_SCORED && gate < GATE_COUNT; gate++)
			row->stopped[gate] += (size_t)result->stopped[gate];
	}
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), ascending);
	return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

static double ratio(double amount, double count)
{
	return count > 0 ? amount / count : NAN;
}

static void work_out(struct row *row, const struct results *results)
{
	const struct usage *usage = &row->total.usage;
	AUTO_FREE double *seconds = xalloc(row->total.reviews + 1, sizeof(double));
	AUTO_FREE double *requests = xalloc(row->total.reviews + 1, sizeof(double));
	size_t count = 0;

	EACH(result, results) {
		if (result->state != RESULT_SCORED || !belongs(result, row))
			continue;
		row->total_seconds += result->seconds;
		seconds[count] = result->seconds;
		requests[count++] = (double)result->usage.requests;
	}
	row->median_seconds = median(seconds, count);
	row->median_requests = median(requests, count);
	row->cost_per_review = ratio(usage->cost, (double)row->total.reviews);
	row->cost_per_bug = ratio(usage->cost, (double)row->total.found);
	row->cache_hit_rate = ratio((double)usage->cached_tokens, (double)usage->input_tokens);
}

double row_fixed_share(const struct row *row)
{
	return row->total.bugs ? (double)row->total.fixed / (double)row->total.bugs : 0;
}

static int best_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int by_fixes = (row_fixed_share(a) < row_fixed_share(b)) - (row_fixed_share(a) > row_fixed_share(b));

	return by_fixes ? by_fixes : strcmp(a->label, b->label);
}

bool rows_cover_the_same(const struct summary *summary, const struct row *a, const struct row *b)
{
	for (size_t i = 0; i < summary->cases.len; i++)
		if (a->cells[i].reviews * b->total.reviews != b->cells[i].reviews * a->total.reviews)
			return false;
	return true;
}

static void rank(struct summary *summary)
{
	bool even = true;

	if (summary->rows.len)
		qsort(summary->rows.items, summary->rows.len, sizeof(struct row), best_first);
	value_choose(summary);
	EACH(row, &summary->rows)
		even &= rows_cover_the_same(summary, summary->rows.items, row);
	if (!even)
		strvec_push(
			&summary->notes,
			"The models have not all reviewed the same cases, so their figures are not comparable yet.");
}

int summary_load(struct summary *out, const char *const *folders, struct error *err)
{
	for (; *folders; folders++)
		if (load_folder(&out->results, *folders, err) < 0)
			return -1;
	if (out->results.len)
		qsort(out->results.items, out->results.len, sizeof(struct result), most_telling_first);
	if (check_comparable(&out->results, err) < 0)
		return -1;
	drop_repeats(out);
	list_cases(out);
	add_up(out);
	EACH(row, &out->rows)
		work_out(row, &out->results);
	rank(out);
	return 0;
}
