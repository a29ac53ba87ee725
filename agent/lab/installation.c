#include "agent/lab/installation.h"

#include "agent/lab/setup.h"

struct installation *installation_new(struct trees *trees, const struct stack *base, const struct stack *head)
{
	struct installation *installation = xalloc(1, sizeof(*installation));

	*installation = (struct installation){trees, {base, head}, {ONCE_START, ONCE_START}};
	return installation;
}

void installation_release(struct installation **installation)
{
	for (size_t side = 0; side < COUNT((*installation)->layers); side++)
		cache_entry_release(&(*installation)->layers[side]);
	evidence_release(&(*installation)->broken);
	free(TAKE(*installation));
}

static int set_up(struct installation *installation, enum side side, struct setup_failure *failure,
		  struct error *err)
{
	const struct stack *const *stacks = installation->stacks;
	struct stack stack = *stacks[side];
	struct setup setup = {
		.lab = installation->trees->lab,
		.store = installation->trees->store,
		.stack = &stack,
		.tree = side_name(side),
		/* What head's code built serves only reviews of the same change to the same dependencies. */
		.key = digest_of_all(STRINGS(stacks[SIDE_BASE]->key.hex,
					     side == SIDE_HEAD ? stacks[SIDE_HEAD]->key.hex : "")),
	};

	if (setup.lab->withhold_credentials)
		stack.setup_secrets = (struct strvec){0};
	if (installation->layers[side].path)
		return 0;
	if (trees_snapshot(&setup.snapshot, installation->trees, side, err) < 0)
		return -1;
	return setup_obtain(&installation->layers[side], &setup, failure, err);
}

static bool shares_layer(const struct installation *installation)
{
	return streq(installation->stacks[SIDE_BASE]->key.hex, installation->stacks[SIDE_HEAD]->key.hex);
}

/* The change is to blame only if head fails twice, for no fault of the network or sandbox, and base works. */
static int set_up_head_again(struct installation *installation, struct setup_failure *failure,
			     struct error *err)
{
	AUTO_SETUP_FAILURE on_base = {0};
	struct error base_err;

	if (set_up(installation, SIDE_HEAD, failure, err) == 0)
		return 0;
	if (failure->runs.len == 2 && !failure->excused && installation->stacks[SIDE_BASE]->setup &&
	    set_up(installation, SIDE_BASE, &on_base, &base_err) == 0) {
		installation->broken = TAKE(failure->runs);
		evidence_add(&installation->broken, "set-up", "base", 0, span_of(""), NULL);
	}
	return -1;
}

static int set_up_head(void *context, struct error *err)
{
	struct installation *installation = context;
	const struct stack *const *stacks = installation->stacks;
	AUTO_SETUP_FAILURE on_base = {0};
	AUTO_SETUP_FAILURE on_head = {0};

	if (!stack_needs_layer(stacks[SIDE_HEAD]))
		return 0;
	/* Built from base where it can be, so that no change's code shapes another review's layer. */
	if (shares_layer(installation)) {
		if (set_up(installation, SIDE_BASE, &on_base, err) == 0) {
			installation->layers[SIDE_HEAD] = TAKE(installation->layers[SIDE_BASE]);
			return 0;
		}
		if (!on_base.runs.len || on_base.excused)
			return -1;
	}
	if (set_up(installation, SIDE_HEAD, &on_head, err) == 0)
		return 0;
	if (on_base.runs.len || !on_head.runs.len || on_head.excused ||
	    stack_newly_lacks(stacks[SIDE_HEAD], stacks[SIDE_BASE]))
		return -1;
	return set_up_head_again(installation, &on_head, err);
}

/* Base has a layer of its own only if its dependencies differ: an upgrade may be the regression. */
static int set_up_base(void *context, struct error *err)
{
	struct installation *installation = context;
	AUTO_SETUP_FAILURE failure = {0};

	if (installation_ready(installation, SIDE_HEAD, err) < 0)
		return -1;
	if (!stack_needs_layer(installation->stacks[SIDE_BASE]) || shares_layer(installation))
		return 0;
	installation->base_is_apart = set_up(installation, SIDE_BASE, &failure, err) == 0;
	if (installation->base_is_apart)
		return 0;
	if (!failure.runs.len)
		return -1;
	observer_notice(installation->trees->lab->observer,
			"set-up fails on base, so base runs with head's dependencies");
	return 0;
}

int installation_ready(struct installation *installation, enum side side, struct error *err)
{
	return once_do(&installation->readiness[side], side == SIDE_HEAD ? set_up_head : set_up_base,
		       installation, err);
}

enum side installation_host(const struct installation *installation, enum side side)
{
	return side == SIDE_BASE && installation->base_is_apart ? SIDE_BASE : SIDE_HEAD;
}
