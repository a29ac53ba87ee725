#include "cli/github/api.h"

#include "util/file.h"
#include "util/regex.h"
#include "util/text.h"

#define DEFAULT_API "https://api." GITHUB_HOST
#define EVENT_LIMIT (32 * MIB)
#define PAGE_LIMIT 100
#define RATE_LIMIT_WAITS 3
#define LONGEST_WAIT 300 /* seconds; a runner is billed for them */
#define DEFAULT_WAIT 60

const char *github_variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

int github_read_event(cJSON **out, const char *path, struct error *err)
{
	AUTO_BUF text = {0};

	return file_read(&text, path, EVENT_LIMIT, err) < 0 ? -1 : json_parse(out, buf_span(&text), err);
}

int github_check_repository(const char *text, struct error *err)
{
	if (!regex_test(span_of(text), "\\A[-\\w]++/(?!\\.\\.?\\z)[-.\\w]++\\z"))
		return error_set(err, ERROR_INPUT, "'%s' is not a repository; write it as OWNER/NAME", text);
	return 0;
}

int github_parse_number(int *out, const char *text, struct error *err)
{
	if (!regex_test(span_of(text), "\\A[1-9][0-9]{0,8}\\z"))
		return error_set(err, ERROR_INPUT, "--pr takes a pull request's number, not '%s'", text);
	*out = (int)strtol(text, NULL, 10);
	return 0;
}

int github_open(struct github *github, struct error *err)
{
	const char *url = github_variable("GITHUB_API_URL");

	if (url_parse(&github->url, url ? url : DEFAULT_API, err) < 0)
		return error_set(err, ERROR_INPUT, "GITHUB_API_URL: %s", err->message);
	if (!github->url.secure && !github->url.loopback)
		return error_set(err, ERROR_INPUT,
				 "GITHUB_API_URL must be https, or the token would travel in the clear");
	bool is_enterprise = !streq(github->url.origin, DEFAULT_API);

	for (const char *const *name =
		     STRINGS("GITHUB_TOKEN", "GH_TOKEN", is_enterprise ? "GH_ENTERPRISE_TOKEN" : NULL);
	     *name && !github->token; name++)
		github->token = github_variable(*name);
	return 0;
}

void github_release(struct github *github)
{
	url_release(&github->url);
	json_release(&github->unsent);
}

/* How long a rate limit asks us to wait, or 0 if the reply is something else. */
static double rate_limit_wait(const struct http_response *response)
{
	const char *reset = http_header(response, "x-ratelimit-reset");

	if (response->status != 403 && response->status != 429)
		return 0;
	if (http_header(response, "retry-after"))
		return MAX(response->retry_after, 1);
	if (reset && streq(http_header(response, "x-ratelimit-remaining"), "0"))
		return MAX(strtod(reset, NULL) - (double)time(NULL), 0) + 1;
	if (response->status == 429 || strcasestr(buf_text(&response->body), "rate limit"))
		return DEFAULT_WAIT;
	return 0;
}

/* `errors` holds strings in some replies and objects in others. */
static void add_complaint(struct buf *out, const struct http_response *response)
{
	AUTO_JSON *json = NULL;
	const cJSON *item;

	json_parse(&json, buf_span(&response->body), &(struct error){0});
	buf_puts(out, json_text(json, "message") ? json_text(json, "message") : "no reason given");
	cJSON_ArrayForEach(item, json_get(json, "errors")) {
		const char *text = cJSON_IsString(item) ? item->valuestring : json_text(item, "message");

		if (text)
			buf_printf(out, ": %s", text);
	}
}

static const char *remedy_for(int status, bool writes)
{
	switch (status) {
	case 401:
		return "; check GITHUB_TOKEN";
	case 403:
		return writes ? "; the token needs `pull-requests: write`, which a fork's pull request never gets"
			      : "; the token in GITHUB_TOKEN needs `pull-requests: read` for this repository";
	case 404:
		return "; check --repo and --pr, and that the token in GITHUB_TOKEN may see the repository";
	default:
		return status / 100 == 3 ? "; if the repository has moved, give its new name with --repo"
					 : "";
	}
}

static int refusal(const struct http_request *request, const struct http_response *response,
		   struct error *err)
{
	int status = response->status;
	AUTO_BUF complaint = {0};

