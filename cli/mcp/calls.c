#include "cli/mcp/calls.h"

#include "cli/console.h"
#include "util/parallel.h"

#define CALL_LIMIT 8
#define HEARTBEAT_SECONDS 5

struct running_call {
	cJSON *request;
	struct toolbox *toolbox;
	struct halt halt;
	struct task task;
	atomic_bool ended;

	pthread_mutex_t mutex; /* for the rest */
	bool answered;
	int progress;
	char *activity;
	double reported;
};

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

static void respond(const cJSON *id, const char *key, cJSON *value)
{
	cJSON *message = cJSON_CreateObject();

	json_add(message, "id", id ? cJSON_Duplicate(id, true) : cJSON_CreateNull());
	json_add(message, key, value);
	send_message(message);
}

void rpc_reply(const cJSON *id, cJSON *result)
{
	respond(id, "result", result);
}

void rpc_refuse(const cJSON *id, enum rpc_code code, const char *message)
{
	cJSON *error = cJSON_CreateObject();

	json_add_number(error, "code", code);
	json_add_text(error, "message", message);
	respond(id, "error", error);
}

/* With NULL, repeats the latest activity if it has been quiet for long: clients time out on silence. */
static void send_progress(struct running_call *call, const char *activity)
{
	const cJSON *token = json_get(json_get(json_get(call->request, "params"), "_meta"), "progressToken");
	LOCKED(&call->mutex);

	if (!token || call->answered || call->halt.requested ||
	    (!activity && clock_seconds() - call->reported < HEARTBEAT_SECONDS))
		return;
	cJSON *message = cJSON_CreateObject(), *params = json_add_object(message, "params");

	if (activity)
		replace(&call->activity, xstrdup(activity));
	call->reported = clock_seconds();
	json_add_text(message, "method", "notifications/progress");
	json_add(params, "progressToken", cJSON_Duplicate(token, true));
	json_add_number(params, "progress", ++call->progress);
	json_add_text(params, "message", call->activity ? call->activity : "working");
	send_message(message);
}

static void report(void *call, enum report_kind kind, const char *text)
{
	(void)kind;
	send_progress(call, text);
}

static void work(void *context)
{
	struct running_call *call = context;
	const cJSON *params = json_get(call->request, "params");
	struct observer observer = {report, call};
	struct tool_call asked = {
		.toolbox = call->toolbox,
		.name = json_text(params, "name"),
		.arguments = json_get(params, "arguments"),
		.halt = &call->halt,
		.observer = &observer,
	};
	AUTO_JSON *result = toolbox_call(&asked);
	LOCKED(&call->mutex);

	call->answered = true;
	if (!call->halt.requested)
		rpc_reply(json_get(call->request, "id"), TAKE(result));
	call->ended = true;
}

void calls_start(struct calls *calls, const cJSON *request)
{
	if (!toolbox_has(json_text(json_get(request, "params"), "name"))) {
		rpc_refuse(json_get(request, "id"), RPC_INVALID_PARAMS,
			   "there is no such tool; see tools/list");
		return;
	}
	if (calls->running.len >= CALL_LIMIT) {
		rpc_refuse(json_get(request, "id"), RPC_BUSY,
			   "too many calls are under way; wait for one to end");
		return;
	}
	struct running_call *call = xalloc(1, sizeof(*call));

	call->request = cJSON_Duplicate(request, true);
	call->toolbox = &calls->toolbox;
	pthread_mutex_init(&call->mutex, NULL);
	call->halt.parent = calls->halt;
	call->reported = clock_seconds();
	*PUSH(&calls->running) = call;
	task_start(&call->task, work, call);
}

void calls_cancel(struct calls *calls, const cJSON *id)
{
	EACH(call, &calls->running)
		if (cJSON_Compare(json_get((*call)->request, "id"), id, true))
			(*call)->halt.requested = true;
}

static void collect(struct running_call *call)
{
	task_wait(&call->task);
	json_release(&call->request);
	free(call->activity);
	free(call);
}

void calls_tend(struct calls *calls)
{
	for (size_t i = calls->running.len; i-- > 0;) {
		struct running_call *call = calls->running.items[i];

		if (call->ended) {
			calls->running.items[i] = calls->running.items[--calls->running.len];
			collect(call);
		} else {
			send_progress(call, NULL);
		}
	}
}

void calls_release(struct calls *calls)
{
	EACH(call, &calls->running)
		collect(*call);
	free(calls->running.items);
}
