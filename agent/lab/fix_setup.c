#include "agent/lab/fix_setup.h"

#include "project/language.h"
#include "repo/edited.h"
#include "util/parallel.h"

void fix_setups_release(struct fix_setups *setups)
{
	EACH(each, &setups->known) {
		struct fix_setup *setup = *each;

		cache_entry_release(&setup->layer);
		setup_failure_release(&setup->failure);
		plan_release(&setup->plan);
		edits_release(&setup->edits);
		free(setup);
	}
	array_release(&setups->known);
	strvec_release(&setups->harmless);
}

/* A decoy is its fix with comments appended. Without them the two are equal, and share one set-up. */
static void drop_last_comments(struct buf *text, const char *path)
{
	const struct comment_syntax *syntax = language_comments(path, buf_span(text));
	size_t len = 0;

	if (!syntax)
		return;
	buf_end_line(text);
	for (struct span rest = buf_span(text), line; span_next_line(&rest, &line);)
		if (!span_starts(line, syntax->open) || !span_ends(line, syntax->close))
			len = text->len - rest.len;
	if (len < text->len)
		buf_set_len(text, len);
}

/* The trial's edits, but for the proof's and those that change only comments. `before` is head's file. */
static void read_fix(struct edits *out, const struct lab_options *lab, const struct trial *trial)
{
	EACH(edit, trial->edits) {
		AUTO_CONTENT before = {0};
		AUTO_CONTENT after = content_copy(&edit->after);

		repo_read(lab->repo, &before, &lab->range->tree[SIDE_HEAD], edit->path, &(struct error){0});
		drop_last_comments(&before.bytes, edit->path);
		drop_last_comments(&after.bytes, edit->path);
		if (!content_equal(&before, &after) &&
		    !(trial->proof && edits_find(trial->proof, edit->path)))
			*PUSH(out) = (struct edit){xstrdup(edit->path), .before = TAKE(before),
						   .after = TAKE(after)};
	}
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct edit *)a)->path, ((const struct edit *)b)->path);
}

/* Sorts the edits, so that their order makes no difference. */
static struct digest key_of(struct edits *edits)
{
	struct hasher hasher = hasher_start();

	if (edits->len)
		qsort(edits->items, edits->len, sizeof(*edits->items), compare_paths);
	EACH(edit, edits) {
		hasher_add_all(&hasher, STRINGS(edit->path, !edit->after.exists	     ? "gone"
							    : edit->after.executable ? "program"
										     : "file"));
		hasher_add(&hasher, buf_span(&edit->after.bytes));
	}
	return hasher_finish(&hasher);
}

/*
 * The project's stack in head with the edits, which `plan` then owns. It is NULL if they make no tree, and
 * the run itself will then say what is wrong with them.
 */
static const struct stack *detect(struct plan *plan, const struct fix_setups *setups,
				  const struct edits *edits)
{
	const struct lab_options *lab = setups->trees->lab;
	const struct stack *stack;
	struct error ignored;
	struct oid tree;

	if (edited_store(&tree, lab->repo, &lab->range->tree[SIDE_HEAD], edits, &ignored) < 0 ||
	    plan_open(plan, &lab->plan, &tree, &ignored) < 0 ||
	    plan_counterpart(&stack, plan, setups->project, &ignored) < 0)
		return NULL;
	return stack->root ? stack : NULL;
}

/* Adds the edits that change the stack's key, and is false if there are none. It finds them by halving. */
static bool find_causes(struct edits *out, const struct fix_setups *setups, struct edits some)
{
	AUTO_PLAN plan = {0};
	const struct stack *stack = some.len ? detect(&plan, setups, &some) : NULL;
	size_t half = some.len / 2;

	if (!stack || streq(stack->key.hex, setups->stacks[SIDE_HEAD]->key.hex))
		return false;
	bool first = half && find_causes(out, setups, (struct edits){some.items, half});
	bool second = half && find_causes(out, setups, (struct edits){some.items + half, some.len - half});

	if (!first && !second)
		edits_add_all(out, &some);
	return true;
}

static struct fix_setup *find_or_add(struct fix_setups *setups, struct edits *edits)
{
	struct digest key = key_of(edits);

	EACH(known, &setups->known)
		if (streq((*known)->key.hex, key.hex))
			return *known;
	struct fix_setup *setup = xalloc(1, sizeof(*setup));

	*setup = (struct fix_setup){key, TAKE(*edits), .mutex = PTHREAD_MUTEX_INITIALIZER};
	setup->stack = detect(&setup->plan, setups, &setup->edits);
	*PUSH(&setups->known) = setup;
	return setup;
}

struct fix_setup *fix_setups_find(struct fix_setups *setups, const struct trial *trial)
{
	AUTO_EDITS fix = {0};
	AUTO_EDITS seen = {0};

	if (!trial->with_fix || !trial->edits || trial->side != SIDE_HEAD)
		return NULL;
	read_fix(&fix, setups->trees->lab, trial);
	struct digest key = key_of(&fix);
	LOCKED(&setups->mutex);

	if (strvec_has(&setups->harmless, key.hex))
		return NULL;
	if (!find_causes(&seen, setups, fix)) {
		strvec_push(&setups->harmless, key.hex);
		return NULL;
	}
	/* A manifest may name a file that the fix adds. */
	EACH(edit, &fix)
		if (!edit->before.exists)
			edits_add_all(&seen, &(struct edits){edit, 1});
	struct fix_setup *setup = find_or_add(setups, &seen);

	return setup->stack ? setup : NULL;
}

static int obtain_layer(struct fix_setup *setup, const struct fix_setups *setups, struct error *err)
{
	AUTO_EDITS edits = {0};
	struct lab_options lab = *setups->trees->lab;
	struct stack restricted = *setup->stack;
	const struct snapshot *head;

	/*
	 * Where head has no set-up, as when the change removed the last dependency, base's hosts are the
	 * bound.
	 */
	restricted.hosts =
		setups->stacks[stack_installs(setups->stacks[SIDE_HEAD]) ? SIDE_HEAD : SIDE_BASE]->hosts;
	restricted.setup_secrets = (struct strvec){0};
	lab.setup_variables = NULL;
	snapshot_convert(&edits, &setup->edits, lab.repo, lab.range, SIDE_HEAD);
	if (trees_snapshot(&head, setups->trees, SIDE_HEAD, err) < 0)
		return -1;
	struct setup recipe = {
		.lab = &lab,
		.store = setups->trees->store,
		.stack = &restricted,
		.tree = trial_tree(&(struct trial){.with_fix = true}),
		.key = digest_of_all(STRINGS(restricted.key.hex, head->key.hex, setup->key.hex)),
		.snapshot = head,
		.edits = &edits,
	};

	return setup_obtain(&setup->layer, &recipe, &setup->failure, err);
}

int fix_setup_ready(struct fix_setup *setup, const struct fix_setups *setups, struct error *err)
{
	LOCKED(&setup->mutex);

	if (!stack_needs_layer(setup->stack) || setup->layer.path || setup->failure.runs.len ||
	    obtain_layer(setup, setups, err) == 0)
		return 0;
	if (err->kind == ERROR_HALTED || err->kind == ERROR_INPUT)
		return -1;
	/* The command may have passed and left more than a layer can hold. */
	if (!setup->failure.runs.len)
		evidence_add(&setup->failure.runs, "set-up", "head+fix", EXIT_FAILURE, span_of(err->message),
			     NULL);
	return 0;
}
