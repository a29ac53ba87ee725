#include "agent/referee/fix_tests.h"

#include "patch/patch.h"
#include "util/parallel.h"

/* How long a whole suite waits for the proofs that are still running. */
#define GATHER_SECONDS 10

/* How some edits did on some suites. */
struct memo {
	struct digest key;
	pthread_mutex_t mutex; /* held while they are tried */
	bool known;
	struct suite_ruling ruling;
};

struct started_fix {
	struct fix_tests *tests;
	struct edits fix;
	struct digest key;
	bool needs_whole; /* suite, of some project */
	struct task task;

	/* The tests' mutex guards these. */
	bool joins_others; /* it needs one, and no run with the others has gone wrong yet */
	const struct suite_ruling *ruling;
	struct error problem; /* its kind is 0 unless the lab failed */
};

struct started_fixes {
	struct started_fix **items;
	size_t len;
};

/* A proof that looks like a test. Only its membership changes, which the tests' mutex guards. */
struct candidate {
	struct edits fix, proof;
	char *command;
	struct rider rider;
};

struct fix_tests {
	struct suites *suites;
	struct halt halt;
	struct halt joint_halt;	     /* ends a run of several fixes, when there is one more to add */
	pthread_mutex_t joint_mutex; /* held for such a run */

	pthread_mutex_t mutex; /* guards the rest */
	pthread_cond_t changed;
	size_t expected;
	struct started_fixes started;
	ARRAY(struct memo *) memos;
	ARRAY(struct candidate *) candidates;
	struct strvec passing, failing; /* keys of proofs with fixes */
};

struct fix_tests *fix_tests_open(struct suites *suites)
{
	struct fix_tests *tests = xalloc(1, sizeof(*tests));

	*tests = (struct fix_tests){suites, .joint_halt.parent = &tests->halt,
				    .joint_mutex = PTHREAD_MUTEX_INITIALIZER,
				    .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
	return tests;
}

void fix_tests_stop(struct fix_tests *tests)
{
	tests->halt.requested = true;
	EACH(started, &tests->started)
		task_wait(&(*started)->task);
}

void fix_tests_release(struct fix_tests **tests)
{
	AUTO_FREE struct fix_tests *own = TAKE(*tests);

	if (!own)
		return;
	fix_tests_stop(own);
	EACH(started, &own->started) {
		edits_release(&(*started)->fix);
		free(*started);
	}
	EACH(memo, &own->memos) {
		suite_ruling_release(&(*memo)->ruling);
		free(*memo);
	}
	EACH(candidate, &own->candidates) {
		edits_release(&(*candidate)->fix);
		edits_release(&(*candidate)->proof);
		free((*candidate)->command);
		free(*candidate);
	}
	array_release(&own->candidates);
	strvec_release(&own->passing);
	strvec_release(&own->failing);
	array_release(&own->started);
	array_release(&own->memos);
}

/* The same files give the same key, in whatever order the fixes were merged. */
static struct digest key_of(const struct edits *fix)
{
	AUTO_STRVEC files = {0};

	EACH(edit, fix)
		strvec_pushf(&files, "%d %d %s %s", edit->after.exists, edit->after.executable,
			     digest_of(buf_span(&edit->after.bytes)).hex, edit->path);
	strvec_sort(&files);
	return digest_of_all(strvec_strings(&files));
}

static int choose_suites(struct suite_list *out, struct fix_tests *tests, const struct edits *fix,
			 bool affected_only, struct error *err)
{
	if (suites_for_edits(out, tests->suites, fix, err) < 0)
		return -1;
	EACH(suite, out)
		if (affected_only && suite_narrow(suite, &tests->suites->narrowed, *suite, fix, err) < 0)
			return -1;
	return 0;
}

/* If the suites cannot be chosen, the fix's own run will say why. */
static bool needs_whole_suite(struct fix_tests *tests, const struct edits *fix)
{
	AUTO_SUITE_LIST suites = {0};

	if (choose_suites(&suites, tests, fix, true, &(struct error){0}) < 0)
		return false;
	EACH(suite, &suites)
		if (!suite_is_narrowed(*suite))
			return true;
	return false;
}

static struct memo *find_memo(struct fix_tests *tests, const struct edits *fix,
			      const struct suite_list *suites)
{
	LOCKED(&tests->mutex);
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, span_of(key_of(fix).hex));
	EACH(suite, suites)
		hasher_add(&hasher, (struct span){(const char *)suite, sizeof(void *)});
	struct digest key = hasher_finish(&hasher);

