#include "agent/lab/meter.h"

#include "project/file_kind.h"
#include "project/file_use.h"
#include "project/language.h"
#include "util/diff.h"
#include "util/parallel.h"
#include "util/text.h"

/* The list of files reaches the sandbox in a variable, with the tools. Files beyond it are unmeasured. */
#define LIST_BYTES (48 * KIB)
#define RANGE_BYTES 12

/* How much the model is told. */
#define DESCRIBED_FILES 20
#define DESCRIBED_RANGES 20

/* A changed source, outside tests, that has added lines. */
struct metered_source {
	const struct coverage_tool *tool;
	const struct project *tester; /* whose suite answers for it; may be NULL */
	bool has_suite;
	bool suite_measured, proof_measured; /* to the end of the run */
};

/* The arrays run in parallel, and a file's number is its place in them. */
struct meter {
	struct lab *lab;
	struct strvec unmeasurable;
	struct digest key; /* of the paths and the added lines */

	pthread_mutex_t mutex; /* guards what changes in the rest */
	ARRAY(struct metered_source) sources;
	struct measured_files by_suites, by_proofs;
	bool one_suite; /* the user's own command answers for every project */
};

/* A name alone is not enough, since a product may have a file called test_runner.py. */
static bool is_test(struct fileset *head, const char *path)
{
	return path_is_test(path) && (path_test_folder(path).len || path_is_for_runner(path) ||
				      file_defines_tests(path, fileset_read(head, path)) ||
				      !file_use_of(head, path, NULL).by_product);
}

static void add_source(struct meter *meter, const struct measured_file *file,
		       const struct coverage_tool *tool)
{
	struct metered_source *source = PUSH(&meter->sources);

	source->tool = tool;
	if (lab_tester(&source->tester, meter->lab, file->path, &(struct error){0}) < 0)
		source->tester = NULL;
	const char *suite = source->tester ? lab_stack(meter->lab, source->tester, SIDE_HEAD)->test : NULL;

	source->has_suite = suite && *suite;
	measured_files_add(&meter->by_suites, file);
	measured_files_add(&meter->by_proofs, file);
}

/* `*room` is how many bytes the list of files may still take. */
static void add_file(struct meter *meter, const struct changed_file *changed, struct fileset trees[2],
		     size_t *room)
{
	struct span text = fileset_read(&trees[SIDE_HEAD], changed->path);
	const struct coverage_tool *tool = coverage_tool_for(changed->path, text);
	AUTO_DIFFERENCES differences = {0};
	AUTO_MEASURED_FILES one = {0};
	struct measured_file *file = PUSH(&one);

	diff_lines(&differences, fileset_read(&trees[SIDE_BASE], changed->old_path ?: changed->path), text);
	*file = (struct measured_file){.path = changed->path, .number = meter->sources.len};
	EACH(difference, &differences)
		for (size_t i = 0; i < difference->new_count; i++)
			PUSH(&file->lines)->number = difference->new_line + i + 1;
	size_t size = 2 * strlen(SANDBOX_REPO) + strlen(file->path) + differences.len * RANGE_BYTES;

	if (file->lines.len && tool && size <= *room) {
		*room -= size;
		add_source(meter, file, tool);
	} else if (file->lines.len) {
		strvec_push(&meter->unmeasurable, file->path);
	}
}

static struct digest key_of(const struct measured_files *files)
{
	struct hasher hasher = hasher_start();

	EACH(file, files) {
		AUTO_BUF numbers = {0};

		EACH(line, &file->lines)
			buf_printf(&numbers, "%zu ", line->number);
		hasher_add_all(&hasher, STRINGS(file->path, buf_text(&numbers)));
	}
	return hasher_finish(&hasher);
}

static int add_files(struct meter *meter, const struct change *change, struct fileset trees[2],
		     struct error *err)
{
	size_t room = LIST_BYTES;

	if (lab_files(meter->lab, SIDE_BASE, &trees[SIDE_BASE], err) < 0 ||
	    lab_files(meter->lab, SIDE_HEAD, &trees[SIDE_HEAD], err) < 0)
		return -1;
	EACH(file, &change->files)
		if (file->status != 'D' && file->treatment != FILE_SUMMARISED && language_of(file->path) &&
		    !is_test(&trees[SIDE_HEAD], file->path))
			add_file(meter, file, trees, &room);
	meter->key = key_of(&meter->by_suites);
	return fileset_check(&trees[SIDE_BASE], err) < 0 ? -1 : fileset_check(&trees[SIDE_HEAD], err);
}

struct meter *meter_open(struct lab *lab, const struct change *change)
{
	struct meter *meter = xalloc(1, sizeof(*meter));
	struct fileset trees[2] = {0};

