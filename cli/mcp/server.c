/* cli/mcp/server.c: `assay mcp`: JSON-RPC on stdin and stdout, a message a line. */
#include "cli/command.h"
#include "cli/console.h"
#include "cli/mcp/calls.h"

#include <poll.h>

#define MESSAGE_LIMIT (8 * MIB)

/* Newest first. Nothing that we use differs between them. */
static const char *const protocol_versions[] = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

struct server {
	struct calls calls;
	struct halt halt;
	struct buf line; /* what has come of the next message */
	bool overlong;	 /* the rest of this line is being skipped */
};

static cJSON *introduce(const cJSON *params)
{
	int asked =
		name_index(protocol_versions, COUNT(protocol_versions), json_text(params, "protocolVersion"));
	cJSON *result = cJSON_CreateObject(), *info = json_add_object(result, "serverInfo");

	json_add_text(result, "protocolVersion", protocol_versions[MAX(asked, 0)]);
	json_add_object(json_add_object(result, "capabilities"), "tools");
	json_add_text(info, "name", "assay");
	json_add_text(info, "version", ASSAY_VERSION);
	return result;
}

static void handle(struct server *server, const cJSON *message)
{
	const char *method = json_text(message, "method");
	const cJSON *id = json_get(message, "id"), *params = json_get(message, "params");

	if (!method) {
		rpc_refuse(id, RPC_INVALID_REQUEST, "a message must be one object with a method");
	} else if (!id) {
		if (streq(method, "notifications/cancelled"))
			calls_cancel(&server->calls, json_get(params, "requestId"));
	} else if (streq(method, "initialize")) {
		rpc_reply(id, introduce(params));
	} else if (streq(method, "ping")) {
		rpc_reply(id, cJSON_CreateObject());
	} else if (streq(method, "tools/list")) {
		cJSON *result = cJSON_CreateObject();

		json_add(result, "tools", toolbox_describe());
		rpc_reply(id, result);
	} else if (streq(method, "tools/call")) {
		calls_start(&server->calls, message);
	} else {
		rpc_refuse(id, RPC_NO_SUCH_METHOD, "there is no such method");
	}
}

static void end_line(struct server *server)
{
	struct span line = span_trim(buf_span(&server->line));
	AUTO_JSON *message = NULL;
	struct error err;

	if (TAKE(server->overlong))
		rpc_refuse(NULL, RPC_INVALID_REQUEST, "a message may have at most 8 MiB");
	else if (line.len && json_parse(&message, line, &err) < 0)
		rpc_refuse(NULL, RPC_PARSE_ERROR, err.message);
	else if (line.len)
		handle(server, message);
	buf_set_len(&server->line, 0);
}

/* Returns false at the end of the input. */
static bool read_some(struct server *server)
{
	char chunk[64 * KIB];
	ssize_t got = read(STDIN_FILENO, chunk, sizeof(chunk));

	if (got < 0 && (errno == EINTR || errno == EAGAIN))
		return true;
	for (struct span rest = {chunk, (size_t)MAX(got, 0)}, piece; span_next(&rest, '\n', &piece);) {
		server->overlong |= server->line.len + piece.len > MESSAGE_LIMIT;
		if (!server->overlong)
			buf_add(&server->line, piece);
		if (piece.data + piece.len < chunk + got)
			end_line(server);
	}
	if (got <= 0)
		end_line(server);
	return got > 0;
}

/* Calls are still answered after the input ends, but not once nobody is left to read the answers. */
static void serve(struct server *server)
{
	struct pollfd streams[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = STDOUT_FILENO}};

	while ((streams[0].fd >= 0 || server->calls.running.len) &&
	       halt_check(&server->halt, &(struct error){0}) == 0) {
		if (poll(streams, COUNT(streams), HALT_POLL_MS) > 0) {
			if (streams[0].revents && !read_some(server))
				streams[0].fd = -1;
			server->halt.requested = streams[1].revents != 0;
		}
		calls_tend(&server->calls);
	}
}

static int run(const struct invocation *invocation)
{
	struct server server = {.halt.parent = invocation->halt};
	AUTO_SETTINGS settings = {0};
	struct error err;

	/* A bad flag is for the user to see now, not for the agent to meet in every call. */
	if (settings_load(&settings, NULL, NULL, strvec_strings(&invocation->flags), &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	server.calls.halt = &server.halt;
	server.calls.toolbox.flags = strvec_strings(&invocation->flags);
	pthread_mutex_init(&server.calls.toolbox.spending, NULL);
	serve(&server);
	calls_release(&server.calls);
	buf_release(&server.line);
	return EXIT_CLEAN;
}

const struct command mcp_command = {
	.name = "mcp",
	.summary = "serve MCP on stdio, so that a coding agent can check its own work",
	.description = "Offers the tools review, check, verify, sandbox and submit_finding for the\n"
		       "repository around the current folder. Only review needs a key, and none writes\n"
		       "to the work tree. --max-cost caps all that the server spends in its life.",
	.settings = "base " MODEL_SETTINGS "no-model " SANDBOX_SETTINGS "tests skip block-at",
	.run = run,
};
