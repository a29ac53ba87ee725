#include "sandbox/tunnel.h"

#include <poll.h>
#include <sys/socket.h>

#define CONNECT_SECONDS 30L
#define CHUNK (64 * KIB)

/* One direction. Nothing more is read until what was read has been written. */
struct flow {
	char room[CHUNK];
	struct span waiting;
	bool ended;
};

void tunnel_release(CURL **tunnel)
{
	curl_easy_cleanup(TAKE(*tunnel));
}

static int stop_if_halted(void *halt, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
	(void)to_get, (void)got, (void)to_send, (void)sent;
	return halt_check(halt, &(struct error){0});
}

static const char *upstream_proxy(bool is_secure)
{
	const char *const names[] = {is_secure ? "https_proxy" : "http_proxy",
				     is_secure ? "HTTPS_PROXY" : "HTTP_PROXY", "all_proxy", "ALL_PROXY"};

	for (size_t i = 0; i < COUNT(names); i++) {
		const char *value = getenv(names[i]);

		if (value && *value)
			return value;
	}
	return "";
}

CURL *tunnel_open(const struct destination *to, bool is_secure, const struct halt *halt)
{
	/* Always "http", so that libcurl only connects: TLS is between the client and the server. */
	AUTO_FREE char *url = xformat("http://%s:%u", to->host, to->port);
	AUTO_TUNNEL *tunnel = curl_easy_init();

	curl_easy_setopt(tunnel, CURLOPT_URL, url);
	curl_easy_setopt(tunnel, CURLOPT_PROXY, destination_is_loopback(to) ? "" : upstream_proxy(is_secure));
	curl_easy_setopt(tunnel, CURLOPT_HTTPPROXYTUNNEL, 1L);
	curl_easy_setopt(tunnel, CURLOPT_CONNECT_ONLY, 1L);
	curl_easy_setopt(tunnel, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	curl_easy_setopt(tunnel, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(tunnel, CURLOPT_NOPROGRESS, 0L);
	curl_easy_setopt(tunnel, CURLOPT_XFERINFOFUNCTION, stop_if_halted);
	curl_easy_setopt(tunnel, CURLOPT_XFERINFODATA, halt);
	return curl_easy_perform(tunnel) == CURLE_OK ? TAKE(tunnel) : NULL;
}

/* These two return 1 if they moved anything, 0 if they would block, and -1 when the tunnel is over. */
static int move_up(struct flow *flow, int client, CURL *tunnel)
{
	size_t sent = 0;

	if (!flow->waiting.len && !flow->ended) {
		ssize_t got = recv(client, flow->room, sizeof(flow->room), MSG_DONTWAIT);

		flow->ended = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
		flow->waiting = (struct span){flow->room, (size_t)MAX(got, 0)};
	}
	if (!flow->waiting.len)
		return 0;
	CURLcode code = curl_easy_send(tunnel, flow->waiting.data, flow->waiting.len, &sent);

	flow->waiting = span_skip(flow->waiting, sent);
	return code == CURLE_OK || code == CURLE_AGAIN ? sent > 0 : -1;
}

static int move_down(struct flow *flow, int client, CURL *tunnel)
{
	if (!flow->waiting.len) {
		size_t got = 0;
		CURLcode code = curl_easy_recv(tunnel, flow->room, sizeof(flow->room), &got);

		if (code != CURLE_OK || !got)
			return code == CURLE_AGAIN ? 0 : -1;
		flow->waiting = (struct span){flow->room, got};
	}
	ssize_t sent = send(client, flow->waiting.data, flow->waiting.len, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent < 0)
		return errno == EAGAIN || errno == EINTR ? 0 : -1;
	flow->waiting = span_skip(flow->waiting, (size_t)sent);
	return 1;
}

static short wanted(const struct flow *from, const struct flow *to)
{
	return (short)((from->waiting.len || from->ended ? 0 : POLLIN) | (to->waiting.len ? POLLOUT : 0));
}

void tunnel_pump(CURL *tunnel, int client, struct span first, const struct halt *halt)
{
	struct flow up = {.waiting = first}, down = {0};
	curl_socket_t server = CURL_SOCKET_BAD;
	bool told_of_end = false;
	struct error err;

	curl_easy_getinfo(tunnel, CURLINFO_ACTIVESOCKET, &server);
	while (halt_check(halt, &err) == 0) {
		int sent = move_up(&up, client, tunnel), received = move_down(&down, client, tunnel);

		/* A server that has stopped reading may still have an answer on its way. */
		if (sent < 0)
			up = (struct flow){.ended = true};
		if (received < 0)
			return;
		if (up.ended && !told_of_end)
			shutdown(server, SHUT_WR);
		told_of_end = up.ended;
		if (sent || received)
			continue;
		short of_server = wanted(&down, &up);
		struct pollfd polled[] = {{client, wanted(&up, &down)}, {of_server ? server : -1, of_server}};

		if (poll(polled, COUNT(polled), HALT_POLL_MS) > 0 && up.ended &&
		    (polled[0].revents & POLLHUP))
			return;
	}
}
