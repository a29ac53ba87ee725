/* agent/brief/leads.h: ranks the mentions of names by how likely they are to matter to the review. */
#pragma once

#include "agent/brief/mentions.h"

struct lead {
	const struct mention *mention;
	double weight; /* from 0 to 1 */
};

struct leads {
	struct lead *items;
	size_t len;
};

/* Lists the mentions that are worth a look, heaviest first. The matches of a common name are not. */
void leads_rank(struct leads *out, const struct mentions *found);
