/* agent/lab/pool.h: a lab's sandboxes, one for each set of layers and mounts. Any thread may use one. */
#pragma once

#include "agent/lab/build_shelf.h"
#include "agent/lab/trees.h"

/* A running sandbox, and the builds that it holds. */
struct lab_sandbox {
	struct sandbox *sandbox;
	struct build_shelf shelf;
};

/* Set `trees`, which is borrowed, and initialise the mutex. */
struct pool {
	const struct trees *trees;
	pthread_mutex_t mutex;
	ARRAY(struct pooled_sandbox *) sandboxes;
};

void pool_release(struct pool *pool);

/* Starts the sandbox on first need. It lasts as long as the pool, and so must the layers. */
int pool_sandbox(struct lab_sandbox **out, struct pool *pool, const struct strvec *layers,
		 const struct strvec *mounts, struct error *err);
