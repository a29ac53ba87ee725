/* tests/unit/sandbox/fixture.h: a store with trees in it, a loopback server, and short ways to run a job. */
#pragma once

#include "sandbox/image/image.h"
#include "tests/unit/fixture.h"
#include "util/parallel.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#define TIMEOUT 240 /* no job should come near it, even under emulation on a busy machine */

/* The last folder is where the tests' image has Python. */
#define TEST_PATH "PATH=/usr/local/bin:/usr/bin:/bin:/opt/python/bin"

/* A folder on the host. The trees are "base", "head" and "git"; tools/ and tool.txt are there to mount. */
struct site {
	char *folder, *store;
	struct sandbox_options options;
	struct image *image;
};

/* Keeps the kernel between runs of the tests. */
static inline void use_lasting_cache(void)
{
	AUTO_FREE char *here = realpath(".", NULL);
	AUTO_FREE char *cache = xformat("%s/build/test-cache", here);

	setenv("XDG_CACHE_HOME", cache, true);
}

/* As tests/support/slow.py. */
static inline bool wants_slow_tests(void)
{
	return getenv("ASSAY_SLOW_TESTS");
}

/* Turns both clients to the tests' own Podman, and gives the name of its image. */
static inline const char *use_test_engine(void)
{
	AUTO_FREE char *variables = shell(".", "tests/engine");

	for (struct span rest = span_of(variables), line, field; span_next_line(&rest, &line);) {
		AUTO_FREE char *name = span_next(&line, '=', &field) ? span_dup(field) : NULL;
		AUTO_FREE char *value = span_dup(line);

		setenv(name, value, true);
	}
	return getenv("ASSAY_TEST_IMAGE");
}

/* Docker's client is no package of Debian's without its daemon, so a machine may lack it. */
static inline bool is_installed(enum sandbox_kind kind)
{
	return kind != SANDBOX_DOCKER || sandbox_check(kind, &(struct error){0}) == 0;
}

static inline void site_use_image(struct site *site)
{
	struct error err;

	site->options.image = site->image = xalloc(1, sizeof(*site->image));
	assert_ok(image_open(site->image, use_test_engine(), &site->options, &err), err);
}

/* A container gets the tests' image, since it must have one. */
static inline struct site site_make(enum sandbox_kind kind)
{
	struct site site = {.folder = scratch_make()};

	free(shell(site.folder,
		   "mkdir -p store/base/src store/head/src store/git tools; echo private >private\n"
		   "echo base >store/base/src/a; echo old >store/base/gone\n"
		   "echo head >store/head/src/a; echo b >store/head/src/b; ln -s /tmp store/head/out\n"
		   "git init -q store/git; echo tool >tools/one; echo single >tool.txt"));
	site.store = xformat("%s/store", site.folder);
	site.options = (struct sandbox_options){.kind = kind, .store = site.store};
	if (sandbox_check_image(kind, false, &(struct error){0}) < 0)
		site_use_image(&site);
	return site;
}

static inline void site_release(struct site *site)
{
	scratch_remove(&site->folder);
	free(site->store);
	if (site->image)
		image_release(site->image);
	free(site->image);
}

static inline struct sandbox_result run_job(struct sandbox *sandbox, struct sandbox_job job)
{
	struct sandbox_result result = {0};
	struct error err;

	job.folders = job.folders ? job.folders : STRINGS("head");
	job.env = job.env ? job.env : STRINGS(TEST_PATH);
	job.timeout = job.timeout > 0 ? job.timeout : TIMEOUT;
	assert_ok(sandbox_run(sandbox, &job, &result, &err), err);
	return result;
}

/* The job must succeed, and print just `expected`. */
#define assert_prints(sandbox, expected, ...)                                                                \
	do {                                                                                                 \
		AUTO_SANDBOX_RESULT result_ = run_job(sandbox, (struct sandbox_job){__VA_ARGS__});           \
                                                                                                             \
		assert_string_equal(buf_text(&result_.output), expected);                                    \
		assert_int_equal(result_.status, 0);                                                         \
	} while (0)

#define SERVER_BIG (3 * MIB)

/*
 * Answers any request with its first line and a newline, or with SERVER_BIG bytes if it is for /big. It
 * plays an upstream proxy too: after a CONNECT, the answer to the next request starts with that line.
 */
struct server {
	int listener;
	unsigned port;
	atomic_int connections;
	struct task task;
};

static inline void server_read_request(int client, struct buf *line)
{
	AUTO_BUF head = {0};

	for (char byte; !ends_with(buf_text(&head), "\r\n\r\n") && read(client, &byte, 1) == 1;)
		buf_putc(&head, byte);
	buf_printf(line, "%.*s\n", (int)strcspn(buf_text(&head), "\r"), buf_text(&head));
}

static inline void server_work(void *context)
{
	struct server *server = context;

	for (int client; (client = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(client)) {
		AUTO_BUF body = {0};
		AUTO_BUF reply = {0};

		server->connections++;
		server_read_request(client, &body);
		if (starts_with(body.data, "CONNECT")) {
			fd_write_all(client, span_of("HTTP/1.1 200 OK\r\n\r\n"));
			server_read_request(client, &body);
		}
		if (strstr(body.data, " /big "))
			buf_printf(&body, "%*s", (int)(SERVER_BIG - body.len), "");
		buf_printf(&reply, "HTTP/1.0 200 OK\r\nContent-Length: %zu\r\n\r\n%s", body.len, body.data);
		send(client, reply.data, reply.len, MSG_NOSIGNAL);
	}
}

static inline struct server *server_start(void)
{
	struct server *server = xalloc(1, sizeof(*server));
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};

	server->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	assert_int_equal(bind(server->listener, (struct sockaddr *)&address, sizeof(address)), 0);
	assert_int_equal(listen(server->listener, SOMAXCONN), 0);
	getsockname(server->listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)});
	server->port = ntohs(address.sin_port);
	task_start(&server->task, server_work, server);
	return server;
}

static inline void server_stop(struct server **server)
{
	shutdown((*server)->listener, SHUT_RDWR);
	task_wait(&(*server)->task);
	close((*server)->listener);
	free(*server);
}

#define AUTO_SITE AUTO(site_release) struct site
#define AUTO_SERVER AUTO(server_stop) struct server
