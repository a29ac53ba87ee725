#include "util/http.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#define DEFAULT_LIMIT (16 * MIB)
#define DEFAULT_TIMEOUT 60
#define CONNECT_SECONDS 15L
#define HEADERS_LIMIT (256 * KIB)

struct transfer {
	const struct http_request *request;
	struct http_response *response;
	struct error *err;
	struct url url;
	CURL *easy;
	CURLM *multi;
	struct curl_slist *headers;
	size_t header_bytes, body_bytes;
	int verdict; /* of our callbacks: 0 to go on, 1 for enough, -1 for failure */
	char complaint[CURL_ERROR_SIZE];
};

static void handle_release(CURLU **handle)
{
	curl_url_cleanup(*handle);
}

static char *url_part(CURLU *handle, CURLUPart which)
{
	char *part = NULL;

	curl_url_get(handle, which, &part, 0);
	char *copy = xstrdup(part);

	curl_free(part);
	return copy;
}

static bool is_loopback(const char *host)
{
	struct in_addr address;

	if (inet_pton(AF_INET, host, &address) == 1)
		return ntohl(address.s_addr) >> 24 == 127 || address.s_addr == INADDR_ANY;
	return streq(host, "[::1]") || streq(host, "localhost") || ends_with(host, ".localhost");
}

int url_parse(struct url *out, const char *text, struct error *err)
{
	AUTO(handle_release) CURLU *handle = curl_url();
	bool parsed = curl_url_set(handle, CURLUPART_URL, text, 0) == CURLUE_OK;
	AUTO_FREE char *scheme = url_part(handle, CURLUPART_SCHEME);
	AUTO_FREE char *user = url_part(handle, CURLUPART_USER);
	AUTO_FREE char *port = url_part(handle, CURLUPART_PORT);

	if (!parsed || !(streq(scheme, "http") || streq(scheme, "https")))
		return error_set(err, ERROR_INPUT, "it is not a URL that starts with http:// or https://");
	if (user)
		return error_set(err, ERROR_INPUT, "a URL may not hold a user name or password");
	out->host = url_part(handle, CURLUPART_HOST);
	for (char *letter = out->host; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	out->origin = xformat("%s://%s%s%s", scheme, out->host, port ? ":" : "", port ? port : "");
	out->path = url_part(handle, CURLUPART_PATH);
	for (size_t len = strlen(out->path); len && out->path[len - 1] == '/'; len--)
		out->path[len - 1] = '\0';
	out->query = url_part(handle, CURLUPART_QUERY);
	out->secure = streq(scheme, "https");
	out->loopback = is_loopback(out->host);
	return 0;
}

void url_release(struct url *url)
{
	free(url->origin);
	free(url->host);
	free(url->path);
	free(url->query);
	*url = (struct url){0};
}

void http_response_release(struct http_response *response)
{
	strvec_release(&response->headers);
	buf_release(&response->body);
	*response = (struct http_response){0};
}

bool http_succeeded(const struct http_response *response)
{
	return response->status / 100 == 2;
}

const char *http_header(const struct http_response *response, const char *name)
{
	size_t len = strlen(name);

	EACH(header, &response->headers)
		if (strncasecmp(*header, name, len) == 0 && (*header)[len] == ':')
			return *header + len + 1 + strspn(*header + len + 1, " \t");
	return NULL;
}

static void transfer_release(struct transfer *transfer)
{
	if (transfer->multi)
		curl_multi_remove_handle(transfer->multi, transfer->easy);
	curl_easy_cleanup(transfer->easy);
	curl_multi_cleanup(transfer->multi);
	curl_slist_free_all(transfer->headers);
	url_release(&transfer->url);
}

static int check_size(const struct transfer *transfer, size_t size, size_t limit)
{
	if (size <= limit)
		return 0;
	return error_set(transfer->err, ERROR_FATAL, "the answer from %s is larger than the limit of %zu KiB",
			 transfer->url.origin, limit / KIB);
}

static size_t take_header(char *data, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	struct span line = span_trim((struct span){data, size * count});
	long status = 0;

	transfer->header_bytes += size * count;
	transfer->verdict = check_size(transfer, transfer->header_bytes, HEADERS_LIMIT);
	curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
	transfer->response->status = (int)status;
	if (span_starts(line, "HTTP/")) /* what came before was an interim response's */
		strvec_release(&transfer->response->headers);
	else if (line.len)
		strvec_adopt(&transfer->response->headers, span_dup(line));
	return transfer->verdict ? 0 : size * count;
}

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	const struct http_request *request = transfer->request;
	struct span bytes = {data, size * count};

	transfer->body_bytes += bytes.len;
	if (check_size(transfer, transfer->body_bytes, request->limit ? request->limit : DEFAULT_LIMIT) < 0)
		transfer->verdict = -1;
	else if (request->receive && http_succeeded(transfer->response))
		transfer->verdict = request->receive(request->context, bytes, transfer->err);
	else
		buf_add(&transfer->response->body, bytes);
	return transfer->verdict ? 0 : bytes.len;
}