	EACH(memo, &tests->memos)
		if (streq((*memo)->key.hex, key.hex))
			return *memo;
	struct memo *memo = *PUSH(&tests->memos) = xalloc(1, sizeof(*memo));

	*memo = (struct memo){key, PTHREAD_MUTEX_INITIALIZER};
	return memo;
}

static bool holds(const struct edits *all, const struct edits *part)
{
	AUTO_EDITS both = {0};

	edits_add_all(&both, all);
	return edits_merge(&both, part) && streq(key_of(&both).hex, key_of(all).hex);
}

static struct digest key_of_proof(const char *command, const struct edits *proof, const struct edits *fix)
{
	return digest_of_all(STRINGS(command, key_of(proof).hex, key_of(fix).hex));
}

/* A merge does not show that it holds a fix whose lines touch another's. The caller holds the mutex. */
static bool mends(const struct fix_tests *tests, const struct edits *fix, const struct candidate *candidate)
{
	return strvec_has(&tests->passing, key_of_proof(candidate->command, &candidate->proof, fix).hex) ||
	       holds(fix, &candidate->fix);
}

/* Only a whole suite can, after the tests that the fix reaches have ruled on it without any proof. */
static bool can_carry_riders(struct fix_tests *tests, const struct edits *fix, bool affected_only)
{
	return !affected_only && !needs_whole_suite(tests, fix);
}

/* A later proof goes first, as it may replace an earlier one of the same name. */
static void choose_riders(struct riders *out, struct fix_tests *tests, const struct edits *fix)
{
	LOCKED(&tests->mutex);

	for (size_t i = tests->candidates.len; i-- > 0;) {
		const struct candidate *candidate = tests->candidates.items[i];

		if (!candidate->rider.membership && mends(tests, fix, candidate))
			riders_add(out, candidate->rider, fix);
	}
}

static void learn_from_riders(struct fix_tests *tests, const struct riders *riders)
{
	LOCKED(&tests->mutex);

	EACH(rider, riders)
		EACH(candidate, &tests->candidates)
			if (rider->membership && rider->files == &(*candidate)->proof)
				(*candidate)->rider = *rider;
}

static int rule_on(const struct suite_ruling **out, struct fix_tests *tests, const struct edits *fix,
		   bool affected_only, const struct halt *halt, struct error *err)
{
	AUTO_SUITE_LIST suites = {0};

	if (choose_suites(&suites, tests, fix, affected_only, err) < 0)
		return -1;
	struct memo *memo = find_memo(tests, fix, &suites);
	LOCKED(&memo->mutex);

	if (!memo->known) {
		AUTO_RIDERS riders = {0};

		if (can_carry_riders(tests, fix, affected_only))
			choose_riders(&riders, tests, fix);
		suite_ruling_release(&memo->ruling);
		if (suites_judge_fix(&memo->ruling, &suites, fix, &riders, halt, err) < 0)
			return -1;
		learn_from_riders(tests, &riders);
	}
	memo->known = true;
	*out = &memo->ruling;
	return 0;
}

int fix_tests_run(const struct suite_ruling **out, struct fix_tests *tests, const struct edits *fix,
		  bool affected_only, struct error *err)
{
	return rule_on(out, tests, fix, affected_only, NULL, err);
}

