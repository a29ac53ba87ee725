#include "agent/lab/fix_setup.h"

#include "project/language.h"
#include "repo/edited.h"
#include "util/parallel.h"

void fix_setups_release(struct fix_setups *setups)
{
	EACH(each, &setups->known) {
		struct fix_setup *setup = *each;

		sandbox_release(&setup->sandbox);
		cache_entry_release(&setup->layer);
		setup_failure_release(&setup->failure);
		stack_release(&setup->stack);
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

/* Edits that make no tree have no stack. The run itself will then say what is wrong with them. */
static bool detect(struct stack *out, const struct lab_options *lab, const struct edits *edits)
{
	struct error ignored;
	struct oid tree;

	return edited_store(&tree, lab->repo, &lab->range->tree[SIDE_HEAD], edits, &ignored) == 0 &&
	       setup_detect(out, lab, &tree, &ignored) == 0;
}

/* Adds the edits that change the stack's key, and is false if there are none. It finds them by halving. */
static bool find_causes(struct edits *out, const struct fix_setups *setups, struct edits some)
{
	AUTO_STACK stack = {0};
	const struct stack *head = &setups->stacks[SIDE_HEAD];
	size_t half = some.len / 2;

	if (!some.len || !detect(&stack, setups->lab, &some) || streq(stack.key.hex, head->key.hex))
		return false;
	bool first = half && find_causes(out, setups, (struct edits){some.items, half});
	bool second = half && find_causes(out, setups, (struct edits){some.items + half, some.len - half});

	if (!first && !second)
		edits_add_all(out, &some);
	return true;
}

/* Where head has no set-up, as when the change removed the last dependency, base's hosts are the bound. */
static void restrict_stack(struct stack *stack, const struct stack *sides)
{
	const struct stack *bound = &sides[sides[SIDE_HEAD].setup ? SIDE_HEAD : SIDE_BASE];

	strvec_release(&stack->hosts);
	strvec_push_all(&stack->hosts, strvec_strings(&bound->hosts));
	strvec_release(&stack->setup_secrets);
}

static struct fix_setup *find_or_add(struct fix_setups *setups, struct edits *edits)
{
	struct digest key = key_of(edits);
	AUTO_STACK stack = {0};

	EACH(known, &setups->known)
		if (streq((*known)->key.hex, key.hex))
			return *known;
	if (!detect(&stack, setups->lab, edits))
		return NULL;
	struct fix_setup *setup = xalloc(1, sizeof(*setup));

	restrict_stack(&stack, setups->stacks);
	*setup = (struct fix_setup){key, TAKE(*edits), TAKE(stack)};
	pthread_mutex_init(&setup->mutex, NULL);
	*PUSH(&setups->known) = setup;
	return setup;
}

struct fix_setup *fix_setups_find(struct fix_setups *setups, const struct trial *trial)
{
	AUTO_EDITS fix = {0};
	AUTO_EDITS seen = {0};

	if (!trial->with_fix || !trial->edits || trial->side != SIDE_HEAD)
		return NULL;
	read_fix(&fix, setups->lab, trial);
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
	return find_or_add(setups, &seen);
}

static int obtain_layer(struct fix_setup *setup, const struct fix_setups *setups, struct error *err)
{
	AUTO_EDITS edits = {0};
	struct lab_options lab = *setups->lab;

	lab.setup_variables = NULL;
	snapshot_convert(&edits, &setup->edits, lab.repo, lab.range, SIDE_HEAD);
	struct setup recipe = {
		.lab = &lab,
		.store = setups->store,
		.stack = &setup->stack,
		.tree = trial_tree(&(struct trial){.with_fix = true}),
		.key = digest_of_all(
			STRINGS(setup->stack.key.hex, setups->snapshot->key.hex, setup->key.hex)),
		.snapshot = setups->snapshot,
		.edits = &edits,
	};

	return setup->stack.setup ? setup_obtain(&setup->layer, &recipe, &setup->failure, err) : 0;
}

int fix_setup_ready(struct fix_setup *setup, const struct fix_setups *setups, struct error *err)
{
	LOCKED(&setup->mutex);

	if (setup->sandbox || setup->failure.runs.len)
		return 0;
	if (!setup->layer.path && obtain_layer(setup, setups, err) < 0) {
		if (err->kind == ERROR_HALTED || err->kind == ERROR_INPUT)
			return -1;
		/* The command may have passed and left more than a layer can hold. */
		if (!setup->failure.runs.len)
			evidence_add(&setup->failure.runs, "set-up", "head+fix", EXIT_FAILURE,
				     span_of(err->message), NULL);
		return 0;
	}
	setup->layers[0] = setup->layer.path;
	setup->options = setup_sandbox(setups->lab, setups->store, &setup->stack.mounts, setup->layers);
	return sandbox_start(&setup->sandbox, &setup->options, err);
}
