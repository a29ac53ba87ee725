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

	if (!*base.hex || !ancestry_contains(repo, base.hex, debt->head)) {
		/* The target has those commits anyway, or they have been rewritten since. */
		strvec_push(&target->covers, debt->base ? debt->base : "");
	} else if (streq(base.hex, debt->head)) {
		replace(&target->base, xstrdup(debt->base));
		target->owes = true;
	} else {
		*PUSH(earlier) =
			(struct target){.name = xformat("%s, as pushed at %.10s", target->name, debt->head),
					.branch = xstrdup(target->branch),
					.head = oid_of(span_of(debt->head)),
					.base = xstrdup(debt->base),
					.base_is_pushed = true,
					.is_debt = true};
		target->base_is_pushed = true;
	}
}

void debts_add_targets(struct targets *targets, const struct push *push)
{
	AUTO_TARGETS given = TAKE(*targets);
	AUTO_LEDGER ledger = {0};
	AUTO_STRVEC damaged = {0};

	store_load_ledger(&ledger, repo_common_folder(push->repo), push->runs, &damaged);
	EACH(target, &given) {
		for (size_t i = ledger.debts.len; i-- > 0;)
			if (streq(ledger.debts.items[i].branch, target->branch))
				cover_debt(targets, target, &ledger.debts.items[i], push->repo);
		*PUSH(targets) = TAKE(*target);
	}
}

struct debt_change {
	const struct target *target;
	struct oid base;
};

static void owe(struct ledger *ledger, const void *context)
{
	const struct debt_change *entry = context;

	ledger_owe(ledger, entry->target->branch, *entry->base.hex ? entry->base.hex : NULL,
		   entry->target->head.hex);
}

static void pay(struct ledger *ledger, const void *context)
{
	const struct debt_change *entry = context;

	ledger_pay(ledger, entry->target->branch, *entry->base.hex ? entry->base.hex : NULL);
	EACH(base, &entry->target->covers)
		ledger_pay(ledger, entry->target->branch, **base ? *base : NULL);
}

/* A store that cannot be written makes the review itself incomplete, which says so. */
static void update(const struct target *target, const struct push *push,
		   void (*change)(struct ledger *ledger, const void *context))
{
	struct debt_change entry = {target, base_commit(target, push->repo)};

	if (target->branch)
		store_update_ledger(repo_common_folder(push->repo), push->runs, change, &entry,
				    &(struct error){0});
}

void debts_note(const struct target *target, const struct push *push)
{
	update(target, push, owe);
}

void debts_clear(const struct target *target, const struct push *push)
{
	update(target, push, pay);
}
