/* cli/mcp/rpc.h: the JSON-RPC messages that the server sends. Any thread may send one. */
#pragma once

#include "util/json.h"

enum rpc_code {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_NO_SUCH_METHOD = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_BUSY = -32000,
	RPC_UNSUPPORTED_VERSION = -32022,
};

/* Since 2026-07-28 there is no handshake: each request says who asks, and in which revision. */
#define META(name) "io.modelcontextprotocol/" name

/* A member of a request's "_meta", or NULL. */
const cJSON *rpc_meta(const cJSON *request, const char *key);

/* The server's name and version. The caller frees it. */
cJSON *rpc_server_info(void);

/* These take `result`, `data` and `params` over. `data` may be NULL, and so may a refused request. */
void rpc_reply(const cJSON *request, cJSON *result);
void rpc_refuse(const cJSON *request, enum rpc_code code, const char *message, cJSON *data);
void rpc_notify(const char *method, cJSON *params);
