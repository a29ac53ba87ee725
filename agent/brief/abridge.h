/* agent/brief/abridge.h: cuts a long contract down to what bears on a change, and says where the rest is. */
#pragma once

#include "agent/change/change.h"

struct rule_line {
	const char *path; /* borrowed; NULL for a line of ours, which is always kept */
	size_t number;	  /* in that file */
	char *text;
};

struct rule_lines {
	struct rule_line *items;
	size_t len;
};

/*
 * Appends all the lines, or about `room` bytes of them if they are longer. Returns whether it left any out.
 */
bool abridge(struct buf *out, const struct rule_lines *lines, const struct change *change, size_t part,
	     size_t room);
