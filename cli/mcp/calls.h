/* cli/mcp/calls.h: tool calls under way, each on a thread of its own, and the messages that we send. */
#pragma once

#include "cli/mcp/tools.h"

enum rpc_code {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_NO_SUCH_METHOD = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_BUSY = -32000,
};

/* Any thread may send. `result` is taken over; a NULL `id` is sent as null. */
void rpc_reply(const cJSON *id, cJSON *result);
void rpc_refuse(const cJSON *id, enum rpc_code code, const char *message);

/* Only the server's main thread uses these. */
struct calls {
	struct toolbox toolbox;
	const struct halt *halt;
	ARRAY(struct running_call *) running;
};

/* Answers a tools/call request in the background. */
void calls_start(struct calls *calls, const cJSON *request);

/* The call stops, and is never answered. */
void calls_cancel(struct calls *calls, const cJSON *id);

/* Collects the calls that have ended, and lets the others show that they are alive. Call it often. */
void calls_tend(struct calls *calls);

/* Waits for every call. */
void calls_release(struct calls *calls);
