#include "agent/referee/fix_tests.h"

#include "agent/referee/fix.h"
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

struct fix_tests {
	struct suites *suites;
	struct proof_facts facts;
	struct halt halt;
	struct halt joint_halt;	     /* ends a run of several fixes, when there is one more to add */
	pthread_mutex_t joint_mutex; /* held for such a run */

	pthread_mutex_t mutex; /* guards the rest */
	pthread_cond_t changed;
	size_t expected;
	struct started_fixes started;
	ARRAY(struct memo *) memos;
};

struct fix_tests *fix_tests_open(struct suites *suites)
{
	struct fix_tests *tests = xalloc(1, sizeof(*tests));

	*tests = (struct fix_tests){suites,
				    .facts.mutex = PTHREAD_MUTEX_INITIALIZER,
				    .joint_halt.parent = &tests->halt,
				    .joint_mutex = PTHREAD_MUTEX_INITIALIZER,
				    .mutex = PTHREAD_MUTEX_INITIALIZER,
				    .changed = PTHREAD_COND_INITIALIZER};
	return tests;
}

struct proof_facts *fix_tests_facts(struct fix_tests *tests)
{
	return &tests->facts;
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
	proof_facts_release(&own->facts);
	array_release(&own->started);
	array_release(&own->memos);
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

	hasher_add(&hasher, span_of(fix_key(fix).hex));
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

/* Only a whole suite can, after the tests that the fix reaches have ruled on it without any proof. */
static bool can_carry_riders(struct fix_tests *tests, const struct edits *fix, bool affected_only)
{
	return !affected_only && !needs_whole_suite(tests, fix);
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
			proof_facts_choose_riders(&riders, &tests->facts, fix);
		suite_ruling_release(&memo->ruling);
		if (suites_judge_fix(&memo->ruling, &suites, fix, &riders, halt, err) < 0)
			return -1;
		proof_facts_learn(&tests->facts, &riders);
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

	proof_facts_choose_riders(&riders, &tests->facts, fix);
	if (!riders.len || can_carry_riders(tests, fix, tests->suites->options.affected_only))
		return 0;
	if (choose_suites(&suites, tests, fix, true, err) < 0)
		return -1;
	EACH(suite, &suites)
		if (suite_try_riders(*suite, &tests->suites->narrowed, fix, &riders, err) < 0)
			return -1;
	proof_facts_learn(&tests->facts, &riders);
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
	struct digest key = fix_key(fix);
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

void fix_tests_prepare(struct fix_tests *tests, const struct edits *fix)
{
	needs_whole_suite(tests, fix);
}

void fix_tests_start(struct fix_tests *tests, const struct finding *finding)
{
	proof_facts_add(&tests->facts, finding);
	struct started_fix *own = add_fix(tests, &finding->fix, needs_whole_suite(tests, &finding->fix));

	if (own)
		task_start(&own->task, test_fix, own);
}

int fix_tests_await(const struct suite_ruling **out, struct fix_tests *tests, const struct edits *fix,
		    const struct halt *patience, struct error *err)
{
	struct digest key = fix_key(fix);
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
