#include "project/environment/mirrors.h"

#include "project/environment/host.h"
#include "project/ini.h"
#include "util/regex.h"
#include "util/text.h"

#include <curl/curl.h>

static void allow_host(struct stack_draft *draft, const char *address)
{
	CURLU *url = curl_url();
	char *host = NULL, *port = NULL;

	if (!curl_url_set(url, CURLUPART_URL, address, 0) && !curl_url_get(url, CURLUPART_HOST, &host, 0)) {
		AUTO_FREE char *allowed = curl_url_get(url, CURLUPART_PORT, &port, 0)
						  ? xstrdup(host)
						  : xformat("%s:%s", host, port);

		if (!strvec_has(&draft->stack->hosts, allowed))
			strvec_push(&draft->stack->hosts, allowed);
	}
	curl_free(host);
	curl_free(port);
	curl_url_cleanup(url);
}

void mirrors_allow(struct stack_draft *draft, const char *value)
{
	AUTO_STRVEC places = {0};

	regex_all(&places, span_of(value), "https?://[^\\s,|]+|(?:^|[ ,|]|file://)(/[^\\s,|]+)");
	EACH(place, &places)
		if (**place == '/')
			system_show_host(&draft->stack->setup_mounts, &draft->system, *place);
		else
			allow_host(draft, *place);
}

void mirrors_pass(struct stack_draft *draft, const char *name, const char *value)
{
	bool secret = regex_test(span_of(value), "://[^/\\s]*@");

	mirrors_allow(draft, value);
	strvec_pushf(secret ? &draft->stack->setup_secrets : &draft->stack->setup_env, "%s=%s", name, value);
}

void mirrors_pass_setting(struct stack_draft *draft, const char *const *variables, const char *configured)
{
	AUTO_FREE char *value = xstrdup(host_variable(variables) ? host_variable(variables) : configured);

	if (value && (value[0] == '~' || starts_with(value, "${")))
		replace(&value, host_path(value));
	for (const char *const *name = variables; value && *name; name++)
		mirrors_pass(draft, *name, value);
}

cJSON *mirrors_read_toml(const char *pattern)
{
	AUTO_BUF text = {0};
	cJSON *settings = NULL;

	host_read(&text, pattern);
	if (text.len)
		document_parse(&settings, SYNTAX_TOML, buf_span(&text), &(struct error){0});
	return settings;
}

void mirrors_pass_settings(struct stack_draft *draft, const struct mirror_setting *settings,
			   struct span files, const char *const *sections)
{
	for (const struct mirror_setting *setting = settings; setting->variables; setting++) {
		AUTO_FREE char *value = NULL;

		for (const char *const *section = sections; setting->key && *section; section++)
			if (ini_find(files, *section, setting->key).data)
				replace(&value, ini_words(ini_find(files, *section, setting->key)));
		mirrors_pass_setting(draft, setting->variables, value);
	}
}

void mirrors_write_config(struct stack_draft *draft, const char *folder, const char *name, const char *text)
{
	buf_printf(&draft->preparation, "mkdir -p ~/%s && printf %%s ", folder);
	text_shell_word(&draft->preparation, text);
	buf_printf(&draft->preparation, " >~/%s/%s\n", folder, name);
}

void mirrors_add_public(struct buf *out, const char *text)
{
	AUTO_FREE char *credentials = regex_first(span_of(text), "://([^/\\s<]*@)");
	const char *at = credentials ? strstr(text, credentials) : NULL;

	if (at)
		buf_printf(out, "%.*s%s", (int)(at - text), text, at + strlen(credentials));
	else
		buf_puts(out, text);
}

void mirrors_trust(struct stack_draft *draft)
{
	const struct mirror_setting bundles[] = {
		{NULL, STRINGS("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO")},
		{NULL, STRINGS("SSL_CERT_DIR")},
		{NULL, STRINGS("NODE_EXTRA_CA_CERTS")},
		{0},
	};

	mirrors_pass_settings(draft, bundles, span_of(""), STRINGS(""));
}
