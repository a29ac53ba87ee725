#include "llm/endpoint.h"

#define FETCH_SECONDS 20
#define FETCH_LIMIT (32 * MIB)
#define OWN_KEY "ASSAY_API_KEY"
#define CLAUDE_PREFIX "anthropic/"
#define VERTEX_VERB ":streamRawPredict"

/*
 * The three that speak Responses also say whose additions the server takes. The others leave that to the
 * host.
 */
static const struct dialect {
	const char *name;
	const struct protocol *protocol;
	enum vendor vendor;
} dialects[] = {
	{"openrouter", &responses_protocol, VENDOR_OPENROUTER},
	{"openai", &responses_protocol, VENDOR_OPENAI},
	{"local", &responses_protocol, VENDOR_OTHER},
	{"chat", &chat_protocol},
	{"messages", &messages_protocol},
};

static bool has_own_key(const struct endpoint *endpoint)
{
	return endpoint->provider && endpoint->provider->key_variable;
}

/* Providers' pages often give the whole address. Returns the protocol that it named, or NULL. */
static const struct protocol *strip_resource(char *path)
{
	for (const struct protocol *const *protocol = protocols; *protocol; protocol++) {
		AUTO_FREE char *suffix = xformat("/%s", (*protocol)->resource);

		if (ends_with(path, suffix)) {
			path[strlen(path) - strlen(suffix)] = '\0';
			return *protocol;
		}
	}
	return NULL;
}

/* Anthropic's own clients take an address with no version, and Google's one with no "/openai". */
static void complete_path(struct url *url, const struct provider *provider)
{
	if (provider->root && starts_with(provider->root, url->path))
		replace(&url->path, xstrdup(provider->root));
	else if (ends_with(url->path, "/anthropic"))
		replace(&url->path, xformat("%s/v1", url->path));
}

static int read_url(struct endpoint *endpoint, const char *text, struct error *err)
{
	struct url *url = &endpoint->url;

	if (url_parse(url, text, err) < 0)
		return error_set(err, ERROR_INPUT, "cannot use --base-url (assay.baseUrl): %s", err->message);
	endpoint->protocol = strip_resource(url->path);
	const struct provider *provider = endpoint->provider = provider_at(url);

	if (!endpoint->protocol)
		endpoint->protocol = provider ? provider->protocol : &responses_protocol;
	if (!provider)
		return 0;
	endpoint->vendor = provider->vendor;
	complete_path(url, provider);
	if (has_own_key(endpoint) && !url->secure)
		return error_set(err, ERROR_INPUT,
				 "use https:// for %s, or the key would travel in the clear", url->host);
	return 0;
}

static int read_dialect(struct endpoint *endpoint, const char *name, struct error *err)
{
	for (const struct dialect *dialect = dialects; dialect < dialects + COUNT(dialects); dialect++) {
		if (!streq(dialect->name, name))
			continue;
		endpoint->protocol = dialect->protocol;
		if (dialect->protocol == &responses_protocol)
			endpoint->vendor = dialect->vendor;
		return 0;
	}
	return error_set(err, ERROR_INPUT,
			 "'%s' is not a dialect; use openrouter, openai, local, chat or messages", name);
}

/* The default model has OpenRouter's name. Anthropic's has no prefix, and dashes for dots. */
static int read_model(struct endpoint *endpoint, const char *model, struct error *err)
{
	bool is_openai = endpoint->vendor == VENDOR_OPENAI;
	bool has_prefix = starts_with(model, CLAUDE_PREFIX);
	bool is_renamed =
		has_prefix && (endpoint->vendor == VENDOR_ANTHROPIC || endpoint->vendor == VENDOR_VERTEX);

	if (has_prefix && (is_openai || endpoint->vendor == VENDOR_GEMINI))
		return error_set(
			err, ERROR_INPUT, "%s does not serve %s; choose one of its models, as in --model %s",
			is_openai ? "OpenAI" : "Google", model, is_openai ? "gpt-6-sol" : "gemini-3.8-flash");
	endpoint->model = xstrdup(model + (is_renamed ? strlen(CLAUDE_PREFIX) : 0));
	for (char *dot = endpoint->model; is_renamed && (dot = strchr(dot, '.'));)
		*dot = '-';
	return 0;
}

/* The name is not repeated in the message, since it may have come with a key. */
static int check_key_header(const char *name, struct error *err)
{
	const char *const *taken = STRINGS("Accept", "Connection", "Content-Length", "Content-Type", "Expect",
					   "Host", "Transfer-Encoding", "User-Agent", "anthropic-version");

	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
			return error_set(
				err, ERROR_INPUT,
				"--key-header (assay.keyHeader) takes only a header's name, such as api-key; "
				"the key itself comes from " OWN_KEY);
	for (; *taken; taken++)
		if (strcasecmp(*taken, name) == 0)
			return error_set(err, ERROR_INPUT,
					 "--key-header (assay.keyHeader) cannot be %s, which has another use",
					 *taken);
	return 0;
}

static int lack_key(const struct endpoint *endpoint, struct error *err)
{
	const struct provider *other = provider_with_key();

	error_format(err, ERROR_FATAL, "there is no key for %s; set %s, or pass --no-model",
		     endpoint->url.host, endpoint->key_variable);
	if (other)
		error_format(err, ERROR_FATAL, "%s. To use %s, pass --base-url https://%s%s", err->message,
			     other->key_variable, other->host, other->root);
	return -1;
}

