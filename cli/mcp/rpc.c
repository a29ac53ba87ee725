#include "cli/mcp/rpc.h"

#include "cli/console.h"
#include "util/parallel.h"

const cJSON *rpc_meta(const cJSON *request, const char *key)
{
	return json_get(json_get(json_get(request, "params"), "_meta"), key);
}

cJSON *rpc_server_info(void)
{
	cJSON *info = cJSON_CreateObject();

	json_add_text(info, "name", "assay");
	json_add_text(info, "version", ASSAY_VERSION);
	return info;
}

static void send_message(cJSON *owned)
{
	static pthread_mutex_t output = PTHREAD_MUTEX_INITIALIZER;
	AUTO_JSON *message = owned;
	AUTO_BUF line = {0};
	LOCKED(&output);

	json_add_text(message, "jsonrpc", "2.0");
	json_print(&line, message);
	buf_putc(&line, '\n');
	console_write(buf_span(&line));
}

static void respond(const cJSON *request, const char *key, cJSON *value)
{
	const cJSON *id = json_get(request, "id");
	cJSON *message = cJSON_CreateObject();

	json_add(message, "id", id ? cJSON_Duplicate(id, true) : cJSON_CreateNull());
	json_add(message, key, value);
	send_message(message);
}

void rpc_reply(const cJSON *request, cJSON *result)
{
	if (rpc_meta(request, META("protocolVersion"))) {
		json_add_text(result, "resultType", "complete");
		json_add(json_add_object(result, "_meta"), META("serverInfo"), rpc_server_info());
	}
	respond(request, "result", result);
}

void rpc_refuse(const cJSON *request, enum rpc_code code, const char *message, cJSON *data)
{
	cJSON *error = cJSON_CreateObject();

	json_add_number(error, "code", code);
	json_add_text(error, "message", message);
	if (data)
		json_add(error, "data", data);
	respond(request, "error", error);
}

void rpc_notify(const char *method, cJSON *params)
{
	cJSON *message = cJSON_CreateObject();

	json_add_text(message, "method", method);
	json_add(message, "params", params);
	send_message(message);
}