static int add_header(struct transfer *transfer, const char *header)
{
	if (strpbrk(header, "\r\n"))
		return error_set(transfer->err, ERROR_INPUT, "the %.*s header may not hold a line break",
				 (int)strcspn(header, ":\r\n"), header);
	transfer->headers = curl_slist_append(transfer->headers, header);
	return 0;
}

static int add_headers(struct transfer *transfer)
{
	const struct http_request *request = transfer->request;
	AUTO_FREE char *bearer = request->token ? xformat("Authorization: Bearer %s", request->token) : NULL;

	for (const char *const *header = request->headers; header && *header; header++)
		if (add_header(transfer, *header) < 0)
			return -1;
	if (bearer && add_header(transfer, bearer) < 0)
		return -1;
	return add_header(transfer, "Expect:"); /* or a large body waits a second for "100 Continue" */
}

static void start_curl(void)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
}

static const char *variable_or_null(const char *name)
{
	return span_of(getenv(name)).len ? getenv(name) : NULL;
}

/* The curl program obeys these variables, in this order, but its library does not. */
static void trust_as_curl_does(CURL *easy)
{
	const char *bundle = variable_or_null("CURL_CA_BUNDLE");
	const char *file = bundle ? bundle : variable_or_null("SSL_CERT_FILE");
	const char *folder = bundle ? NULL : variable_or_null("SSL_CERT_DIR");

	if (file) {
		curl_easy_setopt(easy, CURLOPT_CAINFO, file);
		curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, file);
	}
	if (folder) {
		curl_easy_setopt(easy, CURLOPT_CAPATH, folder);
		curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, folder);
	}
}

static int transfer_prepare(struct transfer *transfer)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const struct http_request *request = transfer->request;

	pthread_once(&once, start_curl);
	if (url_parse(&transfer->url, request->url, transfer->err) < 0 || add_headers(transfer) < 0)
		return -1;
	CURL *easy = transfer->easy = curl_easy_init();

	transfer->multi = curl_multi_init();
	if (!easy || !transfer->multi)
		return error_set(transfer->err, ERROR_FATAL, "libcurl could not start");
	curl_easy_setopt(easy, CURLOPT_URL, request->url);
	curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method ? request->method : "GET");
	curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
	curl_easy_setopt(easy, CURLOPT_USERAGENT, "assay/" ASSAY_VERSION);
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->complaint);
	curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
	curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
	curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
	trust_as_curl_does(easy);
	if (transfer->url.loopback)
		curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
	if (request->body.data) {
		curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
		curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body.data);
	}
	curl_multi_add_handle(transfer->multi, easy);
	return 0;
}

static int transfer_outcome(struct transfer *transfer)
{
	const CURLMsg *message = curl_multi_info_read(transfer->multi, &(int){0});
	CURLcode code = message ? message->data.result : CURLE_FAILED_INIT;
	bool lasting = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;

	if (code == CURLE_OK)
		return 0;
	return error_set(
		transfer->err, lasting ? ERROR_FATAL : ERROR_TRANSIENT, "%s %s: %s%s",
		transfer->response->reached ? "lost the connection to" : "cannot reach", transfer->url.origin,
		transfer->complaint[0] ? transfer->complaint : curl_easy_strerror(code),
		lasting ? "; name the certificate of a private CA in SSL_CERT_FILE, or in CURL_CA_BUNDLE if that is set"
			: "");
}

static void transfer_note_progress(struct transfer *transfer)
{
	curl_off_t retry_after = 0;
	long sent = 0;

	curl_easy_getinfo(transfer->easy, CURLINFO_RETRY_AFTER, &retry_after);
	curl_easy_getinfo(transfer->easy, CURLINFO_REQUEST_SIZE, &sent);
	transfer->response->retry_after = (double)MAX(retry_after, 0);
	transfer->response->reached = sent > 0;
}

/* The multi interface, since the easy one may sleep for a second between looks at the halt. */
int http_send(struct http_response *out, const struct http_request *request, struct error *err)
{
	AUTO(transfer_release) struct transfer transfer = {.request = request, .response = out, .err = err};
	double timeout = request->timeout > 0 ? request->timeout : DEFAULT_TIMEOUT;
	double end = clock_seconds() + timeout;

	if (transfer_prepare(&transfer) < 0)
		return -1;
	while (halt_check(request->halt, err) == 0) {
		int running = 0;

		curl_multi_perform(transfer.multi, &running);
		transfer_note_progress(&transfer);
		if (running && !transfer.verdict && request->receive)
			transfer.verdict = request->receive(request->context, span_of(""), err);
		if (transfer.verdict)
			return MIN(transfer.verdict, 0);
		if (!running)
			return transfer_outcome(&transfer);
		out->timed_out = clock_seconds() > end;
		if (out->timed_out)
			return error_set(err, ERROR_TRANSIENT, "%s did not finish its answer within %g s",
					 transfer.url.origin, timeout);
		curl_multi_poll(transfer.multi, NULL, 0, HALT_POLL_MS, NULL);
	}
	return -1;
}
