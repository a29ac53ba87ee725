/* agent/lab/trees.h: base and head as a lab needs them: as plans, and as folders. Any thread may use one. */
#pragma once

#include "agent/lab/lab.h"
#include "repo/snapshot.h"

/* Must not move once open. */
struct trees {
	const struct lab_options *lab;
	char *store;
	pthread_mutex_t plan_mutex; /* head's list of projects never changes, and may be read without it */
	struct plan plans[2];
	pthread_mutex_t snapshot_mutex;
	struct snapshot snapshots[2];
};

/* Opens head's plan. All else waits until it is needed. */
int trees_open(struct trees *out, const struct lab_options *lab, struct error *err);
void trees_release(struct trees *trees);

/* A side's stack for one of head's projects. It is empty if this fails, or if base lacks the project. */
int trees_stack(const struct stack **out, struct trees *trees, const struct project *project, enum side side,
		struct error *err);

int trees_snapshot(const struct snapshot **out, struct trees *trees, enum side side, struct error *err);
