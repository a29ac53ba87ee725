/* patch/rebase.h: carries a change over to a later version of its file, by a cautious three-way merge. */
#pragma once

#include "patch/patch.h"

/* In each call, versions that differ only in their line endings or byte-order marks count as the same. */

bool rebase_is_same(struct span one, struct span other);

/*
 * Whether `present` has every line that the change from `before` to `after` wrote, and none that it removed.
 */
bool rebase_is_done(struct span before, struct span after, struct span present);

/*
 * Appends `present` with the change from `before` to `after`, keeping its encoding and line endings. Refuses
 * if `present` has another change on or next to those lines, or if it is unclear which of its lines they are.
 */
int rebase_change(struct buf *out, struct span before, struct span after, struct span present,
		  struct error *err);

/* Other edits to the same tree, which the later version may already have. */
struct sibling {
	struct edits edits;
	bool is_included; /* the edits being carried over do its work too */
};

struct siblings {
	struct sibling *items;
	size_t len;
};

/* What is left to do of `edits` in the files of `source`, which keep their modes. */
int rebase_edits(struct edits *out, const struct edits *edits, const struct siblings *siblings,
		 const struct patch_source *source, struct error *err);
