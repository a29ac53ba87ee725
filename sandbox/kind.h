/* sandbox/kind.h: the table of sandboxes, which holds all that sets one kind apart from the others. */
#pragma once

#include "sandbox/boot.h"
#include "sandbox/container/engine.h"

struct sandbox_type {
	const char *name;
	const char *layer_form; /* how its layers are stored, which is the label of their seal */
	int (*check)(struct error *err);
	int (*boot)(struct boot *out, const struct boot_plan *plan, struct error *err);
	const struct engine *engine; /* that runs it, if it is a container */
	/* For a kind that is too slow to be tried each time: the file that says that it works. */
	char *(*proven_file)(const struct sandbox_options *options);
	bool may_be_emulated;
};

const struct sandbox_type *sandbox_type_of(enum sandbox_kind kind);
