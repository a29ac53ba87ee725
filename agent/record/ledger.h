/*
 * agent/record/ledger.h: what each branch still owes: its open proofs, and pushed commits that no model has
 * reviewed. Nothing here reads or writes a file; the store keeps the ledger.
 */
#pragma once

#include "agent/record/record.h"

enum ledger_state {
	LEDGER_OPEN,	/* confirmed, and not yet seen to pass on this branch */
	LEDGER_WAITING, /* a claim that met a time limit; the branch's next review tries it once more */
	LEDGER_PASSED,
	LEDGER_ENDED, /* the challenge overturned it, or it has had its second try */
	LEDGER_STATE_COUNT,
};

struct ledger_proof {
	char *branch; /* "" for none */
	char *id;     /* of the finding */
	char *run;    /* that holds its latest copy */
	char *time;   /* of the latest news of it, in the form of a run's id */
	enum ledger_state state;
	bool unclear; /* when last run, it neither passed nor showed its bug */
};

/* The commits after `base` up to `head`. `base` is NULL if they start the history. */
struct ledger_debt {
	char *branch, *base, *head;
};

/* All zero is empty. */
struct ledger {
	ARRAY(struct ledger_proof) proofs;
	ARRAY(struct ledger_debt) debts; /* oldest first */
	struct strvec entered;		 /* the finished runs that it has taken in */
};

#define AUTO_LEDGER AUTO(ledger_release) struct ledger

void ledger_release(struct ledger *ledger);

/*
 * Takes in what a review says of its proofs, as the result for `branch` at `time`. News that is older than
 * the ledger's is ignored, so runs may be entered in any order, and more than once.
 */
void ledger_enter(struct ledger *ledger, const struct record *run, const char *branch, const char *time);

/* The entry for a proof on a branch, which may be NULL; or NULL. */
struct ledger_proof *ledger_find(const struct ledger *ledger, const char *branch, const char *id);
bool ledger_is_open(const struct ledger *ledger, const char *branch, const char *id);

/* Whether the run holds the latest copy of a proof that is open or waiting. */
bool ledger_needs(const struct ledger *ledger, const char *run);

/* Forgets all that rests on runs which are not among `runs`, a sorted list. */
void ledger_keep_only(struct ledger *ledger, const struct strvec *runs);

/* Notes a debt, in place of any that the branch has from the same base. */
void ledger_owe(struct ledger *ledger, const char *branch, const char *base, const char *head);

/* Forgets every debt that ends at this commit. */
void ledger_pay(struct ledger *ledger, const char *head);

cJSON *ledger_to_json(const struct ledger *ledger);
void ledger_from_json(struct ledger *out, const cJSON *json);
