#include "sandbox/layer.h"

#include "sandbox/proxy.h"
#include "sandbox/setup.h"
#include "util/redact.h"
#include "util/seal.h"

#define SHORTEST_SECRET 6 /* anything shorter would turn up in innocent files */

struct build {
	const struct sandbox_options *options;
	const struct layer_recipe *recipe;
	struct layer_report *report;
};

void layer_report_release(struct layer_report *report)
{
	sandbox_result_release(&report->result);
	strvec_release(&report->refused);
	*report = (struct layer_report){0};
}

/* Tools take an address apart, so the password in one is a secret in its own right. */
static void add_secret(struct strvec *secrets, const char *variable)
{
	const char *equals = strchr(variable, '='), *value = equals ? equals + 1 : "";

	if (strlen(value) >= SHORTEST_SECRET)
		strvec_push(secrets, value);
	for (const char *at = value; (at = strstr(at, "://"));) {
		at += strlen("://");
		const char *end = memrchr(at, '@', strcspn(at, "/ "));
		const char *colon = end ? memchr(at, ':', (size_t)(end - at)) : NULL;
		const char *start = colon ? colon + 1 : at;

		if (end && end - start >= SHORTEST_SECRET)
			strvec_pushf(secrets, "%.*s", (int)(end - start), start);
	}
}

static int make_order(struct order *order, const struct layer_recipe *recipe, struct error *err)
{
	strvec_push_all(&order->env, STRINGS("http_proxy=" SANDBOX_PROXY, "https_proxy=" SANDBOX_PROXY,
					     "HTTP_PROXY=" SANDBOX_PROXY, "HTTPS_PROXY=" SANDBOX_PROXY));
	if (order_make(order, &recipe->job, err) < 0)
		return -1;
	order->scratch = 0;
	strvec_push_all(&order->env, recipe->secrets);
	for (const char *const *secret = recipe->secrets; secret && *secret; secret++)
		add_secret(&order->secrets, *secret);
	strvec_push_all(&order->keep, recipe->keep);
	strvec_push_all(&order->discard, recipe->discard);
	proxy_ports(&order->ports, recipe->hosts);
	return 0;
}

static int build_layer(void *context, const char *draft, struct error *err)
{
	const struct build *build = context;
	struct sandbox_result *result = &build->report->result;
	AUTO_SANDBOX *sandbox = NULL;
	AUTO_ORDER order = {0};

	if (make_order(&order, build->recipe, err) < 0 ||
	    sandbox_start_setup(&sandbox, build->options, draft, err) < 0)
		return -1;
	order.timeout_ms *= (size_t)sandbox_slowness(sandbox);
	struct proxy *proxy = proxy_start(sandbox_relay(sandbox), build->recipe->hosts, build->report);
	int submitted = sandbox_submit(sandbox, &order, result, err);

	proxy_stop(proxy);
	if (submitted < 0)
		return -1;
	build->report->ran = true;
	EACH(secret, &order.secrets)
		redact_value(&result->output, span_of(*secret));
	if (result->timed_out)
		return error_set(err, ERROR_COMMAND, "the set-up command did not finish in %.0f s",
				 result->seconds);
	if (result->status)
		return error_set(err, ERROR_COMMAND, "the set-up command exited with status %d",
				 result->status);
	return 0;
}

int layer_obtain(struct cache_entry *out, const char *path, const struct sandbox_options *options,
		 const struct layer_recipe *recipe, struct layer_report *report, struct error *err)
{
	struct seal_recipe sealed = {
		.seal = {"seal", options->kind == SANDBOX_BWRAP ? "folder layer" : "disk layer"},
		.build = build_layer,
		.context = &(struct build){options, recipe, report},
		.halt = options->halt,
	};

	return seal_obtain(out, NULL, path, &sealed, err);
}
