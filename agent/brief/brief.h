/* agent/brief/brief.h: the first message of a conversation, which holds all that a small review needs. */
#pragma once

#include "agent/change/change.h"
#include "agent/lab/lab.h"
#include "agent/record/finding.h"

struct subject {
	struct lab *lab;
	const struct change *whole;
	/* What the model is to review: the whole, or else what is new since a commit that was reviewed. */
	const struct change *change;
	const struct range *range;
	const struct findings *known; /* what it need not find again */
};

int brief_render(struct buf *out, const struct subject *subject, size_t part, struct error *err);

/* Appends a headed section, unless `body` is blank. */
void brief_section(struct buf *out, const char *heading, struct span body);
