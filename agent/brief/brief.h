/* agent/brief/brief.h: the first message of a conversation, which holds all that a small review needs. */
#pragma once

#include "agent/change/change.h"
#include "project/shell.h"
#include "util/observer.h"

/* Everything is borrowed. */
struct brief {
	struct repo *repo;
	const struct observer *observer;
	const struct stacks *stacks;	   /* of the projects that the change concerns */
	const struct stacks *other_stacks; /* of some that are set up only if a command enters them */
	const struct change *whole;
	const struct range *whole_range;
	/* What the model is to review: the whole, or else what is new since a commit that was reviewed. */
	const struct change *change;
	const struct range *range;
	struct span known; /* a line for each finding that it need not find again */
};

int brief_render(struct buf *out, const struct brief *brief, size_t part, struct error *err);

/* Appends the sections that say what the change is for: its commit messages, and the user's context. */
void brief_intent(struct buf *out, const struct change *change);

/* Appends a headed section, unless `body` is blank. */
void brief_section(struct buf *out, const char *heading, struct span body);
