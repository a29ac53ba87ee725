#include "llm/endpoint.h"

#define GET_SECONDS 20
#define GET_LIMIT (32 * MIB)

static const char *const dialect_names[] = {"openrouter", "openai", "local"};

/* A key follows the host alone: no option can send it elsewhere. */
static const struct service {
	const char *host, *key_variable;
	enum dialect dialect;
} services[] = {
	{"openrouter.ai", "OPENROUTER_API_KEY", DIALECT_OPENROUTER},
	{"api.openai.com", "OPENAI_API_KEY", DIALECT_OPENAI},
};

static const struct service *service_at(const char *host)
{
	for (size_t i = 0; i < COUNT(services); i++)
		if (streq(host, services[i].host))
			return &services[i];
	return NULL;
}

static int read_url(struct endpoint *endpoint, const char *text, struct error *err)
{
	struct url *url = &endpoint->url;

	if (url_parse(url, text, err) < 0)
		return error_set(err, ERROR_INPUT, "cannot use --base-url (assay.baseUrl): %s", err->message);
	if (ends_with(url->path, "/responses"))
		*strrchr(url->path, '/') = '\0';
	if (service_at(url->host) && !url->secure)
		return error_set(err, ERROR_INPUT,
				 "use https:// for %s, or the key would travel in the clear", url->host);
	return 0;
}

static int read_dialect(struct endpoint *endpoint, const struct llm_options *options, struct error *err)
{
	const struct service *service = service_at(endpoint->url.host);
	int named = name_index(dialect_names, COUNT(dialect_names), options->dialect ? options->dialect : "");

	if (options->dialect && named < 0)
		return error_set(err, ERROR_INPUT, "'%s' is not a dialect; use openrouter, openai or local",
				 options->dialect);
	if (options->dialect)
		endpoint->dialect = (enum dialect)named;
	else if (ends_with(endpoint->url.host, ".openrouter.ai"))
		endpoint->dialect = DIALECT_OPENROUTER;
	else
		endpoint->dialect = service ? service->dialect : DIALECT_LOCAL;
	if (endpoint->dialect == DIALECT_OPENAI && starts_with(options->model, "anthropic/"))
		return error_set(
			err, ERROR_INPUT,
			"OpenAI does not serve %s; choose one of its models, as in --model gpt-6-sol",
			options->model);
	return 0;
}

static int read_key(struct endpoint *endpoint, struct error *err)
{
	const struct service *service = service_at(endpoint->url.host);
	const char *variable = endpoint->key_variable = service ? service->key_variable : "ASSAY_API_KEY";
	struct span key = span_trim(span_of(getenv(variable)));

	if (!key.len && service)
		return error_set(err, ERROR_FATAL, "there is no key for %s; set %s, or pass --no-model",
				 service->host, variable);
	for (size_t i = 0; i < key.len; i++)
		if (!isgraph((unsigned char)key.data[i]) || !isascii(key.data[i]))
			return error_set(
				err, ERROR_FATAL,
				"%s holds a space or another character that no key has; set it again",
				variable);
	endpoint->key = key.len ? span_dup(key) : NULL;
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
	double patience = endpoint->dialect == DIALECT_LOCAL ? 3 : 1;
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
	if (!options->model || !*options->model)
		return error_set(err, ERROR_INPUT, "the model's name is empty; set --model (assay.model)");
	if (read_url(out, options->base_url ? options->base_url : LLM_DEFAULT_URL, err) < 0 ||
	    read_dialect(out, options, err) < 0 || read_tuning(out, err) < 0)
		return -1;
	return options->replay ? 0 : read_key(out, err);
}

void endpoint_release(struct endpoint *endpoint)
{
	url_release(&endpoint->url);
	replace(&endpoint->key, NULL);
}

const char *endpoint_dialect_name(const struct endpoint *endpoint)
{
	return dialect_names[endpoint->dialect];
}

char *endpoint_locate(const struct endpoint *endpoint, const char *resource)
{
	const struct url *url = &endpoint->url;

	return xformat("%s%s/%s%s%s", url->origin, url->path, resource, url->query ? "?" : "",
		       url->query ? url->query : "");
}

int endpoint_get(const struct endpoint *endpoint, const char *resource, const struct halt *halt,
		 struct http_response *out, struct error *err)
{
	AUTO_FREE char *url = endpoint_locate(endpoint, resource);
	struct http_request request = {
		.url = url, .token = endpoint->key, .limit = GET_LIMIT, .timeout = GET_SECONDS, .halt = halt};

	return http_send(out, &request, err);
}
