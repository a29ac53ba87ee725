#include "cli/mcp/calls.h"

#include "cli/mcp/rpc.h"
#include "util/parallel.h"

#define CALL_LIMIT 8
#define HEARTBEAT_SECONDS 5
/* How long work, or its result, is kept for a client that does not come back. */
#define KEEP_SECONDS 1800

struct running_call {
	cJSON *params; /* of the request that began it */
	struct toolbox *toolbox;
	struct halt halt;
	struct task task;
	cJSON *result; /* set before `ended` is */
	atomic_bool ended;

	/* For the main thread alone. */
	double due; /* when the request must be answered or, with none, the work dropped; 0: never */
	bool was_put_off;

	pthread_mutex_t mutex; /* for the rest */
	cJSON *request;	       /* that is waiting for it, or NULL. Only the main thread changes this */
	int progress;
	char *activity;
	double reported;
};

/* With NULL, repeats the latest activity if it has been quiet for long: clients time out on silence. */
static void send_progress(struct running_call *call, const char *activity)
{
	LOCKED(&call->mutex);
	const cJSON *token = rpc_meta(call->request, "progressToken");

	if (activity)
		replace(&call->activity, xstrdup(activity));
	if (!token || call->halt.requested ||
	    (!activity && clock_seconds() - call->reported < HEARTBEAT_SECONDS))
		return;
	cJSON *params = cJSON_CreateObject();

	call->reported = clock_seconds();
	json_add(params, "progressToken", cJSON_Duplicate(token, true));
	json_add_number(params, "progress", ++call->progress);
	json_add_text(params, "message", call->activity ? call->activity : "working");
	rpc_notify("notifications/progress", params);
}

static void report(void *call, enum report_kind kind, const char *text)
{
	(void)kind;
	send_progress(call, text);
}

static void work(void *context)
{
	struct running_call *call = context;
	struct observer observer = {report, call};
	struct tool_call asked = {
		.toolbox = call->toolbox,
		.name = json_text(call->params, "name"),
		.arguments = json_get(call->params, "arguments"),
		.halt = &call->halt,
		.observer = &observer,
	};

	call->result = toolbox_call(&asked);
	call->ended = true;
}

static void await(struct running_call *call, const cJSON *request, double patience)
{
	LOCKED(&call->mutex);

	call->request = cJSON_Duplicate(request, true);
	call->reported = clock_seconds();
	call->due = patience > 0 ? call->reported + patience : 0;
}

static bool is_the_same(const cJSON *a, const cJSON *b)
{
	const cJSON *mine = json_get(a, "arguments"), *theirs = json_get(b, "arguments");

	return streq(json_text(a, "name"), json_text(b, "name")) &&
	       (cJSON_Compare(mine, theirs, true) ||
		(!cJSON_GetArraySize(mine) && !cJSON_GetArraySize(theirs)));
}

void calls_start(struct calls *calls, const cJSON *request, double patience)
{
	const cJSON *params = json_get(request, "params");

	if (!toolbox_has(json_text(params, "name"))) {
		rpc_refuse(request, RPC_INVALID_PARAMS, "there is no such tool; see tools/list", NULL);
		return;
	}
	size_t busy = 0;

	EACH(call, &calls->running) {
		if (!(*call)->request && !(*call)->halt.requested && is_the_same((*call)->params, params)) {
			await(*call, request, patience);
			return;
		}
		busy += !(*call)->ended;
	}
	if (busy >= CALL_LIMIT) {
		rpc_refuse(request, RPC_BUSY, "too many calls are under way; wait for one to end", NULL);
		return;
	}
	struct running_call *call = xalloc(1, sizeof(*call));

	call->params = cJSON_Duplicate(params, true);
	call->toolbox = &calls->toolbox;
	pthread_mutex_init(&call->mutex, NULL);
	call->halt.parent = calls->halt;
	await(call, request, patience);
	*PUSH(&calls->running) = call;
	task_start(&call->task, work, call);
}

void calls_cancel(struct calls *calls, const cJSON *id)
{
	EACH(call, &calls->running)
		if (cJSON_Compare(json_get((*call)->request, "id"), id, true))
			(*call)->halt.requested = true;
}

void calls_abandon(struct calls *calls)
{
	EACH(call, &calls->running)
		if (!(*call)->request)
			(*call)->halt.requested = true;
}

static void add_text(cJSON *result, const char *text)
{
	cJSON *content = json_add_object(json_get(result, "content"), NULL);

	json_add_text(content, "type", "text");
	json_add_text(content, "text", text);
}

/* It is marked as an error, so that it cannot be taken for a clean result. */
static void put_off(struct running_call *call)
{
	LOCKED(&call->mutex);
	AUTO_FREE char *text =
		xformat("There is no result yet (%s), and the work goes on. To wait for it, make this "
			"same call again before you change any file. That costs nothing more.",
			call->activity ? call->activity : "working");
	cJSON *result = cJSON_CreateObject();

	json_add_array(result, "content");
	add_text(result, text);
	json_add_text(json_add_object(result, "structuredContent"), "status", "running");
	json_add_bool(result, "isError", true);
	rpc_reply(call->request, result);
	cJSON_Delete(TAKE(call->request));
	call->was_put_off = true;
	call->due = clock_seconds() + KEEP_SECONDS;
}

static void collect(struct running_call *call)
{
	task_wait(&call->task);
	if (call->was_put_off)
		add_text(call->result, "This is for the files as they were when the call was first made.");
	if (call->request && !call->halt.requested)
		rpc_reply(call->request, TAKE(call->result));
	json_release(&call->result);
	json_release(&call->request);
	json_release(&call->params);
	free(call->activity);
	free(call);
}

void calls_tend(struct calls *calls)
{
	for (size_t i = calls->running.len; i-- > 0;) {
		struct running_call *call = calls->running.items[i];

		if (call->ended && (call->request || call->halt.requested)) {
			calls->running.items[i] = calls->running.items[--calls->running.len];
			collect(call);
		} else if (call->due == 0 || clock_seconds() < call->due || call->halt.requested) {
			send_progress(call, NULL);
		} else if (call->request) {
			put_off(call);
		} else {
			call->halt.requested = true;
		}
	}
}

void calls_release(struct calls *calls)
{
	EACH(call, &calls->running)
		collect(*call);
	free(calls->running.items);
}
