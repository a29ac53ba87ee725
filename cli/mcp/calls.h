/* cli/mcp/calls.h: tool calls under way, each on a thread of its own. */
#pragma once

#include "cli/mcp/tools.h"

/* Only the server's main thread uses these. */
struct calls {
	struct toolbox toolbox;
	const struct halt *halt;
	ARRAY(struct running_call *) running;
};

/*
 * Answers a tools/call request in the background. After `patience` seconds, unless that is 0, it answers that
 * the work goes on. The same call, made again, then waits for that work.
 */
void calls_start(struct calls *calls, const cJSON *request, double patience);

/* The call stops, and is never answered. */
void calls_cancel(struct calls *calls, const cJSON *id);

/* Stops the work that no request is waiting for. */
void calls_abandon(struct calls *calls);

/* Collects the calls that have ended, and lets the others show that they are alive. Call it often. */
void calls_tend(struct calls *calls);

/* Waits for every call. */
void calls_release(struct calls *calls);
