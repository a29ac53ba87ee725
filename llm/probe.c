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

static bool is_absent(int status)
{
	return status == 404 || status == 405 || status == 501;
}

static int fail_with(const struct prober *prober, const struct failure *failure, struct error *err)
{
	if (failure->rejects_key)
		prober->probe->key_accepted = PROBE_NO;
	*err = failure->error;
	return -1;
}

/* Leaves `*out` NULL if the server does not offer the resource, or the key may not read it. */
static int fetch(const struct prober *prober, const char *resource, cJSON **out, struct error *err)
{
	AUTO_FREE char *url = endpoint_locate(prober->endpoint, resource);
	AUTO_HTTP_RESPONSE http = {0};
	struct failure failure = {0};

	if (endpoint_fetch(prober->endpoint, url, NULL, prober->options->halt, &http, err) < 0)
		return error_set(err, err->kind, "%s%s", err->message,
				 err->kind == ERROR_TRANSIENT ? "; check the network and --base-url" : "");
	if (http_succeeded(&http)) {
		json_parse(out, buf_span(&http.body), err);
		return 0;
	}
	failure_from_http(&failure, &http, prober->endpoint);
	if (!failure.rejects_key && (http.status == 400 || http.status == 403 || is_absent(http.status)))
		return 0;
	return fail_with(prober, &failure, err);
}

/* A key's limit is no money: the account may have less, and only some keys may see how much. */
static int check_key(const struct prober *prober, struct error *err)
{
	struct probe *probe = prober->probe;
	AUTO_JSON *key = NULL;
	AUTO_JSON *credits = NULL;

	if (fetch(prober, "key", &key, err) < 0)
		return -1;
	if (!json_get(key, "data"))
		return 0;
	fetch(prober, "credits", &credits, err);
	const cJSON *account = json_get(credits, "data");

	probe->key_accepted = PROBE_YES;
	probe->key_left = json_number(json_get(key, "data"), "limit_remaining", NAN);
	probe->account_left =
		json_number(account, "total_credits", NAN) - json_number(account, "total_usage", NAN);
	return 0;
}

static int check_credit(const struct probe *probe, struct error *err)
{
	const struct rates *rates = &probe->model.prices.usual;

	if (probe->model.priced && rates->input + rates->output == 0)
		return 0;
	if (probe->key_left <= 0)
		return error_set(err, ERROR_FATAL, "%s has reached its spending limit; raise the limit",
				 probe->key_variable);
	if (probe->account_left <= 0)
		return error_set(err, ERROR_FATAL, "the account of %s has no credit; add some",
				 probe->key_variable);
	return 0;
}

static enum probe_answer lists(const cJSON *object, const char *key, const char *wanted)
{
	AUTO_STRVEC names = {0};

	if (!cJSON_IsArray(json_get(object, key)))
		return PROBE_UNKNOWN;
	json_get_strings(&names, object, key);
	return strvec_has(&names, wanted) ? PROBE_YES : PROBE_NO;
}

static enum probe_answer ask_ollama_about_tools(const struct prober *prober)
{
	const struct endpoint *endpoint = prober->endpoint;
	AUTO_FREE char *url = xformat("%s/api/show", endpoint->url.origin);
	AUTO_JSON *question = cJSON_CreateObject();
	AUTO_JSON *shown = NULL;
	AUTO_BUF body = {0};
	AUTO_HTTP_RESPONSE http = {0};
	struct error ignored;

	json_add_text(question, "model", endpoint->model);
	json_print(&body, question);
	if (endpoint_fetch(endpoint, url, buf_text(&body), prober->options->halt, &http, &ignored) == 0)
		json_parse(&shown, buf_span(&http.body), &ignored);
	return lists(shown, "capabilities", "tools");
}

/* Mistral, OpenRouter and Ollama each say so in their own way, and the rest do not say. */
static enum probe_answer calls_tools(const struct prober *prober, const cJSON *entry)
{
	const cJSON *flag = json_get(json_get(entry, "capabilities"), "function_calling");

	if (cJSON_IsBool(flag))
		return cJSON_IsTrue(flag) ? PROBE_YES : PROBE_NO;
	if (streq(json_text(entry, "owned_by"), "library") && endpoint_may_be_local(prober->endpoint))
		return ask_ollama_about_tools(prober);
	return lists(entry, "supported_parameters", "tools");
}

/* Elsewhere a name may be a deployment's or an alias, and llama.cpp answers to any. */
static bool lists_every_model(const struct endpoint *endpoint)
{
	return endpoint->vendor == VENDOR_OPENROUTER || streq(endpoint->key_variable, "OPENAI_API_KEY");
}

