#include "llm/probe.h"

#include "llm/failure.h"
#include "llm/request.h"

struct prober {
	const struct llm_options *options;
	const struct endpoint *endpoint;
	struct probe *probe;
};

void probe_release(struct probe *probe)
{
	replace(&probe->url, NULL);
}

/* Leaves `*out` NULL if the server does not offer the resource, or the key may not read it. */
static int fetch(const struct prober *prober, const char *resource, cJSON **out, struct error *err)
{
	AUTO_HTTP_RESPONSE http = {0};
	struct failure failure = {0};

	if (endpoint_get(prober->endpoint, resource, prober->options->halt, &http, err) < 0)
		return error_set(err, err->kind, "%s%s", err->message,
				 err->kind == ERROR_HALTED ? "" : "; check the network and --base-url");
	if (http_succeeded(&http)) {
		json_parse(out, buf_span(&http.body), err);
		return 0;
	}
	if (http.status == 403 || http.status == 404 || http.status == 405 || http.status == 501)
		return 0;
	if (http.status == 401)
		prober->probe->key_accepted = PROBE_NO;
	failure_from_http(&failure, &http, prober->endpoint);
	*err = failure.error;
	return -1;
}

static int check_key(const struct prober *prober, struct error *err)
{
	AUTO_JSON *json = NULL;

	if (fetch(prober, "key", &json, err) < 0)
		return -1;
	if (json_get(json, "data"))
		prober->probe->key_accepted = PROBE_YES;
	prober->probe->credit_left = json_number(json_get(json, "data"), "limit_remaining", NAN);
	return 0;
}

static int check_model(const struct prober *prober, struct error *err)
{
	AUTO_JSON *catalogue = NULL;
	struct probe *probe = prober->probe;
	const char *id = prober->options->model;
	enum dialect dialect = prober->endpoint->dialect;

	if (fetch(prober, "models", &catalogue, err) < 0)
		return -1;
	if (!cJSON_IsArray(json_get(catalogue, "data")))
		return 0;
	const cJSON *entry = model_find(catalogue, id);

	if (dialect == DIALECT_OPENAI)
		probe->key_accepted = PROBE_YES;
	if (entry && dialect == DIALECT_OPENROUTER && model_from_entry(entry).priced)
		probe->model = model_from_entry(entry);
	/* OpenRouter lists neither routing suffixes, such as ":nitro", nor presets. */
	if (!entry && dialect == DIALECT_OPENROUTER && strpbrk(id, ":@~"))
		return 0;
	probe->model_listed = entry ? PROBE_YES : PROBE_NO;
	if (entry || dialect == DIALECT_LOCAL) /* llama.cpp answers to any name */
		return 0;
	return error_set(err, ERROR_FATAL, "%s lists no model '%s'; check --model (assay.model)",
			 prober->endpoint->url.origin, id);
}

int llm_probe(struct probe *out, const struct llm_options *options, struct error *err)
{
	AUTO_ENDPOINT endpoint = {0};
	struct prober prober = {options, &endpoint, out};
	int opened = endpoint_open(&endpoint, options, err);

	*out = (struct probe){
		.credit_left = NAN, .key_variable = endpoint.key_variable, .has_key = endpoint.key};
	if (endpoint.key_variable) {
		out->url = xformat("%s%s", endpoint.url.origin, endpoint.url.path);
		out->dialect = endpoint_dialect_name(&endpoint);
		out->model = model_built_in(options->model);
	}
	if (opened < 0 || request_check_effort(options->effort, err) < 0)
		return -1;
	if (endpoint.dialect == DIALECT_OPENROUTER && check_key(&prober, err) < 0)
		return -1;
	return check_model(&prober, err);
}
