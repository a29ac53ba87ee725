/*
 * agent/referee/fix_tests.h: runs the project's tests with proven fixes, in the background. Any thread may
 * use it.
 *
 * A fix that reaches only some tests is tried alone on those. Fixes that need a whole suite are tried there
 * together, and alone only if that goes wrong. No fix is tried twice on the same tests.
 */
#pragma once

#include "agent/referee/losses.h"
#include "agent/referee/proof_facts.h"

struct fix_tests;

/* `suites` is borrowed. Releasing ends whatever still runs. */
struct fix_tests *fix_tests_open(struct suites *suites);
void fix_tests_release(struct fix_tests **tests);

/*
 * Says that more fixes may be started shortly, which a whole suite should wait for; and that they will not.
 */
void fix_tests_expect(struct fix_tests *tests);
void fix_tests_expect_no_more(struct fix_tests *tests);

/* Selects the tests for a fix that may be started later. In a large project that takes a while. */
void fix_tests_prepare(struct fix_tests *tests, const struct edits *fix);

/* Copies the finding's fix and proof, and returns at once. */
void fix_tests_start(struct fix_tests *tests, const struct finding *finding);

/* Gives the proofs a run of their own, unless they can ride with the combined patch. */
int fix_tests_try_proofs(struct fix_tests *tests, const struct edits *fix, struct error *err);

/* What its runs have shown of the proofs. It is borrowed. */
struct proof_facts *fix_tests_facts(struct fix_tests *tests);

/*
 * Waits for a fix that was started, but not past `patience`, which is no error. `*out` is borrowed, and is
 * NULL if there is no ruling yet.
 */
int fix_tests_await(const struct suite_ruling **out, struct fix_tests *tests, const struct edits *fix,
		    const struct halt *patience, struct error *err);

/* Ends the runs of all the fixes that were started. */
void fix_tests_stop(struct fix_tests *tests);

/* Tries any fix now: on the tests that it and the change reach, or else on the whole suites. */
int fix_tests_run(const struct suite_ruling **out, struct fix_tests *tests, const struct edits *fix,
		  bool affected_only, struct error *err);
