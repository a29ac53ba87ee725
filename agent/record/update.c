/* agent/record/update.c: changes to a record while its run has several threads. */
#include "agent/record/record.h"
#include "util/parallel.h"
#include "util/redact.h"

/* One lock serves all records, which leaves each a plain value that can be zeroed and moved. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void save_quietly(const struct record *record)
{
	if (record->folder)
		record_save(record, record->folder, &(struct error){0});
}

void record_update(struct record *record, void (*change)(struct record *record))
{
	LOCKED(&lock);

	change(record);
	save_quietly(record);
}

static int gravity_of(enum suite_state state)
{
	static const int gravity[SUITE_STATE_COUNT] = {[SUITE_PASSES] = 1,
						       [SUITE_FLAKY] = 2,
						       [SUITE_FAILS_ON_BOTH] = 3,
						       [SUITE_UNEXPLAINED] = 4,
						       [SUITE_BROKEN] = 5};

	return gravity[state];
}

static void add_up_suites(struct record *record)
{
	struct test_counts sum = {0};
	AUTO_BUF words = {0};

	record->suite_state = SUITE_NOT_RUN;
	strvec_release(&record->newly_failing);
	EACH(project, &record->projects) {
		struct test_counts own = project->tests;

		if (!project->suite.words)
			continue;
		if (gravity_of(project->suite.state) > gravity_of(record->suite_state))
			record->suite_state = project->suite.state;
		sum = (struct test_counts){sum.known || own.known, sum.passed + own.passed,
					   sum.failed + own.failed, sum.skipped + own.skipped,
					   sum.affected || own.affected};
		strvec_push_all(&record->newly_failing, strvec_strings(&project->suite.newly_failing));
		buf_printf(&words, "%s%s", words.len ? "; " : "", project->suite.words);
	}
	record->tests = sum;
	replace(&record->suite, buf_take(&words));
}

void record_set_suite(struct record *record, size_t project, enum suite_state state, const char *words,
		      struct test_counts tests, const struct strvec *newly_failing)
{
	LOCKED(&lock);
	struct suite_summary *summary = &record->projects.items[project].suite;

	record->projects.items[project].tests = tests;
	summary->state = state;
	replace(&summary->words, xstrdup(words));
	strvec_release(&summary->newly_failing);
	if (newly_failing)
		strvec_push_all(&summary->newly_failing, strvec_strings(newly_failing));
	add_up_suites(record);
}

void record_add_summary(struct record *record, struct span summary)
{
	LOCKED(&lock);

	replace(&record->summary, xformat("%s%s%.*s", record->summary ? record->summary : "",
					  record->summary ? "\n" : "", SPAN_ARGS(summary)));
}

void record_add_runs(struct record *record, const struct evidence *runs)
{
	LOCKED(&lock);

	evidence_add_all(&record->runs, runs);
}

void record_set_file(struct record *record, size_t index, const char *path, const char *reason)
{
	LOCKED(&lock);

	if (index == record->files.len)
		PUSH(&record->files)->path = xstrdup(path);
	record->files.items[index].reviewed = !reason;
	replace(&record->files.items[index].reason, xstrdup(reason));
}

void record_close_proof(struct record *record, const char *id, bool passes)
{
	LOCKED(&lock);

	strvec_push(passes ? &record->fixed : &record->unclear, id);
}

void record_copy_findings(struct record *record, enum finding_source source, struct findings *out)
{
	LOCKED(&lock);

	EACH(finding, &record->findings)
		if (finding->source == source)
			*PUSH(out) = finding_copy(finding);
}

void record_replace_findings(struct record *record, enum finding_source source,
			     const struct findings *findings)
{
	LOCKED(&lock);

	for (size_t i = record->findings.len; i-- > 0;)
		if (record->findings.items[i].source == source)
			findings_remove(&record->findings, &record->findings.items[i]);
	EACH(finding, findings)
		*PUSH(&record->findings) = finding_copy(finding);
	save_quietly(record);
}

void record_checkpoint(struct record *record)
{
	LOCKED(&lock);

	save_quietly(record);
}

void record_spend(struct record *record, struct usage usage)
{
	LOCKED(&lock);

	record->usage = usage;
	save_quietly(record);
}

bool record_notice(struct record *record, const char *text)
{
	LOCKED(&lock);

	if (strvec_has(&record->notices, text))
		return false;
	strvec_push(&record->notices, text);
	return true;
}

void record_fail(struct record *record, const char *format, ...)
{
	LOCKED(&lock);
	AUTO_BUF reason = {0};

	BUF_ADD_FORMATTED(&reason, format);
	record->complete = false;
	if (!record->reason)
		record->reason = redact_dup(buf_text(&reason));
}

static bool may_replace(const struct finding *later, const struct finding *earlier)
{
	return finding_verdict(later) == VERDICT_CONFIRMED || finding_verdict(earlier) != VERDICT_CONFIRMED;
}

/* Whether the referee is done with it, even if it could not decide. */
static bool has_outcome(const struct finding *finding)
{
	return !finding_awaits_tests(finding) &&
	       (finding->judgement.verdict != VERDICT_UNJUDGED || finding->judgement.gate != GATE_NONE);
}

/* A model that mends a claim may reword it, and one whose call was unreadable may have named no file. */
static bool is_same_claim(const struct finding *earlier, const struct finding *later)
{
	bool same_path = streq(earlier->path, later->path), same_title = streq(earlier->title, later->title);

	if (earlier->judgement.verdict != VERDICT_UNJUDGED || earlier->turn >= later->turn)
		return same_path && same_title;
	return same_title || (same_path && earlier->line == later->line) ||
	       streq(earlier->path, FINDING_NO_PATH);
}

/* Of two findings that make the same claim, keeps one. The list is in the order of submission. */
static void supersede(struct findings *findings, struct finding *judged)
{
	EACH(twin, findings) {
		struct finding *earlier = MIN(twin, judged), *later = MAX(twin, judged);

		if (twin == judged || !has_outcome(twin) || twin->source != judged->source ||
		    !is_same_claim(earlier, later))
			continue;

		if (earlier->carried_from && may_replace(later, earlier))
			memcpy(later->id, earlier->id, sizeof(later->id));
		findings_remove(findings, may_replace(later, earlier) ? earlier : later);
		return;
	}
}

static void store(struct record *record, struct finding *kept, const struct finding *finding)
{
	finding_release(kept);
	*kept = finding_copy(finding);
	if (has_outcome(kept))
		supersede(&record->findings, kept);
	save_quietly(record);
}

void record_put(struct record *record, const struct finding *finding)
{
	LOCKED(&lock);
	struct finding *kept = findings_find(&record->findings, finding->id);

	if (kept && (!may_replace(finding, kept) ||
		     (kept->carried_from && finding_verdict(kept) == VERDICT_CONFIRMED)))
		return;
	store(record, kept ? kept : PUSH(&record->findings), finding);
}

void record_revise(struct record *record, const struct finding *finding)
{
	LOCKED(&lock);
	struct finding *kept = findings_find(&record->findings, finding->id);

	if (kept)
		store(record, kept, finding);
}
