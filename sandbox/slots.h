/* sandbox/slots.h: decides which of the jobs that wait for a guest runs next. Any thread may use it. */
#pragma once

#include "util/halt.h"

/*
 * Long jobs may take all slots but one, and short jobs go before them, so a short job never waits for a long
 * one to end. If it has waited a second all the same, it may take one of a few spare slots, since the jobs
 * before it may be hanging. Jobs of one kind go in the order in which they came. Initialise it with
 * SLOTS_START.
 */
struct slots {
	size_t total;
	pthread_mutex_t mutex; /* guards the rest */
	pthread_cond_t changed;
	size_t taken, taken_by_long;
	struct slot_claim *queue;
};

#define SLOTS_START(total) ((struct slots){total, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

/* Waits for a slot. It fails only if `halt` halts first. */
int slots_take(struct slots *slots, bool is_long, const struct halt *halt, struct error *err);
void slots_give_back(struct slots *slots, bool is_long);
