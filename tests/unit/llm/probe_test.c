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

static void the_probe_only_reads(void **state)
{
	const struct {
		const char *dialect, *model, *const *answers, *complaint;
		enum probe_answer key, listed;
	} rows[] = {
		{"openrouter", "m", STRINGS(KEY, MODELS), NULL, PROBE_YES, PROBE_YES},
		{"openrouter", "m:nitro", STRINGS(KEY, MODELS), NULL, PROBE_YES, PROBE_UNKNOWN},
		{"openrouter", "typo", STRINGS(KEY, MODELS), "lists no model 'typo'", PROBE_YES, PROBE_NO},
		{"openrouter", "m", STRINGS("401 No\r\n\r\n"), "check ASSAY_API_KEY", PROBE_NO,
		 PROBE_UNKNOWN},
		{"openai", "m", STRINGS(MODELS), NULL, PROBE_YES, PROBE_YES},
		{"local", "any", STRINGS(MODELS), NULL, PROBE_UNKNOWN, PROBE_NO},
		{"local", "any", STRINGS("404 No\r\n\r\n"), NULL, PROBE_UNKNOWN, PROBE_UNKNOWN},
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
		assert_int_equal(probe.model.priced, i == 0);
		assert_true(i < 3 ? probe.credit_left == 4.5 : isnan(probe.credit_left));
		assert_contains(heard, "Authorization: Bearer key\r\n");
		assert_null(strstr(heard, "POST"));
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
		cmocka_unit_test(the_probe_only_reads),
		cmocka_unit_test(any_method_gets_its_status_headers_and_body),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