int fix_tests_try_proofs(struct fix_tests *tests, const struct edits *fix, struct error *err)
{
	AUTO_SUITE_LIST suites = {0};
	AUTO_RIDERS riders = {0};

	choose_riders(&riders, tests, fix);
	if (!riders.len || can_carry_riders(tests, fix, tests->suites->options.affected_only))
		return 0;
	if (choose_suites(&suites, tests, fix, true, err) < 0)
		return -1;
	EACH(suite, &suites)
		if (suite_try_riders(*suite, &tests->suites->narrowed, fix, &riders, err) < 0)
			return -1;
	learn_from_riders(tests, &riders);
	return 0;
}

void fix_tests_expect(struct fix_tests *tests)
{
	LOCKED(&tests->mutex);

	tests->expected++;
}

void fix_tests_expect_no_more(struct fix_tests *tests)
{
	LOCKED(&tests->mutex);

	tests->expected--;
	pthread_cond_broadcast(&tests->changed);
}

/*
 * Merges `own` with all the other fixes that it can, even those that have passed, since the combined patch
 * then needs no further run. A later fix goes first, as it may replace an earlier one. False if `own` needs
 * no such run.
 */
static bool gather(struct started_fixes *members, struct edits *merged, struct started_fix *own)
{
	struct fix_tests *tests = own->tests;
	struct halt patience = {.deadline = clock_seconds() + GATHER_SECONDS, .parent = &tests->halt};
	LOCKED(&tests->mutex);

	while (!own->ruling && tests->expected && halt_check(&patience, &(struct error){0}) == 0)
		condition_wait(&tests->changed, &tests->mutex);
	if (own->ruling || !own->joins_others)
		return false;
	tests->joint_halt.requested = false;
	edits_add_all(merged, &own->fix);
	*PUSH(members) = own;
	for (size_t i = tests->started.len; i-- > 0;) {
		struct started_fix *other = tests->started.items[i];

		if (other != own && other->joins_others && edits_merge(merged, &other->fix))
			*PUSH(members) = other;
	}
	return true;
}

/* Only runs of their own can tell which of several fixes broke the suite, or mended it. */
static void share_ruling(const struct started_fixes *members, const struct suite_ruling *ruling)
{
	struct fix_tests *tests = members->items[0]->tests;
	bool holds_for_each = members->len == 1 || (!ruling->broken && !ruling->mended);
	LOCKED(&tests->mutex);

	EACH(member, members) {
		if ((*member)->ruling)
			continue;
		(*member)->ruling = holds_for_each ? ruling : NULL;
		(*member)->joins_others = holds_for_each && !ruling->broken;
	}
	pthread_cond_broadcast(&tests->changed);
}

static int try_with_others(struct started_fix *own, struct error *err)
{
	struct fix_tests *tests = own->tests;
	LOCKED(&tests->joint_mutex);

	for (;;) {
		AUTO(array_release) struct started_fixes members = {0};
		AUTO_EDITS merged = {0};
		const struct suite_ruling *ruling;

		if (!gather(&members, &merged, own))
			return 0;
		if (rule_on(&ruling, tests, &merged, true, &tests->joint_halt, err) == 0)
			share_ruling(&members, ruling);
		else if (!tests->joint_halt.requested || tests->halt.requested)
			return -1;
	}
}

static const struct suite_ruling *ruling_of(struct started_fix *own)
{
	LOCKED(&own->tests->mutex);

	return own->ruling;
}

static void test_fix(void *context)
{
	struct started_fix *own = context;
	struct fix_tests *tests = own->tests;
	struct error err;
	int status = own->needs_whole ? try_with_others(own, &err) : 0;
	const struct suite_ruling *ruling = ruling_of(own);

	if (status == 0 && !ruling)
		status = rule_on(&ruling, tests, &own->fix, true, &tests->halt, &err);
	LOCKED(&tests->mutex);

	own->ruling = ruling;
	if (status < 0)
		own->problem = err;
	pthread_cond_broadcast(&tests->changed);
}