	add_complaint(&complaint, response);
	return error_set(err, status >= 500 ? ERROR_TRANSIENT : ERROR_FATAL,
			 "GitHub answered %d to %s %s (%.*s)%s", status, request->method, request->url,
			 SPAN_ARGS(text_head(buf_span(&complaint), 500)),
			 remedy_for(status, !streq(request->method, "GET")));
}

static int exchange(struct github *github, struct http_response *response, struct http_request request,
		    struct error *err)
{
	request.headers = STRINGS("Accept: application/vnd.github+json", "Content-Type: application/json",
				  "X-GitHub-Api-Version: 2022-11-28");
	request.token = github->token;
	request.halt = github->halt;
	for (int waits = 0;; waits++) {
		http_response_release(response);
		github->status = 0;
		if (http_send(response, &request, err) < 0)
			return -1;
		double wait = rate_limit_wait(response);

		if (wait == 0) {
			github->status = response->status;
			return http_succeeded(response) ? 0 : refusal(&request, response, err);
		}
		if (wait > LONGEST_WAIT || waits == RATE_LIMIT_WAITS)
			return error_set(err, ERROR_FATAL,
					 "GitHub's rate limit is spent; try again in %.0f s", wait);
		observer_notice(github->observer, "waiting %.0f s for GitHub's rate limit", wait);
		if (halt_sleep(github->halt, wait, err) < 0)
			return -1;
	}
}

static int read_reply(cJSON **out, const struct http_response *response, struct error *err)
{
	if (json_parse(out, buf_span(&response->body), err) < 0)
		return error_set(err, ERROR_FATAL, "GitHub's reply is not JSON; check GITHUB_API_URL");
	return 0;
}

int github_send(struct github *github, cJSON **reply, const char *method, const char *path, const cJSON *body,
		struct error *err)
{
	AUTO_FREE char *url = xformat("%s%s%s", github->url.origin, github->url.path, path);
	AUTO_HTTP_RESPONSE response = {0};
	AUTO_BUF text = {0};

	if (body && github->unsent) {
		cJSON *unsent = json_add_object(github->unsent, NULL);

		json_add_text(unsent, "method", method);
		json_add_text(unsent, "url", url);
		json_add(unsent, "body", cJSON_Duplicate(body, true));
		return 0;
	}
	if (body)
		json_print(&text, body);
	struct http_request request = {.method = method, .url = url, .body = {text.data, text.len}};

	if (exchange(github, &response, request, err) < 0)
		return -1;
	return reply ? read_reply(reply, &response, err) : 0;
}

/* Sets `*url` to the next page's, or to NULL. Half a list would make us repeat ourselves, so that fails. */
static int find_next_page(char **url, const struct github *github, const struct http_response *response,
			  struct error *err)
{
	AUTO_REGEX *next = regex_of("<([^<>]*+)>\\s*+;\\s*+rel=\"next\"");
	AUTO_URL parsed = {0};
	struct span link;

	replace(url, NULL);
	if (regex_next(next, span_of(http_header(response, "link")), &(size_t){0}, &link) != 1)
		return 0;
	*url = span_dup(link);
	if (url_parse(&parsed, *url, err) < 0 || !streq(parsed.origin, github->url.origin))
		return error_set(err, ERROR_FATAL,
				 "the next page of a list is not on %s, and the token goes nowhere else; "
				 "check GITHUB_API_URL",
				 github->url.origin);
	return 0;
}

int github_list(struct github *github, cJSON **out, const char *path, struct error *err)
{
	AUTO_FREE char *url = xformat("%s%s%s?per_page=100", github->url.origin, github->url.path, path);
	AUTO_JSON *all = cJSON_CreateArray();

	for (int pages = 0; url; pages++) {
		AUTO_HTTP_RESPONSE response = {0};
		AUTO_JSON *page = NULL;

		if (pages == PAGE_LIMIT)
			return error_set(err, ERROR_FATAL, "%s has more than %d pages", path, PAGE_LIMIT);
		if (exchange(github, &response, (struct http_request){"GET", url}, err) < 0 ||
		    read_reply(&page, &response, err) < 0 || find_next_page(&url, github, &response, err) < 0)
			return -1;
		if (!cJSON_IsArray(page))
			return error_set(err, ERROR_FATAL, "%s is not a list; check GITHUB_API_URL", path);
		while (page->child)
			json_add(all, NULL, cJSON_DetachItemFromArray(page, 0));
	}
	*out = TAKE(all);
	return 0;
}
