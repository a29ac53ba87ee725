/* project/environment/mirrors.c: carries the user's mirrors and certificates into set-up, and no more. */
#include "project/environment/host.h"
#include "project/ini.h"
#include "project/table.h"
#include "util/text.h"

#include <curl/curl.h>

#define CONFIG "${XDG_CONFIG_HOME:-~/.config}"

/* The first of `variables` that is set gives the value, else the files do; set-up gets it under them all. */
struct setting {
	const char *key;
	const char *const *variables;
};

static void allow_host(struct plan *plan, const char *address)
{
	CURLU *url = curl_url();
	char *host = NULL, *port = NULL;

	if (!curl_url_set(url, CURLUPART_URL, address, 0) && !curl_url_get(url, CURLUPART_HOST, &host, 0)) {
		AUTO_FREE char *allowed = curl_url_get(url, CURLUPART_PORT, &port, 0)
						  ? xstrdup(host)
						  : xformat("%s:%s", host, port);

		if (!strvec_has(&plan->stack->hosts, allowed))
			strvec_push(&plan->stack->hosts, allowed);
	}
	curl_free(host);
	curl_free(port);
	curl_url_cleanup(url);
}

/* Lets set-up reach each URL and see each path that a setting's value names. */
static void open_way(struct plan *plan, const char *value)
{
	AUTO_STRVEC places = {0};

	all_matches(&places, span_of(value), "https?://[^\\s,|]+|(?:^|[ ,|]|file://)(/[^\\s,|]+)");
	EACH(place, &places)
		if (**place == '/')
			host_show(&plan->stack->setup_mounts, *place, plan->survey->repo);
		else
			allow_host(plan, *place);
}

static void pass(struct plan *plan, const char *name, const char *value)
{
	bool secret = mentions(span_of(value), "://[^/\\s]*@");

	open_way(plan, value);
	strvec_pushf(secret ? &plan->stack->setup_secrets : &plan->stack->setup_env, "%s=%s", name, value);
}

static const char *first_variable(const char *const *names)
{
	for (; *names; names++) {
		const char *value = getenv(*names);

		if (value && *value)
			return value;
	}
	return NULL;
}

/* `sections` are in the order in which later ones win. */
static void pass_settings(struct plan *plan, const struct setting *settings, struct span files,
			  const char *const *sections)
{
	for (const struct setting *setting = settings; setting->variables; setting++) {
		AUTO_FREE char *value = NULL;

		for (const char *const *section = sections; setting->key && *section; section++)
			if (ini_find(files, *section, setting->key).data)
				replace(&value, ini_get(files, *section, setting->key));
		if (first_variable(setting->variables))
			replace(&value, xstrdup(first_variable(setting->variables)));
		if (value && (value[0] == '~' || starts_with(value, "${")))
			replace(&value, host_path(value));
		for (const char *const *name = setting->variables; value && *name; name++)
			pass(plan, *name, value);
	}
}

static void write_file(struct plan *plan, const char *folder, const char *name, const char *text)
{
	buf_printf(&plan->prelude, "mkdir -p ~/%s && printf %%s ", folder);
	text_shell_word(&plan->prelude, text);
	buf_printf(&plan->prelude, " >~/%s/%s\n", folder, name);
}

static void follow_pypi(struct plan *plan)
{
	const struct setting pip[] = {
		{"index-url", STRINGS("PIP_INDEX_URL", "UV_INDEX_URL")},
		{"extra-index-url", STRINGS("PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL")},
		{"find-links", STRINGS("PIP_FIND_LINKS")},
		{"no-index", STRINGS("PIP_NO_INDEX")},
		{"trusted-host", STRINGS("PIP_TRUSTED_HOST")},
		{"cert", STRINGS("PIP_CERT")},
		{0},
	};
	const struct setting uv[] = {
		{"index-url", STRINGS("UV_DEFAULT_INDEX")},
		{"url", STRINGS("UV_INDEX")},
		{"find-links", STRINGS("UV_FIND_LINKS")},
		{0},
	};
	const char *const *pip_files = STRINGS("/etc/xdg/pip/pip.conf", "/etc/pip.conf", "~/.pip/pip.conf",
					       (CONFIG "/pip/pip.conf"), "$PIP_CONFIG_FILE");
	AUTO_BUF pip_text = {0};
	AUTO_BUF uv_text = {0};

	for (; *pip_files && !streq(getenv("PIP_CONFIG_FILE"), "/dev/null"); pip_files++)
		host_read(&pip_text, *pip_files);
	pass_settings(plan, pip, buf_span(&pip_text), STRINGS("global", "install"));
	host_read(&uv_text, getenv("UV_CONFIG_FILE") ? "$UV_CONFIG_FILE" : CONFIG "/uv/uv.toml");
	pass_settings(plan, uv, buf_span(&uv_text), STRINGS("", "index"));
}

