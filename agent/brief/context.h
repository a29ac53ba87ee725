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
 * Appends, within about `limit` bytes, the code at head that the diff does not show but depends on or
 * affects: the users of the changed names, and the helpers that the changed lines call.
 */
int context_render(struct buf *out, struct repo *repo, const struct range *range, const struct change *change,
		   size_t part, size_t limit, struct error *err);