/*
 * OpenRouter lists neither routing suffixes, such as ":nitro", nor presets, and Azure lists no deployments.
 */
static bool would_not_be_listed(const struct endpoint *endpoint, const cJSON *catalogue)
{
	return json_is_true(catalogue, "has_more") || ends_with(endpoint->url.host, ".azure.com") ||
	       (endpoint->vendor == VENDOR_OPENROUTER && strpbrk(endpoint->model, ":@~"));
}

static int check_model(const struct prober *prober, struct error *err)
{
	AUTO_JSON *catalogue = NULL;
	struct probe *probe = prober->probe;
	const struct endpoint *endpoint = prober->endpoint;

	if (fetch(prober, "models", &catalogue, err) < 0)
		return -1;
	if (!cJSON_IsArray(json_get(catalogue, "data")))
		return 0;
	const cJSON *entry = model_find(catalogue, endpoint->model);

	if (endpoint->vendor != VENDOR_OPENROUTER && !endpoint_may_be_local(endpoint))
		probe->key_accepted = PROBE_YES;
	if (entry && endpoint->vendor == VENDOR_OPENROUTER && model_from_entry(entry).priced)
		probe->model = model_from_entry(entry);
	if (!entry && would_not_be_listed(endpoint, catalogue))
		return 0;
	probe->model_listed = entry ? PROBE_YES : PROBE_NO;
	probe->calls_tools = calls_tools(prober, entry);
	if (probe->calls_tools == PROBE_NO)
		return error_set(
			err, ERROR_FATAL,
			"%s cannot call tools, which a review needs; choose another --model (assay.model)",
			endpoint->model);
	if (entry || !lists_every_model(endpoint))
		return 0;
	return error_set(err, ERROR_FATAL, "%s lists no model '%s'; check --model (assay.model)",
			 endpoint->url.origin, endpoint->model);
}

/* A request with no body can run no model, yet a server looks for the path before it refuses the body. */
static enum probe_answer knock(const struct prober *prober, const char *resource, struct failure *failure)
{
	AUTO_FREE char *url = endpoint_locate(prober->endpoint, resource);
	AUTO_HTTP_RESPONSE http = {0};

	if (endpoint_fetch(prober->endpoint, url, "", prober->options->halt, &http, &failure->error) < 0)
		return PROBE_UNKNOWN;
	if (!http_succeeded(&http))
		failure_from_http(failure, &http, prober->endpoint);
	/* Some servers take the model to be "", and do not find that. */
	return is_absent(http.status) && !strcasestr(buf_text(&http.body), "model") ? PROBE_NO : PROBE_YES;
}

static int check_protocol(const struct prober *prober, struct error *err)
{
	const struct protocol *chosen = prober->endpoint->protocol;
	struct failure failure = {0};

	if (knock(prober, NULL, &failure) != PROBE_NO)
		return failure.rejects_key ? fail_with(prober, &failure, err) : 0;
	error_format(err, ERROR_FATAL, "%s does not offer the %s API", prober->probe->url, chosen->name);
	for (const struct protocol *const *other = protocols; *other; other++)
		if (*other != chosen && knock(prober, (*other)->resource, &failure) == PROBE_YES)
			return error_set(err, ERROR_FATAL,
					 "%s, but it has %s; run `git config assay.dialect %s`", err->message,
					 (*other)->name, (*other)->dialect);
	return error_set(err, ERROR_FATAL,
			 "%s or another that assay speaks; check --base-url (assay.baseUrl)", err->message);
}

int llm_probe(struct probe *out, const struct llm_options *options, struct error *err)
{
	AUTO_ENDPOINT endpoint = {0};
	struct prober prober = {options, &endpoint, out};
	int opened = endpoint_open(&endpoint, options, err);

	*out = (struct probe){.key_variable = endpoint.key_variable,
			      .has_key = endpoint.key,
			      .key_left = NAN,
			      .account_left = NAN};
	if (endpoint.key_variable) {
		out->url = xformat("%s%s", endpoint.url.origin, endpoint.url.path);
		out->dialect = endpoint_dialect_name(&endpoint);
		out->model = model_built_in(options->model);
	}
	if (opened < 0 || request_check_effort(options->effort, err) < 0 ||
	    (endpoint.vendor == VENDOR_OPENROUTER && check_key(&prober, err) < 0) ||
	    check_model(&prober, err) < 0 || check_protocol(&prober, err) < 0 ||
	    model_set_price(&out->model, options->price, err) < 0)
		return -1;
	return check_credit(out, err);
}
