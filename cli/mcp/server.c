/* cli/mcp/server.c: `assay mcp`: JSON-RPC on stdin and stdout, a message a line. */
#include "cli/command.h"
#include "cli/console.h"
#include "cli/mcp/calls.h"
#include "cli/mcp/rpc.h"

#include <poll.h>

#define MESSAGE_LIMIT (8 * MIB)
/* Codex gives up on a call after a minute or two, whatever progress it is told of. */
#define CODEX_PATIENCE 50
#define LIST_LIFETIME_MS 3600000

/* Newest first. All but the first begin with a handshake; nothing else that we use differs between them. */
static const char *const protocol_versions[] = {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26",
						"2024-11-05"};

struct server {
	struct calls calls;
	struct halt halt;
	double patience; /* as the user has set it; negative if they have not */
	bool met_codex;	 /* in the handshake */
	struct buf line; /* what has come of the next message */
	bool overlong;	 /* the rest of this line is being skipped */
};

static bool is_codex(const cJSON *client)
{
	return span_starts(span_of(json_text(client, "name")), "codex");
}

static double patience_for(const struct server *server, const cJSON *request)
{
	if (server->patience >= 0)
		return server->patience;
	return server->met_codex || is_codex(rpc_meta(request, META("clientInfo"))) ? CODEX_PATIENCE : 0;
}

static cJSON *supported_versions(void)
{
	return cJSON_CreateStringArray(protocol_versions, COUNT(protocol_versions));
}

static cJSON *with_capabilities(cJSON *result)
{
	json_add_object(json_add_object(result, "capabilities"), "tools");
	return result;
}

static cJSON *introduce(const cJSON *params)
{
	int asked =
		name_index(protocol_versions, COUNT(protocol_versions), json_text(params, "protocolVersion"));
	cJSON *result = with_capabilities(cJSON_CreateObject());

	json_add(result, "serverInfo", rpc_server_info());
	json_add_text(result, "protocolVersion", protocol_versions[MAX(asked, 1)]);
	return result;
}

/* A result with one member, which is the same for every client and for the server's whole life. */
static cJSON *lasting_result(const char *key, cJSON *value)
{
	cJSON *result = cJSON_CreateObject();

	json_add(result, key, value);
	json_add_number(result, "ttlMs", LIST_LIFETIME_MS);
	json_add_text(result, "cacheScope", "public");
	return result;
}

/* Refuses a request that names a revision which we do not speak, or that lacks what its revision requires. */
static bool is_acceptable(const cJSON *request)
{
	const cJSON *version = rpc_meta(request, META("protocolVersion"));

	if (!version && !streq(json_text(request, "method"), "server/discover"))
		return true;
	if (version && cJSON_IsString(version) &&
	    name_index(protocol_versions, COUNT(protocol_versions), version->valuestring) < 0) {
		cJSON *data = cJSON_CreateObject();

		json_add(data, "supported", supported_versions());
		json_add_text(data, "requested", version->valuestring);
		rpc_refuse(request, RPC_UNSUPPORTED_VERSION, "this revision of the protocol is not supported",
			   data);
		return false;
	}
	if (cJSON_IsString(version) && rpc_meta(request, META("clientCapabilities")))
		return true;
	rpc_refuse(request, RPC_INVALID_PARAMS,
		   "_meta needs " META("protocolVersion") " and " META("clientCapabilities"), NULL);
	return false;
}

static void answer(struct server *server, const cJSON *request, const char *method)
{
	const cJSON *params = json_get(request, "params");

	if (streq(method, "initialize")) {
		server->met_codex = is_codex(json_get(params, "clientInfo"));
		rpc_reply(request, introduce(params));
	} else if (streq(method, "server/discover")) {
		rpc_reply(request,
			  with_capabilities(lasting_result("supportedVersions", supported_versions())));
	} else if (streq(method, "ping")) {
		rpc_reply(request, cJSON_CreateObject());
	} else if (streq(method, "tools/list")) {
		rpc_reply(request, lasting_result("tools", toolbox_describe()));
	} else if (streq(method, "tools/call")) {
		calls_start(&server->calls, request, patience_for(server, request));
	} else {
		rpc_refuse(request, RPC_NO_SUCH_METHOD, "there is no such method", NULL);
	}
}

static void handle(struct server *server, const cJSON *message)
{
	const char *method = json_text(message, "method");
	bool is_request = json_get(message, "id");

	if (!method)
		rpc_refuse(message, RPC_INVALID_REQUEST, "a message must be one object with a method", NULL);
	else if (is_request && is_acceptable(message))
		answer(server, message, method);
	else if (!is_request && streq(method, "notifications/cancelled"))
		calls_cancel(&server->calls, json_get(json_get(message, "params"), "requestId"));
}

static void end_line(struct server *server)
{
	struct span line = span_trim(buf_span(&server->line));
	AUTO_JSON *message = NULL;
	struct error err;

	if (TAKE(server->overlong))
		rpc_refuse(NULL, RPC_INVALID_REQUEST, "a message may have at most 8 MiB", NULL);
	else if (line.len && json_parse(&message, line, &err) < 0)
		rpc_refuse(NULL, RPC_PARSE_ERROR, err.message, NULL);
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
		if (streams[0].fd < 0)
			calls_abandon(&server->calls);
		calls_tend(&server->calls);
	}
}

static int run(const struct invocation *invocation)
{
	const char *patience = invocation_option(invocation, "answer-within");
	char *end = NULL;
	struct server server = {.halt.parent = invocation->halt,
				.patience = patience ? strtod(patience, &end) : -1};
	AUTO_SETTINGS settings = {0};
	struct error err;

	if (patience && (end == patience || *end || !isfinite(server.patience) || server.patience < 0))
		return usage_error("--answer-within takes a number of seconds, not '%s'", patience);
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
	.options =
		(const struct option[]){
			{"answer-within", "SECONDS", "then tell the agent to call again; 0 is never"}, {0}},
	.run = run,
};
