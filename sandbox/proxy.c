#include "sandbox/proxy.h"

#include "sandbox/relay.h"
#include "sandbox/sandbox.h"
#include "sandbox/tunnel.h"
#include "util/parallel.h"

#include <sys/socket.h>

#define HEAD_LIMIT (64 * KIB)
#define REFUSALS_KEPT 32
/* All that the relay allows, and threads that are ending. */
#define CONNECTION_LIMIT (3 * RELAY_CONNECTIONS)

/* The relay, in a thread of the proxy's, gives each connection to a thread of its own. */
struct connection {
	struct proxy *proxy;
	pthread_t thread;
	int client;
	uint16_t port; /* where the guest accepted it */
};

struct proxy {
	struct relay_end end;
	const char *const *hosts;
	pthread_t thread;
	bool started;
	struct halt halt;
	ARRAY(struct connection *) connections;
	pthread_mutex_t mutex; /* guards the report */
	struct proxy_report *report;
};

static bool as_loopback(struct destination *out, const char *host)
{
	return destination_parse(out, span_of(host), 0) && destination_is_loopback(out) && out->port;
}

void proxy_ports(struct strvec *out, const char *const *hosts)
{
	strvec_pushf(out, "%d", SANDBOX_PROXY_PORT);
	for (struct destination local; hosts && *hosts; hosts++) {
		AUTO_FREE char *port = as_loopback(&local, *hosts) ? xformat("%u", local.port) : NULL;

		if (port && !strvec_has(out, port))
			strvec_push(out, port);
	}
}

static void send_text(int client, struct span text)
{
	send(client, text.data, text.len, MSG_NOSIGNAL);
}

static void send_error(int client, const char *status, const char *why)
{
	AUTO_FREE char *reply = xformat("HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
					"Connection: close\r\n\r\n%s",
					status, strlen(why), why);

	send_text(client, span_of(reply));
}

static void note_refusal(struct proxy *proxy, const struct destination *to)
{
	LOCKED(&proxy->mutex);
	struct strvec *refused = &proxy->report->refused;
	AUTO_FREE char *name = xformat("%s:%u", to->host, to->port);

	if (refused->len < REFUSALS_KEPT && !strvec_has(refused, name))
		strvec_push(refused, name);
}

static CURL *connect_to(struct proxy *proxy, const struct destination *to, bool is_secure)
{
	CURL *tunnel = tunnel_open(to, is_secure, &proxy->halt);
	LOCKED(&proxy->mutex);

	proxy->report->network_failed |= !tunnel && !proxy->halt.requested;
	return tunnel;
}

/* Returns the head's length, or 0 if there is none. More than the head may have been read. */
static size_t read_head(struct buf *request, int client)
{
	while (request->len < HEAD_LIMIT) {
		size_t searched = request->len - MIN(request->len, 3);
		ssize_t got = read(client, buf_reserve(request, 4 * KIB), 4 * KIB);

		if (got <= 0)
			break;
		buf_set_len(request, request->len + (size_t)got);
		const char *end = memmem(request->data + searched, request->len - searched, "\r\n\r\n", 4);

		if (end)
			return (size_t)(end - request->data) + 4;
	}
	return 0;
}

static void serve_request(struct proxy *proxy, int client)
{
	AUTO_BUF request = {0};
	AUTO_BUF forward = {0};
	size_t head = read_head(&request, client);
	struct destination to;

	if (!head || !destination_of_request(&to, &forward, span_head(buf_span(&request), head))) {
		send_error(client, "400 Bad Request",
			   "assay's proxy takes CONNECT, or a whole http:// address\n");
		return;
	}
	if (!destination_is_allowed(&to, proxy->hosts)) {
		note_refusal(proxy, &to);
		send_error(client, "403 Forbidden", "assay does not allow a set-up to reach this host\n");
		return;
	}
	bool is_connect = !forward.len;
	AUTO_TUNNEL *tunnel = connect_to(proxy, &to, is_connect && to.port != 80);

	if (!tunnel) {
		send_error(client, "502 Bad Gateway", "assay's proxy could not reach this host\n");
		return;
	}
	if (is_connect)
		send_text(client, span_of("HTTP/1.1 200 OK\r\n\r\n"));
	buf_add(&forward, span_skip(buf_span(&request), head));
	tunnel_pump(tunnel, client, buf_span(&forward), &proxy->halt);
}

/* Some clients never use a proxy for a loopback address, so the server seems to be on the guest's own. */
static void serve_loopback(struct proxy *proxy, int client, uint16_t port)
{
	struct destination to;

	for (const char *const *host = proxy->hosts; host && *host; host++) {
		if (!as_loopback(&to, *host) || to.port != port)
			continue;
		AUTO_TUNNEL *tunnel = connect_to(proxy, &to, false);

		if (tunnel)
			tunnel_pump(tunnel, client, span_of(""), &proxy->halt);
		return;
	}
}

static void *connection_main(void *context)
{
	const struct connection *connection = context;

	if (connection->port == SANDBOX_PROXY_PORT)
		serve_request(connection->proxy, connection->client);
	else
		serve_loopback(connection->proxy, connection->client, connection->port);
	close(connection->client);
	return NULL;
}

static void join_finished(struct proxy *proxy)
{
	size_t kept = 0;

	EACH(connection, &proxy->connections) {
		if (pthread_tryjoin_np((*connection)->thread, NULL) == 0)
			free(*connection);
		else
			proxy->connections.items[kept++] = *connection;
	}
	proxy->connections.len = kept;
}

static int open_connection(void *context, uint16_t port)
{
	struct proxy *proxy = context;
	int ends[2];

	join_finished(proxy);
	if (proxy->connections.len >= CONNECTION_LIMIT ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	struct connection *connection = xalloc(1, sizeof(*connection));

	*connection = (struct connection){.proxy = proxy, .client = ends[0], .port = port};
	if (pthread_create(&connection->thread, NULL, connection_main, connection) != 0) {
		close(ends[0]);
		close(ends[1]);
		free(connection);
		return -1;
	}
	*PUSH(&proxy->connections) = connection;
	return ends[1];
}

static void *proxy_main(void *context)
{
	struct proxy *proxy = context;

	relay_run(&proxy->end);
	proxy->halt.requested = true;
	EACH(connection, &proxy->connections) {
		pthread_join((*connection)->thread, NULL);
		free(*connection);
	}
	free(proxy->connections.items);
	return NULL;
}

struct proxy *proxy_start(int channel, const char *const *hosts, struct proxy_report *report)
{
	struct proxy *proxy = xalloc(1, sizeof(*proxy));

	proxy->end = (struct relay_end){.channel = channel, .open = open_connection, .context = proxy};
	proxy->hosts = hosts;
	proxy->report = report;
	pthread_mutex_init(&proxy->mutex, NULL);
	proxy->started = pthread_create(&proxy->thread, NULL, proxy_main, proxy) == 0;
	if (!proxy->started) {
		report->network_failed = true;
		shutdown(channel, SHUT_RDWR);
	}
	return proxy;
}

void proxy_stop(struct proxy *proxy)
{
	shutdown(proxy->end.channel, SHUT_RDWR);
	if (proxy->started)
		pthread_join(proxy->thread, NULL);
	free(proxy);
}
