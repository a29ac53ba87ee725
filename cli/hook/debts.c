#include "cli/hook/debts.h"

#include "repo/ancestry.h"

/* A target's base may be a branch's name. Empty for the empty tree. */
static struct oid base_commit(const struct target *target, struct repo *repo)
{
	return ancestry_merge_base(repo, target->base, target->head.hex);
}

static void cover_debt(struct targets *earlier, struct target *target, const struct ledger_debt *debt,
		       struct repo *repo)
{
	struct oid base = base_commit(target, repo);
	bool same_name = streq(debt->branch, target->branch);

	if (!*base.hex || !ancestry_contains(repo, base.hex, debt->head)) {
		/* The target has those commits anyway, or they have been rewritten since. */
		if (same_name || ancestry_contains(repo, target->head.hex, debt->head))
			strvec_push(&target->covers, debt->head);
		return;
	}
	/* A branch owes for its own commits under any name, but not for those of the default branch. */
	if (!same_name && *target->fork.hex && ancestry_contains(repo, target->fork.hex, debt->head))
		return;
	target->base_is_pushed = true;
	if (streq(base.hex, debt->head)) {
		replace(&target->base, xstrdup(debt->base));
		strvec_push(&target->covers, debt->head);
		target->owes = true;
		return;
	}
	*PUSH(earlier) = (struct target){.name = xformat("%s, as pushed at %.10s", target->name, debt->head),
					 .branch = xstrdup(target->branch),
					 .head = oid_of(span_of(debt->head)),
					 .base = xstrdup(debt->base),
					 .base_is_pushed = true,
					 .is_debt = true};
}

void debts_add_targets(struct targets *targets, const struct push *push)
{
	AUTO_TARGETS given = TAKE(*targets);
	AUTO_LEDGER ledger = {0};
	AUTO_STRVEC damaged = {0};

	store_load_ledger(&ledger, repo_common_folder(push->repo), push->runs, &damaged);
	EACH(target, &given) {
		for (size_t i = ledger.debts.len; target->branch && i-- > 0;)
			cover_debt(targets, target, &ledger.debts.items[i], push->repo);
		*PUSH(targets) = TAKE(*target);
	}
}

static void owe(struct ledger *ledger, const void *context)
{
	const struct ledger_debt *debt = context;

	ledger_owe(ledger, debt->branch, debt->base, debt->head);
}

static void pay(struct ledger *ledger, const void *context)
{
	const struct target *target = context;

	ledger_pay(ledger, target->head.hex);
	EACH(head, &target->covers)
		ledger_pay(ledger, *head);
}

/* Neither reports a failure: a store that cannot be written makes the review itself incomplete. */

void debts_note(const struct target *target, const struct push *push)
{
	struct oid base = base_commit(target, push->repo);
	struct ledger_debt debt = {target->branch, *base.hex ? base.hex : NULL, (char *)target->head.hex};

	if (target->branch)
		store_update_ledger(repo_common_folder(push->repo), push->runs, owe, &debt,
				    &(struct error){0});
}

void debts_clear(const struct target *target, const struct push *push)
{
	store_update_ledger(repo_common_folder(push->repo), push->runs, pay, target, &(struct error){0});
}