/* A line that takes its token from a variable holds no secret, and works once --setup-env passes that. */
static void follow_npm_line(struct plan *plan, const struct ini_entry *entry)
{
	AUTO_FREE char *value = ini_words(entry->value);
	AUTO_FREE char *variable = first_match(span_of(value), "^\\$\\{(\\w+)\\}$");

	if (value && span_starts(entry->key, "@") && span_ends(entry->key, ":registry")) {
		AUTO_FREE char *name = xformat("npm_config_%.*s", SPAN_ARGS(entry->key));

		pass(plan, name, value);
	} else if (variable && span_starts(entry->key, "//")) {
		AUTO_FREE char *line = xformat("%.*s=%s", SPAN_ARGS(entry->key), value);

		buf_printf(&plan->prelude, "[ -z \"${%s}\" ] || echo ", variable);
		text_shell_word(&plan->prelude, line);
		buf_puts(&plan->prelude, " >>~/.npmrc\n");
	}
}

static void follow_npm(struct plan *plan)
{
	const struct setting npm[] = {
		{"registry", STRINGS("npm_config_registry", "NPM_CONFIG_REGISTRY", "pnpm_config_registry",
				     "YARN_NPM_REGISTRY_SERVER")},
		{"cafile", STRINGS("npm_config_cafile", "NPM_CONFIG_CAFILE")},
		{"strict-ssl", STRINGS("npm_config_strict_ssl", "NPM_CONFIG_STRICT_SSL")},
		{0},
	};
	const char *chosen = first_variable(STRINGS("npm_config_userconfig", "NPM_CONFIG_USERCONFIG"));
	AUTO_BUF text = {0};

	host_read(&text, "/etc/npmrc");
	host_read(&text, chosen ? chosen : "~/.npmrc");
	struct span rest = buf_span(&text);

	pass_settings(plan, npm, rest, STRINGS(""));
	for (struct ini_entry entry = {0}; ini_next(&rest, &entry);)
		follow_npm_line(plan, &entry);
}

static void follow_go(struct plan *plan)
{
	const struct setting go[] = {
		{"GOPROXY", STRINGS("GOPROXY")},     {"GOSUMDB", STRINGS("GOSUMDB")},
		{"GONOSUMDB", STRINGS("GONOSUMDB")}, {"GOPRIVATE", STRINGS("GOPRIVATE")},
		{"GONOPROXY", STRINGS("GONOPROXY")}, {0},
	};
	AUTO_BUF text = {0};

	host_read(&text, getenv("GOENV") ? "$GOENV" : CONFIG "/go/env");
	pass_settings(plan, go, buf_span(&text), STRINGS(""));
}

/* These files stay in the layer, since both clients file what they fetch under its source. */
static void add_without_credentials(struct buf *out, const char *text)
{
	AUTO_FREE char *credentials = first_match(span_of(text), "://([^/\\s<]*@)");
	const char *at = credentials ? strstr(text, credentials) : NULL;

	if (at)
		buf_printf(out, "%.*s%s", (int)(at - text), text, at + strlen(credentials));
	else
		buf_puts(out, text);
}

