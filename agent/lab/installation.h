/*
 * agent/lab/installation.h: a project's layers on base and on head, and whether the change broke its set-up.
 * The members of a workspace share one. Any thread may use it.
 */
#pragma once

#include "agent/lab/once.h"
#include "agent/lab/trees.h"

struct installation {
	struct trees *trees;
	const struct stack *stacks[2];
	struct once readiness[2];

	/* These hold once the side is ready. */
	struct cache_entry layers[2]; /* a path is NULL where nothing had to be installed */
	bool base_is_apart;	      /* it has a layer of its own; if not, it runs with head's */
	struct evidence broken;	      /* the runs which show that the change itself broke the set-up */
};

/* The arguments are borrowed. */
struct installation *installation_new(struct trees *trees, const struct stack *base,
				      const struct stack *head);
void installation_release(struct installation **installation);

/* Runs the side's set-up, once. Base's needs head's to have worked. */
int installation_ready(struct installation *installation, enum side side, struct error *err);

/* The side whose layer and variables a side runs with. */
enum side installation_host(const struct installation *installation, enum side side);