static const char *usual_key_header(const struct endpoint *endpoint)
{
	const struct url *url = &endpoint->url;

	if (endpoint->provider && endpoint->provider->key_header)
		return endpoint->provider->key_header;
	if (ends_with(url->host, ".azure.com") && starts_with(endpoint->key, "eyJ")) /* a token of Entra's */
		return "Authorization";
	if (ends_with(url->host, ".openai.azure.com") && url->query && strstr(url->query, "api-version="))
		return "api-key";
	return endpoint->protocol->key_header;
}

static int read_key(struct endpoint *endpoint, const char *header, struct error *err)
{
	const char *variable = endpoint->key_variable =
		has_own_key(endpoint) ? endpoint->provider->key_variable : OWN_KEY;
	struct span key = span_trim(span_of(getenv(variable)));

	if (!key.len)
		return has_own_key(endpoint) || header ? lack_key(endpoint, err) : 0;
	for (size_t i = 0; i < key.len; i++)
		if (!isgraph((unsigned char)key.data[i]) || !isascii(key.data[i]))
			return error_set(
				err, ERROR_FATAL,
				"%s holds a space or another character that no key has; set it again",
				variable);
	endpoint->key = span_dup(key);
	if (!header || has_own_key(endpoint))
		header = usual_key_header(endpoint);
	strvec_pushf(&endpoint->headers, "%s: %s%s", header,
		     strcasecmp(header, "Authorization") == 0 ? "Bearer " : "", endpoint->key);
	return 0;
}

static int read_number(double *out, const char *variable, double fallback, double least, struct error *err)
{
	const char *text = getenv(variable);
	char *end = NULL;

	*out = text && *text ? strtod(text, &end) : fallback;
	if (end && (end == text || *end || !(*out >= least && *out <= 1e6)))
		return error_set(err, ERROR_INPUT, "%s must be a number from %g to 1000000, not '%s'",
				 variable, least, text);
	return 0;
}

static int read_tuning(struct endpoint *endpoint, struct error *err)
{
	/* A local server is silent while it reads the prompt, which can take a processor many minutes. */
	double patience = endpoint->vendor == VENDOR_OTHER ? 3 : 1;
	const char *collection = getenv("ASSAY_DATA_COLLECTION");

	endpoint->allow_data_collection = streq(collection, "allow");
	if (collection && *collection && !endpoint->allow_data_collection && !streq(collection, "deny"))
		return error_set(err, ERROR_INPUT, "ASSAY_DATA_COLLECTION must be allow or deny, not '%s'",
				 collection);
	if (read_number(&endpoint->max_output_tokens, "ASSAY_MAX_OUTPUT_TOKENS", 16000, 16, err) < 0 ||
	    read_number(&endpoint->stall_seconds, "ASSAY_STALL_SECONDS", 300 * patience, 0.01, err) < 0 ||
	    read_number(&endpoint->request_seconds, "ASSAY_REQUEST_SECONDS", 1200 * patience, 0.01, err) < 0)
		return -1;
	return read_number(&endpoint->backoff_seconds, "ASSAY_BACKOFF_SECONDS", 1, 0, err);
}

int endpoint_open(struct endpoint *out, const struct llm_options *options, struct error *err)
{
	const char *key_header = span_of(options->key_header).len ? options->key_header : NULL;

	if (!options->model || !*options->model)
		return error_set(err, ERROR_INPUT, "the model's name is empty; set --model (assay.model)");
	if (read_url(out, options->base_url ? options->base_url : LLM_DEFAULT_URL, err) < 0 ||
	    (options->dialect && read_dialect(out, options->dialect, err) < 0) ||
	    (key_header && check_key_header(key_header, err) < 0) ||
	    read_model(out, options->model, err) < 0 || read_tuning(out, err) < 0)
		return -1;
	if (options->replay) { /* a trail holds the replies of every protocol in the form of this one */
		out->protocol = &responses_protocol;
		return 0;
	}
	strvec_push_all(&out->headers,
			STRINGS("Content-Type: application/json", out->protocol->version_header));
	return read_key(out, key_header, err);
}

void endpoint_release(struct endpoint *endpoint)
{
	url_release(&endpoint->url);
	replace(&endpoint->model, NULL);
	replace(&endpoint->key, NULL);
	strvec_release(&endpoint->headers);
}

const char *endpoint_dialect_name(const struct endpoint *endpoint)
{
	for (size_t i = 0; i < COUNT(dialects); i++)
		if (dialects[i].protocol == endpoint->protocol && dialects[i].vendor == endpoint->vendor)
			return dialects[i].name;
	return endpoint->protocol->dialect;
}

bool endpoint_may_be_local(const struct endpoint *endpoint)
{
	return !endpoint->provider && endpoint->vendor == VENDOR_OTHER;
}

char *endpoint_locate(const struct endpoint *endpoint, const char *resource)
{
	const struct url *url = &endpoint->url;
	struct buf text = {0};

	buf_printf(&text, "%s%s", url->origin, url->path);
	if (resource || endpoint->vendor != VENDOR_VERTEX)
		buf_printf(&text, "/%s", resource ? resource : endpoint->protocol->resource);
	else if (!ends_with(url->path, VERTEX_VERB))
		buf_printf(&text, "/%s" VERTEX_VERB, endpoint->model);
	if (url->query)
		buf_printf(&text, "?%s", url->query);
	return buf_take(&text);
}

int endpoint_fetch(const struct endpoint *endpoint, const char *url, const char *body,
		   const struct halt *halt, struct http_response *out, struct error *err)
{
	struct http_request request = {
		.method = body ? "POST" : "GET",
		.url = url,
		.headers = strvec_strings(&endpoint->headers),
		.body = {body, span_of(body).len},
		.limit = FETCH_LIMIT,
		.timeout = FETCH_SECONDS,
		.halt = halt,
	};

	return http_send(out, &request, err);
}
