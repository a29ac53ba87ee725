/* agent/brief/context.h: what the model must know about a part of a change, beyond its diff. */
#pragma once

#include "agent/change/change.h"
#include "util/observer.h"

/*
 * Appends the contract: base's AGENTS.md (or else CLAUDE.md) of the root and of each ancestor of the part's
 * files, whole, root first. Gives notice where head's differ, or where one is very large.
 */
int contract_render(struct buf *out, struct repo *repo, const struct range *range,
		    const struct change *change, size_t part, const struct observer *observer,
		    struct error *err);

/*
 * Appends the code at head that the diff does not show but depends on or affects, in proportion to the diff:
 * the definitions of what the changed lines use, the users of what changed, and the nearest test file.
 */
int context_render(struct buf *out, struct repo *repo, const struct range *range, const struct change *change,
		   size_t part, struct error *err);
