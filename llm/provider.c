#include "llm/provider.h"

#include <fnmatch.h>

#define BEDROCK "bedrock-mantle.*.api.aws"
#define FOUNDRY "*.services.ai.azure.com"
#define BEARER .key_header = "Authorization"

/*
 * The first row that matches counts. A key of its own follows an exact host: no option can send it elsewhere.
 */
// clang-format off
static const struct provider providers[] = {
	{"openrouter.ai", NULL, &responses_protocol, VENDOR_OPENROUTER, "OPENROUTER_API_KEY", "/api/v1", BEARER},
	{"api.openai.com", NULL, &responses_protocol, VENDOR_OPENAI, "OPENAI_API_KEY", "/v1"},
	{"api.anthropic.com", NULL, &messages_protocol, VENDOR_ANTHROPIC, "ANTHROPIC_API_KEY", "/v1"},
	{"generativelanguage.googleapis.com", NULL, &chat_protocol, VENDOR_GEMINI, "GEMINI_API_KEY", "/v1beta/openai"},
	{"*.openrouter.ai", NULL, &responses_protocol, VENDOR_OPENROUTER, BEARER},
	{"api.mistral.ai", NULL, &chat_protocol},
	{"api.groq.com", NULL, &responses_protocol},
	{"api.deepseek.com", "/anthropic", &messages_protocol},
	{"api.deepseek.com", NULL, &responses_protocol},
	{BEDROCK, "/anthropic", &messages_protocol, BEARER},
	{BEDROCK, NULL, &responses_protocol, VENDOR_OPENAI, BEARER},
	{FOUNDRY, "/anthropic", &messages_protocol},
	{FOUNDRY, "/openai", &responses_protocol, VENDOR_OPENAI},
	{"*.openai.azure.com", "/deployments/", &chat_protocol, VENDOR_OPENAI},
	{"*.openai.azure.com", NULL, &responses_protocol, VENDOR_OPENAI},
	{"*", "/publishers/anthropic/models", &messages_protocol, VENDOR_VERTEX, BEARER},
	{"*aiplatform.googleapis.com", NULL, &chat_protocol},
};
// clang-format on

const struct provider *provider_at(const struct url *url)
{
	for (const struct provider *provider = providers; provider < providers + COUNT(providers); provider++)
		if (fnmatch(provider->host, url->host, 0) == 0 &&
		    (!provider->path_part || strstr(url->path, provider->path_part)))
			return provider;
	return NULL;
}

const struct provider *provider_with_key(void)
{
	for (const struct provider *provider = providers; provider->key_variable; provider++)
		if (span_trim(span_of(getenv(provider->key_variable))).len)
			return provider;
	return NULL;
}