	*meter = (struct meter){.lab = lab, .mutex = PTHREAD_MUTEX_INITIALIZER};
	if (add_files(meter, change, trees, &(struct error){0}) < 0 || !meter->sources.len)
		meter_release(&meter);
	fileset_release(&trees[SIDE_BASE]);
	fileset_release(&trees[SIDE_HEAD]);
	return meter;
}

void meter_release(struct meter **meter)
{
	if (!*meter)
		return;
	strvec_release(&(*meter)->unmeasurable);
	free((*meter)->sources.items);
	measured_files_release(&(*meter)->by_suites);
	measured_files_release(&(*meter)->by_proofs);
	free(TAKE(*meter));
}

/* A suite is not slowed for the files of another project in another language, which it will hardly run. */
static bool concerns(const struct trial *trial, const struct metered_source *source, const char *path)
{
	const struct language *language = trial->project ? trial->project->language : NULL;

	if (trial->edits && edits_find(trial->edits, path))
		return false;
	return !language || source->tester == trial->project || source->tool == language->coverage;
}

/* Appends the files that a tool measures in a trial. */
static void choose_files(struct measured_files *out, const struct trial *trial,
			 const struct coverage_tool *tool)
{
	struct meter *meter = trial->meter;
	LOCKED(&meter->mutex);

	EACH(file, &meter->by_suites) {
		const struct metered_source *source = &meter->sources.items[file->number];

		if (source->tool == tool && concerns(trial, source, file->path))
			measured_files_add(out, file);
	}
}

/* `whole` is false if the run was cut short. */
static void tally(const struct trial *trial, const struct measured_files *files, bool whole)
{
	struct meter *meter = trial->meter;
	struct measured_files *sum = trial->is_suite ? &meter->by_suites : &meter->by_proofs;
	LOCKED(&meter->mutex);

	meter->one_suite |= trial->is_suite && !trial->project;
	EACH(file, files) {
		struct metered_source *source = &meter->sources.items[file->number];

		measured_file_merge(&sum->items[file->number], file);
		if (!whole || !file->listed)
			continue;
		source->proof_measured |= !trial->is_suite;
		source->suite_measured |=
			trial->is_suite && (!trial->project || source->tester == trial->project);
	}
}

static void read_run(const struct trial *trial, const struct sandbox_result *result)
{
	AUTO_FILESET tree = {0};

	if (lab_files(trial->meter->lab, SIDE_HEAD, &tree, &(struct error){0}) < 0)
		return;
	for (const struct language *const *each = languages; *each; each++) {
		struct coverage_run run = {(*each)->coverage, SANDBOX_REPO, &tree, trial->edits,
					   &result->files};
		AUTO_MEASURED_FILES files = {0};

		choose_files(&files, trial, run.tool);
		if (!files.len)
			continue;
		run.tool->read(&files, &run);
		if (fileset_check(&tree, &(struct error){0}) == 0)
			tally(trial, &files, !result->timed_out);
	}
}

int meter_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err)
{
	struct trial asking = *trial;
	AUTO_STRVEC globs = {0};
	AUTO_BUF script = {0};

	if (!trial->meter || trial->side != SIDE_HEAD || trial->with_fix)
		return lab_run(lab, trial, out, err);
	buf_add(&script, span_of(trial->script));
	strvec_push_all(&globs, trial->collect);
	for (const struct language *const *each = languages; *each; each++) {
		AUTO_MEASURED_FILES files = {0};

		choose_files(&files, trial, (*each)->coverage);
		if (files.len)
			coverage_ask(&script, &globs, (*each)->coverage, &files, SANDBOX_REPO,
				     !trial->is_suite);
	}
	asking.script = script.data;
	asking.collect = strvec_strings(&globs);
	if (lab_run(lab, &asking, out, err) < 0)
		return -1;
	read_run(trial, out);
	return 0;
}

void meter_distrust(struct meter *meter, const struct project *project)
{
	if (!meter)
		return;
	LOCKED(&meter->mutex);

	EACH(file, &meter->by_suites)
		file->doubtful |= meter->one_suite || meter->sources.items[file->number].tester == project;
}

/* Unless all that could run a file was `measured`, it counts only if each of its lines ran. */
static void count_file(struct coverage *out, const struct measured_file *file, bool measured)
{
	struct missed_lines missed = {0};
	size_t executed = 0;

	EACH(line, &file->lines) {
		executed += line->ran;
		if (line->is_code && !line->ran)
			*PUSH(&missed.lines) = line->number;
	}
	if (!file->listed || (missed.lines.len && (file->doubtful || !measured))) {
		strvec_push(&out->unmeasured, file->path);
		free(missed.lines.items);
		return;
	}
	out->known = true;
	out->executed += executed;
	out->lines += executed + missed.lines.len;
	if (missed.lines.len) {
		missed.path = xstrdup(file->path);
		*PUSH(&out->missed) = missed;
	}
}

