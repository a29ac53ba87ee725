/* What a series of reviews leaves in the ledger, as a table. No file is touched. */
#include "agent/record/ledger.h"
#include "tests/unit/test.h"

#define ID "0000000a"
#define NO_ENTRY LEDGER_STATE_COUNT

/*
 * Each review is "TIME WORDS", where the words say what it made of one proof. It is of "work" unless it says
 * "other".
 */
static const struct row {
	const char *name;
	const char *reviews[4];
	enum ledger_state state; /* on "work" */
	const char *run;	 /* that holds it */
} rows[] = {
	{"confirmed", {"1 confirmed"}, LEDGER_OPEN, "1"},
	{"confirmed again", {"1 confirmed", "2 confirmed"}, LEDGER_OPEN, "2"},
	{"overlooked", {"1 confirmed", "2"}, LEDGER_OPEN, "1"},
	{"fixed", {"1 confirmed", "2 fixed"}, LEDGER_PASSED, "1"},
	{"back again", {"1 confirmed", "2 fixed", "3 confirmed"}, LEDGER_OPEN, "3"},
	{"fixed in the work tree alone", {"1 confirmed", "2 fixed uncommitted"}, LEDGER_OPEN, "1"},
	{"found in the work tree", {"1 confirmed uncommitted"}, LEDGER_OPEN, "1"},
	{"passes on another branch", {"1 confirmed", "2 fixed other"}, LEDGER_OPEN, "1"},
	{"open on another branch", {"1 confirmed other"}, NO_ENTRY},
	{"verify closes nothing", {"1 confirmed", "2 fixed verify"}, LEDGER_OPEN, "1"},
	{"fails in a new way", {"1 confirmed", "2 unclear"}, LEDGER_OPEN, "1"},
	{"base has it by now", {"1 confirmed", "2 old"}, LEDGER_OPEN, "1"},
	{"dismissed", {"1 confirmed dismissed"}, LEDGER_OPEN, "1"},
	{"an old bug", {"1 old"}, NO_ENTRY},
	{"an old bug, dismissed", {"1 old dismissed"}, NO_ENTRY},
	{"the suite's own", {"1 confirmed suite"}, NO_ENTRY},
	{"overturned", {"1 confirmed", "2 overturned"}, LEDGER_ENDED, "2"},
	{"too slow", {"1 slow"}, LEDGER_WAITING, "1"},
	{"too slow, entered twice", {"1 slow", "1 slow"}, LEDGER_WAITING, "1"},
	{"too slow twice", {"1 slow", "2 slow"}, LEDGER_ENDED, "1"},
	{"too slow, then proven", {"1 slow", "2 confirmed"}, LEDGER_OPEN, "2"},
	{"open, then too slow", {"1 confirmed", "2 slow"}, LEDGER_OPEN, "1"},
	{"old news comes late", {"2 confirmed", "3 fixed", "1 confirmed"}, LEDGER_PASSED, "2"},
};

static struct judgement judgement_in(const char *review)
{
	if (strstr(review, "confirmed"))
		return (struct judgement){VERDICT_CONFIRMED};
	if (strstr(review, "old"))
		return (struct judgement){VERDICT_PRE_EXISTING, GATE_ORIGIN};
	if (strstr(review, "overturned"))
		return (struct judgement){VERDICT_DISPUTED, GATE_CHALLENGE};
	return (struct judgement){strstr(review, "slow") ? VERDICT_UNJUDGED : VERDICT_DROPPED, GATE_FAILS};
}

static void enter(struct ledger *ledger, const char *review)
{
	AUTO_RECORD run = {
		.id = xformat("%c", *review),
		.kind = strstr(review, "verify") ? RUN_VERIFY : RUN_REVIEW,
		.uncommitted = strstr(review, "uncommitted"),
	};

	*PUSH(&run.findings) = (struct finding){
		.id = ID,
		.source = strstr(review, "suite") ? SOURCE_SUITE : SOURCE_MODEL,
		.judgement = judgement_in(review),
		.dismissal.id = xstrdup(strstr(review, "dismissed") ? ID : NULL),
	};
	if (strstr(review, "fixed"))
		strvec_push(&run.fixed, ID);
	if (strstr(review, "unclear"))
		strvec_push(&run.unclear, ID);
	ledger_enter(ledger, &run, strstr(review, "other") ? "other" : "work", run.id);
}

/* The ledger is stored and loaded after each review, as it is in use. */
static void store_and_load(struct ledger *ledger)
{
	AUTO_JSON *json = ledger_to_json(ledger);

	ledger_release(ledger);
	ledger_from_json(ledger, json);
}

static void leaves(void **state)
{
	const struct row *row = *state;
	AUTO_LEDGER ledger = {0};

	for (const char *const *review = row->reviews; *review; review++) {
		enter(&ledger, *review);
		store_and_load(&ledger);
	}
	const struct ledger_proof *proof = ledger_find(&ledger, "work", ID);

	assert_int_equal(proof ? proof->state : NO_ENTRY, row->state);
	assert_true(streq(proof ? proof->run : NULL, row->run));
	if (proof)
		assert_int_equal(ledger_needs(&ledger, row->run),
				 row->state == LEDGER_OPEN || row->state == LEDGER_WAITING);
}

static void a_debt_grows_until_it_is_paid(void **state)
{
	AUTO_LEDGER ledger = {0};

	(void)state;
	ledger_owe(&ledger, "work", NULL, "a");
	ledger_owe(&ledger, "work", NULL, "b");
	ledger_owe(&ledger, "work", "c", "d");
	ledger_owe(&ledger, "other", "c", "e");
	ledger_pay(&ledger, "d");
	store_and_load(&ledger);
	assert_int_equal(ledger.debts.len, 2);
	assert_null(ledger.debts.items[0].base);
	assert_string_equal(ledger.debts.items[0].head, "b");
	assert_string_equal(ledger.debts.items[1].branch, "other");
}

int main(void)
{
	struct CMUnitTest tests[COUNT(rows) + 1] = {cmocka_unit_test(a_debt_grows_until_it_is_paid)};

	for (size_t i = 0; i < COUNT(rows); i++)
		tests[i + 1] = (struct CMUnitTest){
			.name = rows[i].name, .test_func = leaves, .initial_state = (void *)&rows[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
