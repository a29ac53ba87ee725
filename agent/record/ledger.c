#include "agent/record/ledger.h"

#include "agent/record/fields.h"

static const char *const state_names[LEDGER_STATE_COUNT] = {"open", "waiting", "passed", "ended"};

static const struct text_field proof_texts[] = {
	{"branch", offsetof(struct ledger_proof, branch)},
	{"id", offsetof(struct ledger_proof, id)},
	{"run", offsetof(struct ledger_proof, run)},
	{"time", offsetof(struct ledger_proof, time)},
	{0},
};

static const struct text_field debt_texts[] = {
	{"branch", offsetof(struct ledger_debt, branch)},
	{"base", offsetof(struct ledger_debt, base)},
	{"head", offsetof(struct ledger_debt, head)},
	{0},
};

void ledger_release(struct ledger *ledger)
{
	EACH(proof, &ledger->proofs)
		fields_release(proof, proof_texts);
	EACH(debt, &ledger->debts)
		fields_release(debt, debt_texts);
	array_release(&ledger->proofs);
	array_release(&ledger->debts);
	strvec_release(&ledger->entered);
}

struct ledger_proof *ledger_find(const struct ledger *ledger, const char *branch, const char *id)
{
	EACH(proof, &ledger->proofs)
		if (streq(proof->id, id) && streq(proof->branch, branch ? branch : ""))
			return proof;
	return NULL;
}

bool ledger_is_open(const struct ledger *ledger, const char *branch, const char *id)
{
	const struct ledger_proof *proof = ledger_find(ledger, branch, id);

	return proof && proof->state == LEDGER_OPEN;
}

/* `run` is NULL if the news comes with no copy of the proof. */
static void note(struct ledger *ledger, struct ledger_proof news)
{
	struct ledger_proof *proof = ledger_find(ledger, news.branch, news.id);

	if (proof ? strcmp(proof->time, news.time) > 0 : !news.run)
		return;
	if (!news.run)
		news.run = proof->run;
	fields_duplicate(&news, proof_texts);
	if (proof)
		fields_release(proof, proof_texts);
	else
		proof = PUSH(&ledger->proofs);
	*proof = news;
}

/* What a finding makes of its proof's entry, or LEDGER_STATE_COUNT if it leaves that as it is. */
static enum ledger_state state_after(const struct finding *finding, const struct ledger_proof *proof)
{
	const struct judgement *judgement = &finding->judgement;
	bool undecided = judgement->verdict == VERDICT_UNJUDGED && judgement->gate > GATE_SHAPE;

	if (finding->source != SOURCE_MODEL)
		return LEDGER_STATE_COUNT;
	if (judgement->verdict == VERDICT_CONFIRMED)
		return LEDGER_OPEN;
	if (judgement->gate == GATE_CHALLENGE)
		return LEDGER_ENDED;
	return undecided && !proof ? LEDGER_WAITING : LEDGER_STATE_COUNT;
}

void ledger_enter(struct ledger *ledger, const struct record *run, const char *branch, const char *time)
{
	struct ledger_proof news = {.branch = (char *)(branch ? branch : ""), .time = (char *)time};

	if (run->kind != RUN_REVIEW)
		return;
	EACH(proof, &ledger->proofs)
		if (proof->state == LEDGER_WAITING && streq(proof->branch, news.branch) &&
		    strcmp(proof->time, time) < 0)
			proof->state = LEDGER_ENDED;
	news.state = LEDGER_PASSED;
	/* A fix that is not committed leaves the branch with its bug. */
	EACH(id, &run->fixed) {
		news.id = *id;
		if (!run->uncommitted)
			note(ledger, news);
	}
	EACH(id, &run->unclear)
		if (!run->uncommitted && ledger_is_open(ledger, branch, *id))
			note(ledger,
			     (struct ledger_proof){news.branch, *id, NULL, news.time, LEDGER_OPEN, true});
	news.run = run->id;
	EACH(finding, &run->findings) {
		news.id = (char *)finding->id;
		news.state = state_after(finding, ledger_find(ledger, branch, finding->id));
		if (news.state != LEDGER_STATE_COUNT)
			note(ledger, news);
	}
}

bool ledger_needs(const struct ledger *ledger, const char *run)
{
	EACH(proof, &ledger->proofs)
		if ((proof->state == LEDGER_OPEN || proof->state == LEDGER_WAITING) && streq(proof->run, run))
			return true;
	return false;
}

void ledger_keep_only(struct ledger *ledger, const struct strvec *runs)
{
	AUTO_STRVEC entered = TAKE(ledger->entered);
	size_t kept = 0;

	EACH(run, &entered)
		if (strvec_sorted_has(runs, *run))
			strvec_push(&ledger->entered, *run);
	EACH(proof, &ledger->proofs) {
		if (strvec_sorted_has(runs, proof->run))
			ledger->proofs.items[kept++] = *proof;
		else
			fields_release(proof, proof_texts);
	}
	ledger->proofs.len = kept;
}

void ledger_owe(struct ledger *ledger, const char *branch, const char *base, const char *head)
{
	EACH(debt, &ledger->debts) {
		if (streq(debt->branch, branch) && streq(debt->base, base)) {
			replace(&debt->head, xstrdup(head));
			return;
		}
	}
	*PUSH(&ledger->debts) = (struct ledger_debt){xstrdup(branch), xstrdup(base), xstrdup(head)};
}

void ledger_pay(struct ledger *ledger, const char *head)
{
	size_t kept = 0;

	EACH(debt, &ledger->debts) {
		if (streq(debt->head, head))
			fields_release(debt, debt_texts);
		else
			ledger->debts.items[kept++] = *debt;
	}
	ledger->debts.len = kept;
}

cJSON *ledger_to_json(const struct ledger *ledger)
{
	cJSON *json = cJSON_CreateObject();

	json_add_number(json, "format", LEDGER_FORMAT);
	cJSON *proofs = json_add_array(json, "proofs"), *debts = json_add_array(json, "unreviewed");

	EACH(proof, &ledger->proofs) {
		cJSON *item = json_add_object(proofs, NULL);

		fields_to_json(item, proof, proof_texts);
		json_add_text(item, "state", state_names[proof->state]);
		json_add_bool(item, "unclear", proof->unclear);
	}
	EACH(debt, &ledger->debts)
		fields_to_json(json_add_object(debts, NULL), debt, debt_texts);
	json_add_strings(json, "entered", &ledger->entered);
	return json;
}

void ledger_from_json(struct ledger *out, const cJSON *json)
{
	const cJSON *proofs = json_get(json, "proofs"), *debts = json_get(json, "unreviewed"), *item;

	cJSON_ArrayForEach(item, proofs) {
		int state = name_index(state_names, LEDGER_STATE_COUNT, json_text(item, "state"));

		*PUSH(&out->proofs) =
			(struct ledger_proof){json_copy_text(item, "branch"),
					      json_copy_text(item, "id"),
					      json_copy_text(item, "run"),
					      json_copy_text(item, "time"),
					      state < 0 ? LEDGER_OPEN : (enum ledger_state)state,
					      json_is_true(item, "unclear")};
	}
	cJSON_ArrayForEach(item, debts)
		if (json_text(item, "branch") && json_text(item, "head"))
			fields_from_json(PUSH(&out->debts), item, debt_texts);
	json_get_strings(&out->entered, json, "entered");
}