void meter_result(struct coverage *out, struct meter *meter)
{
	AUTO_MEASURED_FILES sum = {0};

	if (!meter)
		return;
	LOCKED(&meter->mutex);

	for (size_t i = 0; i < meter->sources.len; i++) {
		const struct metered_source *source = &meter->sources.items[i];
		bool proofs_suffice = source->proof_measured && !source->has_suite && !meter->one_suite;

		measured_files_add(&sum, &meter->by_suites.items[i]);
		measured_file_merge(&sum.items[i], &meter->by_suites.items[i]);
		measured_file_merge(&sum.items[i], &meter->by_proofs.items[i]);
		count_file(out, &sum.items[i], source->suite_measured || proofs_suffice);
	}
	strvec_push_all(&out->unmeasured, strvec_strings(&meter->unmeasurable));
	strvec_sort(&out->unmeasured);
	/* To say "0 of 0" would hide that all the code is in the files that were not measured. */
	if (!out->known || (!out->lines && out->unmeasured.len))
		coverage_release(out);
}

bool meter_describe(struct buf *out, struct meter *meter)
{
	AUTO_COVERAGE coverage = {0};

	meter_result(&coverage, meter);
	if (!coverage.missed.len)
		return false;
	buf_printf(out, "The tests ran %zu of %zu added lines. No test ran these:\n", coverage.executed,
		   coverage.lines);
	for (size_t i = 0; i < MIN(coverage.missed.len, DESCRIBED_FILES); i++) {
		text_one_line(out, span_of(coverage.missed.items[i].path));
		buf_puts(out, ": ");
		missed_lines_describe(out, &coverage.missed.items[i], DESCRIBED_RANGES);
		buf_putc(out, '\n');
	}
	if (coverage.missed.len > DESCRIBED_FILES)
		buf_printf(out, "and lines in %zu more file%s\n", coverage.missed.len - DESCRIBED_FILES,
			   plural(coverage.missed.len - DESCRIBED_FILES));
	return true;
}

/* A stored file has a character for each added line. */
enum {
	STORED_NO_CODE = '.',
	STORED_MISSED = '-',
	STORED_RAN = '+',
};

void meter_to_json(cJSON *json, struct meter *meter)
{
	if (!meter)
		return;
	LOCKED(&meter->mutex);
	cJSON *stored = json_add_object(json, "coverage");

	json_add_text(stored, "key", meter->key.hex);
	cJSON *files = json_add_array(stored, "files");

	EACH(file, &meter->by_suites) {
		const struct metered_source *source = &meter->sources.items[file->number];
		cJSON *entry = json_add_object(files, NULL);
		AUTO_BUF lines = {0};

		EACH(line, &file->lines)
			buf_putc(&lines, (char)(line->ran	? STORED_RAN
						: line->is_code ? STORED_MISSED
								: STORED_NO_CODE));
		json_add_text(entry, "lines", file->listed ? buf_text(&lines) : NULL);
		json_add_bool(entry, "doubtful", file->doubtful);
		json_add_bool(entry, "measured", source->suite_measured);
	}
}

static void add_stored(struct meter *meter, struct measured_file *sum, const cJSON *entry)
{
	struct span lines = span_of(json_text(entry, "lines"));
	AUTO_MEASURED_FILES one = {0};

	measured_files_add(&one, sum);
	one.items->listed = lines.len == sum->lines.len;
	one.items->doubtful = json_is_true(entry, "doubtful");
	for (size_t i = 0; one.items->listed && i < lines.len; i++) {
		one.items->lines.items[i].is_code = lines.data[i] != STORED_NO_CODE;
		one.items->lines.items[i].ran = lines.data[i] == STORED_RAN;
	}
	measured_file_merge(sum, one.items);
	meter->sources.items[sum->number].suite_measured |= json_is_true(entry, "measured");
}

bool meter_add_json(struct meter *meter, const cJSON *json)
{
	const cJSON *stored = json_get(json, "coverage");

	if (!meter)
		return true;
	if (!streq(json_text(stored, "key"), meter->key.hex))
		return false;
	LOCKED(&meter->mutex);

	EACH(file, &meter->by_suites)
		add_stored(meter, file, cJSON_GetArrayItem(json_get(stored, "files"), (int)file->number));
	return true;
}
