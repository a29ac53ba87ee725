/* The probe, and the HTTP wrapper under it, against a loopback server with canned answers. */
#include "llm/probe.h"
#include "tests/unit/test.h"
#include "util/file.h"
#include "util/http.h"
#include "util/parallel.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define OK "200 OK\r\n\r\n"
#define KEY OK "{\"data\":{\"limit_remaining\":4.5}}"
#define ABSENT "404 No\r\n\r\n"
#define NO_KEY "401 No\r\n\r\n"
#define NO_BODY "400 No\r\n\r\n"
#define CREDITS(used) OK "{\"data\":{\"total_credits\":10,\"total_usage\":" #used "}}"
#define LIST(members) OK "{\"data\":[{\"id\":\"m\"," members "}]}"
#define MODELS OK "{\"data\":[{\"id\":\"m\",\"pricing\":{\"prompt\":\"0.5\",\"completion\":\"1\"}}]}"

struct server {
	const char *const *answers; /* each without its "HTTP/1.1 " */
	int listener;
	char url[64];
	struct buf heard;
	struct task task;
};

static void serve(void *context)
{
	struct server *server = context;

	for (const char *const *answer = server->answers; *answer; answer++) {
		AUTO_CLOSE int client = accept(server->listener, NULL, NULL);
		AUTO_FREE char *text = xformat("HTTP/1.1 %s", *answer);
		char byte;

		if (client < 0)
			return;
		while (read(client, &byte, 1) == 1) {
			buf_putc(&server->heard, byte);
			if (span_ends(buf_span(&server->heard), "\r\n\r\n"))
				break;
		}
		fd_write_all(client, span_of(text));
		shutdown(client, SHUT_WR);
		while (read(client, &byte, 1) ==
		       1) /* closing with a body unread would reset the connection */
			continue;
	}
}

static void server_start(struct server *server, const char *const *answers)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};

	*server = (struct server){.answers = answers, .listener = socket(AF_INET, SOCK_STREAM, 0)};
	assert_int_equal(bind(server->listener, (struct sockaddr *)&address, sizeof(address)), 0);
	assert_int_equal(listen(server->listener, 1), 0);
	getsockname(server->listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)});
	snprintf(server->url, sizeof(server->url), "http://127.0.0.1:%d/v1", ntohs(address.sin_port));
	task_start(&server->task, serve, server);
}

/* Returns what it heard, for the caller to free. */
static char *server_stop(struct server *server)
{
	shutdown(server->listener, SHUT_RDWR);
	task_wait(&server->task);
	close(server->listener);
	return buf_take(&server->heard);
}

static void the_probe_runs_no_model(void **state)
{
	const struct {
		const char *dialect, *model, *const *answers, *complaint;
		enum probe_answer key, listed;
	} rows[] = {
		{"openrouter", "m", STRINGS(KEY, CREDITS(3), MODELS, NO_BODY), NULL, PROBE_YES, PROBE_YES},
		{"openrouter", "m:nitro", STRINGS(KEY, NO_KEY, MODELS, NO_BODY), NULL, PROBE_YES,
		 PROBE_UNKNOWN},
		{"openrouter", "typo", STRINGS(KEY, ABSENT, MODELS), "lists no model 'typo'", PROBE_YES,
		 PROBE_NO},
		{"openrouter", "m", STRINGS(KEY, CREDITS(10), MODELS, NO_BODY), "has no credit", PROBE_YES,
		 PROBE_YES},
		{"openrouter", "m", STRINGS(KEY, ABSENT, LIST("\"supported_parameters\":[]")),
		 "cannot call tools", PROBE_YES, PROBE_YES},
		{"openrouter", "m", STRINGS(NO_KEY), "check ASSAY_API_KEY", PROBE_NO, PROBE_UNKNOWN},
		{"openai", "m", STRINGS(MODELS, NO_BODY), NULL, PROBE_YES, PROBE_YES},
		{"openai", "deployment", STRINGS(MODELS, NO_BODY), NULL, PROBE_YES, PROBE_NO},
		{"local", "any", STRINGS(MODELS, NO_BODY), NULL, PROBE_UNKNOWN, PROBE_NO},
		{"local", "any", STRINGS(ABSENT, ABSENT "model '' not found"), NULL, PROBE_UNKNOWN,
		 PROBE_UNKNOWN},
		{"local", "m", STRINGS(MODELS, ABSENT, NO_BODY), "git config assay.dialect chat",
		 PROBE_UNKNOWN, PROBE_YES},
		{"local", "m", STRINGS(ABSENT, ABSENT, ABSENT, ABSENT), "check --base-url", PROBE_UNKNOWN,
		 PROBE_UNKNOWN},
		{"local", "m",
		 STRINGS(LIST("\"owned_by\":\"library\""), OK "{\"capabilities\":[\"completion\"]}"),
		 "cannot call tools", PROBE_UNKNOWN, PROBE_YES},
		{"chat", "m", STRINGS(LIST("\"capabilities\":{\"function_calling\":false}")),
		 "cannot call tools", PROBE_UNKNOWN, PROBE_YES},
		{"chat", "m", STRINGS(MODELS, NO_KEY), "check ASSAY_API_KEY", PROBE_NO, PROBE_YES},
	};

	(void)state;
	setenv("ASSAY_API_KEY", "key", 1);
	for (size_t i = 0; i < COUNT(rows); i++) {
		struct server server;
		struct llm_options options = {
			.base_url = server.url, .model = rows[i].model, .dialect = rows[i].dialect};
		AUTO_PROBE probe = {0};
		struct error err = {0};

		server_start(&server, rows[i].answers);
		int result = llm_probe(&probe, &options, &err);
		AUTO_FREE char *heard = server_stop(&server);

		assert_int_equal(result, rows[i].complaint ? -1 : 0);
		if (rows[i].complaint)
			assert_contains(err.message, rows[i].complaint);
		assert_int_equal(probe.key_accepted, rows[i].key);
		assert_int_equal(probe.model_listed, rows[i].listed);
		assert_true(i < 5 ? probe.key_left == 4.5 : isnan(probe.key_left));
		assert_true(i || (probe.model.priced && probe.account_left == 7));
		assert_contains(heard, "Authorization: Bearer key\r\n");
		if (strstr(heard, "POST /v1/"))
			assert_contains(heard, "Content-Length: 0\r\n");
	}
}

static void any_method_gets_its_status_headers_and_body(void **state)
{
	struct server server;
	struct http_request request = {
		.method = "DELETE", .url = server.url, .headers = STRINGS("X-A: b"), .limit = 4};
	AUTO_HTTP_RESPONSE small = {0};
	AUTO_HTTP_RESPONSE large = {0};
	struct error err;

	(void)state;
	server_start(&server, STRINGS("429 Slow\r\nRetry-After: 7\r\nLINK:  next\r\n\r\nbody", OK "large"));
	assert_ok(http_send(&small, &request, &err), err);
	assert_int_equal(http_send(&large, &request, &err), -1);
	AUTO_FREE char *heard = server_stop(&server);

	assert_contains(err.message, "larger than the limit");
	assert_contains(heard, "DELETE /v1 HTTP/1.1\r\n");
	assert_contains(heard, "X-A: b\r\n");
	assert_true(small.status == 429 && small.retry_after == 7);
	assert_string_equal(http_header(&small, "Link"), "next");
	assert_string_equal(buf_text(&small.body), "body");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_probe_runs_no_model),
		cmocka_unit_test(any_method_gets_its_status_headers_and_body),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
