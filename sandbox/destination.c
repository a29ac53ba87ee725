#include "sandbox/destination.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789.-_"

/* Strict, so that no later parser can find another host in it than the one that was checked. */
static bool is_host(const char *host)
{
	if (*host == '[')
		return streq(host + 1 + strspn(host + 1, "0123456789abcdef:."), "]");
	return *host && !host[strspn(host, NAME_CHARACTERS)];
}

bool destination_parse(struct destination *out, struct span authority, uint16_t fallback)
{
	*out = (struct destination){.port = fallback};
	if (authority.len >= sizeof(out->host) || memchr(authority.data, '\0', authority.len))
		return false;
	for (size_t i = 0; i < authority.len; i++)
		out->host[i] = (char)tolower((unsigned char)authority.data[i]);
	char *colon = strrchr(out->host, ':');

	if (colon && !strchr(colon, ']')) {
		char *end = NULL;
		unsigned long port = strtoul(colon + 1, &end, 10);

		if (!isdigit((unsigned char)colon[1]) || *end || !port || port > UINT16_MAX)
			return false;
		out->port = (uint16_t)port;
		*colon = '\0';
	}
	return is_host(out->host);
}

bool destination_is_allowed(const struct destination *destination, const char *const *hosts)
{
	for (struct destination allowed; hosts && *hosts; hosts++) {
		if (!destination_parse(&allowed, span_of(*hosts), 0) ||
		    !streq(allowed.host, destination->host))
			continue;
		if (allowed.port ? allowed.port == destination->port
				 : destination->port == 80 || destination->port == 443)
			return true;
	}
	return false;
}

bool destination_is_loopback(const struct destination *destination)
{
	return streq(destination->host, "localhost") || streq(destination->host, "127.0.0.1");
}

static bool header_starts(struct span line, const char *prefix)
{
	return line.len >= strlen(prefix) && strncasecmp(line.data, prefix, strlen(prefix)) == 0;
}

/* The connection leads to one server, so the client must not use it again for another. */
static void forward_headers(struct buf *forward, struct span headers)
{
	for (struct span line; span_next_line(&headers, &line) && line.len;)
		if (!header_starts(line, "proxy-") && !header_starts(line, "connection:") &&
		    !header_starts(line, "keep-alive:"))
			buf_printf(forward, "%.*s\r\n", SPAN_ARGS(line));
	buf_puts(forward, "Connection: close\r\n\r\n");
}

bool destination_of_request(struct destination *out, struct buf *forward, struct span head)
{
	struct span line, method, target;

	if (!span_next_line(&head, &line) || !span_next(&line, ' ', &method) ||
	    !span_next(&line, ' ', &target))
		return false;
	if (span_is(method, "CONNECT"))
		return destination_parse(out, target, 443);
	if (!span_eat(&target, "http://"))
		return false;
	size_t len = 0;

	while (len < target.len && target.data[len] != '/' && target.data[len] != '?')
		len++;
	struct span path = span_skip(target, len);

	buf_printf(forward, "%.*s %s%.*s %.*s\r\n", SPAN_ARGS(method), span_starts(path, "/") ? "" : "/",
		   SPAN_ARGS(path), SPAN_ARGS(line));
	forward_headers(forward, head);
	return destination_parse(out, span_head(target, len), 80);
}