/* The caller holds the mutex. */
static struct started_fix *find_started(const struct fix_tests *tests, struct digest key)
{
	EACH(started, &tests->started)
		if (streq((*started)->key.hex, key.hex))
			return *started;
	return NULL;
}

/* NULL if the same fix is there already. */
static struct started_fix *add_fix(struct fix_tests *tests, const struct edits *fix, bool needs_whole)
{
	struct digest key = key_of(fix);
	LOCKED(&tests->mutex);

	if (find_started(tests, key))
		return NULL;
	struct started_fix *own = *PUSH(&tests->started) = xalloc(1, sizeof(*own));

	*own = (struct started_fix){tests, .key = key, .needs_whole = needs_whole,
				    .joins_others = needs_whole};
	edits_add_all(&own->fix, fix);
	if (needs_whole)
		tests->joint_halt.requested = true;
	return own;
}

/* The user may have committed a carried proof by now, and what was learnt of it is stored. */
static void add_candidate(struct fix_tests *tests, const struct finding *finding)
{
	const struct edit *test = finding->carried_from ? NULL : rider_test_of(finding);

	if (!test)
		return;
	LOCKED(&tests->mutex);
	struct candidate *own = *PUSH(&tests->candidates) = xalloc(1, sizeof(*own));

	edits_add_all(&own->fix, &finding->fix);
	edits_add_all(&own->proof, &finding->proof);
	own->command = xstrdup(finding->test_command);
	own->rider = (struct rider){&own->proof, edits_find(&own->proof, test->path)};
}

void fix_tests_prepare(struct fix_tests *tests, const struct edits *fix)
{
	needs_whole_suite(tests, fix);
}

void fix_tests_start(struct fix_tests *tests, const struct finding *finding)
{
	add_candidate(tests, finding);
	struct started_fix *own = add_fix(tests, &finding->fix, needs_whole_suite(tests, &finding->fix));

	if (own)
		task_start(&own->task, test_fix, own);
}

enum membership fix_tests_membership(struct fix_tests *tests, const struct finding *finding)
{
	struct digest key = key_of(&finding->proof);
	LOCKED(&tests->mutex);

	EACH(candidate, &tests->candidates)
		if ((*candidate)->rider.membership && streq(key_of(&(*candidate)->proof).hex, key.hex) &&
		    holds(&finding->fix, &(*candidate)->fix))
			return (*candidate)->rider.membership;
	return rider_test_of(finding) ? finding->judgement.in_suite : MEMBERSHIP_NO;
}

int fix_tests_await(const struct suite_ruling **out, struct fix_tests *tests, const struct edits *fix,
		    const struct halt *patience, struct error *err)
{
	struct digest key = key_of(fix);
	LOCKED(&tests->mutex);
	const struct started_fix *own = find_started(tests, key);

	while (!own->ruling && !own->problem.kind && halt_check(patience, &(struct error){0}) == 0)
		condition_wait(&tests->changed, &tests->mutex);
	*out = own->ruling;
	if (!own->problem.kind)
		return 0;
	*err = own->problem;
	return -1;
}

void fix_tests_remember(struct fix_tests *tests, const struct finding *finding, const struct edits *fix,
			bool passes)
{
	struct digest key = key_of_proof(finding->test_command, &finding->proof, fix);
	LOCKED(&tests->mutex);

	strvec_push(passes ? &tests->passing : &tests->failing, key.hex);
}

bool fix_tests_recall(bool *passes, struct fix_tests *tests, const struct finding *finding,
		      const struct edits *fix)
{
	struct digest key = key_of_proof(finding->test_command, &finding->proof, fix);
	LOCKED(&tests->mutex);

	*passes = strvec_has(&tests->passing, key.hex);
	return *passes || strvec_has(&tests->failing, key.hex);
}
