/*
 * util/http.h: one HTTP exchange, by libcurl. Any thread may call it.
 *
 * Redirects are not followed, so a token goes only where it was sent. The usual proxy variables are obeyed,
 * but never for loopback, and so are the variables by which curl is told to trust a CA.
 */
#pragma once

#include "util/halt.h"
#include "util/strvec.h"

/* An http or https URL, taken apart. */
struct url {
	char *origin; /* scheme, host and any port: "https://example.org:8443" */
	char *host;   /* in lower case */
	char *path;   /* with no slash at its end, so it may be empty */
	char *query;  /* without its "?"; NULL if there is none */
	bool secure, loopback;
};

#define AUTO_URL AUTO(url_release) struct url

/* Refuses any other scheme, and a URL that holds a user name or password, with an ERROR_INPUT. */
int url_parse(struct url *out, const char *text, struct error *err);
void url_release(struct url *url);

struct http_request {
	const char *method; /* NULL: GET */
	const char *url;
	const char *token;	    /* sent as a bearer token; may be NULL */
	const char *const *headers; /* "Name: value", NULL-terminated; may be NULL */
	struct span body;	    /* sent unless `data` is NULL */
	size_t limit;		    /* on the response's body; 0: 16 MiB */
	double timeout;		    /* seconds for the whole exchange; 0: 60 */
	const struct halt *halt;
	/*
	 * If set, takes the body of a 2xx response as it comes, and no bytes every HALT_POLL_MS or so from
	 * the start. Returns 0 for more, 1 when it has enough, or -1 to fail the exchange.
	 */
	int (*receive)(void *context, struct span bytes, struct error *err);
	void *context;
};

struct http_response {
	int status; /* 0 if none came */
	struct strvec headers;
	struct buf body;
	double retry_after; /* seconds; 0 if the server named none */
	bool reached;	    /* the request began to leave: if not, the server cannot have acted on it */
	bool timed_out;
};

#define AUTO_HTTP_RESPONSE AUTO(http_response_release) struct http_response

void http_response_release(struct http_response *response);

/*
 * Succeeds whatever the status. A network fault or the timeout is an ERROR_TRANSIENT; a bad certificate or
 * a body past the limit is an ERROR_FATAL. `out` holds what arrived even then.
 */
int http_send(struct http_response *out, const struct http_request *request, struct error *err);

/* Whether the status is 2xx. */
bool http_succeeded(const struct http_response *response);

/* The value of the first header so named, in any case, or NULL. */
const char *http_header(const struct http_response *response, const char *name);
