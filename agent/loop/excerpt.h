/* agent/loop/excerpt.h: cuts long text down to the passages that bear on some claims. */
#pragma once

#include "util/buf.h"

/* Some whole lines. Everything is borrowed. */
struct passage {
	struct span heading; /* shown once before the passages that share it */
	struct span text;
	/* The caller may raise it; a word that only this passage shares with the claims adds 1. */
	double weight;
	bool chosen;
};

struct excerpt {
	struct passage *items;
	size_t len;
};

#define AUTO_EXCERPT AUTO(array_release) struct excerpt

/* Adds text in which each line that starts with "== " heads what follows. So does the very first line. */
void excerpt_add(struct excerpt *excerpt, struct span text);

/* Appends the weightiest passages that fit in `limit` bytes, in their order, with "..." for each gap. */
void excerpt_render(struct buf *out, struct excerpt *excerpt, struct span claims, size_t limit);