static void follow_crates(struct plan *plan)
{
	AUTO_BUF text = {0};
	AUTO_BUF config = {0};

	host_read(&text, "${CARGO_HOME:-~/.cargo}/config.toml");
	host_read(&text, "${CARGO_HOME:-~/.cargo}/config");
	struct span rest = buf_span(&text);

	pass_settings(plan, (const struct setting[]){{"cainfo", STRINGS("CARGO_HTTP_CAINFO")}, {0}}, rest,
		      STRINGS("http"));
	for (struct ini_entry entry = {0}; ini_next(&rest, &entry);) {
		AUTO_FREE char *value = ini_words(entry.value);
		AUTO_FREE char *line = xformat("%.*s.%.*s = '%s'\n", SPAN_ARGS(entry.section),
					       SPAN_ARGS(entry.key), value ? value : "");

		if (!mentions(span_of(line),
			      "^(?:source\\..*\\.(?:replace-with|registry)|registries\\..*\\.index) "))
			continue;
		open_way(plan, value);
		add_without_credentials(&config, line);
	}
	if (config.len)
		write_file(plan, ".cargo", "config.toml", buf_text(&config));
}

/* Copies each `element` of the user's settings that matches `wanted`. */
static void copy_elements(struct buf *out, struct span settings, const char *element, const char *wanted)
{
	AUTO_FREE char *pattern = xformat("(?s)<!--.*?-->(*SKIP)(*F)|<%s>.*?</%s>", element, element);
	AUTO_STRVEC found = {0};

	all_matches(&found, settings, pattern);
	buf_printf(out, "<%ss>", element);
	EACH(text, &found)
		if (mentions(span_of(*text), wanted))
			add_without_credentials(out, *text);
	buf_printf(out, "</%ss>", element);
}

static void follow_maven(struct plan *plan)
{
	AUTO_BUF text = {0};
	AUTO_BUF settings = {0};
	AUTO_STRVEC urls = {0};

	host_read(&text, "~/.m2/settings.xml");
	buf_puts(&settings, "<settings>");
	copy_elements(&settings, buf_span(&text), "mirror", "<url>");
	all_matches(&urls, buf_span(&settings), "<url>\\s*([^<\\s]+)");
	EACH(url, &urls)
		open_way(plan, *url);
	copy_elements(
		&settings, buf_span(&text), "server",
		"(?s)\\A(?!.*<(?:passphrase|configuration)>).*<password>\\$\\{env\\.\\w+\\}</password>");
	buf_puts(&settings, "<proxies>");
	for (const char *const *scheme = STRINGS("http", "https"); *scheme; scheme++)
		buf_printf(&settings,
			   "<proxy><id>%s</id><protocol>%s</protocol><host>" RELAY_HOST
			   "</host><port>" RELAY_PORT "</port></proxy>",
			   *scheme, *scheme);
	buf_puts(&settings, "</proxies></settings>\n");
	write_file(plan, ".m2", "settings.xml", buf_text(&settings));
}

static const struct {
	const char *const *hosts;
	void (*follow)(struct plan *plan);
} registries[REGISTRY_COUNT] = {
	[REGISTRY_PYPI] = {STRINGS("pypi.org", "files.pythonhosted.org"), follow_pypi},
	/* node-gyp fetches its headers from nodejs.org. */
	[REGISTRY_NPM] = {STRINGS("registry.npmjs.org", "registry.yarnpkg.com", "nodejs.org"), follow_npm},
	/* Go's proxy redirects large modules to Google's storage. */
	[REGISTRY_GO] = {STRINGS("proxy.golang.org", "sum.golang.org", "storage.googleapis.com"), follow_go},
	[REGISTRY_CRATES] = {STRINGS("index.crates.io", "static.crates.io", "crates.io"), follow_crates},
	[REGISTRY_MAVEN] = {STRINGS("repo.maven.apache.org", "repo1.maven.org"), follow_maven},
};

void mirrors_follow(struct plan *plan, enum registry registry)
{
	if (registry == REGISTRY_NONE)
		return;
	strvec_push_all(&plan->stack->hosts, registries[registry].hosts);
	registries[registry].follow(plan);
}

void mirrors_trust(struct plan *plan)
{
	const struct setting bundles[] = {
		{NULL, STRINGS("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO")},
		{NULL, STRINGS("SSL_CERT_DIR")},
		{NULL, STRINGS("NODE_EXTRA_CA_CERTS")},
		{0},
	};

	pass_settings(plan, bundles, span_of(""), STRINGS(""));
}
