#include "project/declared/address.h"

#include "project/declared/variables.h"
#include "project/declared/words.h"

#include <curl/curl.h>

#define LOOPBACK "127.0.0.1"
#define ANY_DATABASE "db database sql rds"

enum part {
	PART_NONE,
	PART_HOST,
	PART_PORT,
	PART_USER,
	PART_PASSWORD,
	PART_DATABASE,
	PARTS
};

/* The last words of the variables of a family. */
static const char *const part_words[PARTS] = {
	"",
	"host hostname server",
	"port",
	"user username",
	"password pass passwd pwd",
	"name db dbname database",
};

void address_release(struct address *address)
{
	char *texts[] = {address->host,		address->user,	       address->password,
			 address->database,	address->url_variable, address->host_variable,
			 address->port_variable};

	for (size_t i = 0; i < COUNT(texts); i++)
		free(texts[i]);
	*address = (struct address){0};
}

void addresses_release(struct addresses *addresses)
{
	RELEASE_ALL(addresses, address_release);
}

/* The host and port in a URL that has "://". They are cut out by hand so that the rest can stay as it is. */
static struct span endpoint_of(const char *url)
{
	const char *start = strstr(url, "://") + strlen("://"), *end = start + strcspn(start, "/?;");
	const char *at = memrchr(start, '@', (size_t)(end - start));

	start = at ? at + 1 : start;
	return (struct span){start, (size_t)(end - start)};
}

static char *unescaped(struct span text)
{
	char *decoded = text.len ? curl_easy_unescape(NULL, text.data, (int)text.len, NULL) : NULL;
	char *copy = xstrdup(decoded);

	curl_free(decoded);
	return copy;
}

bool address_parse(struct address *out, const char *url)
{
	const char *mark = strstr(url, "://");
	AUTO_FREE char *scheme = span_dup((struct span){url, mark ? (size_t)(mark - url) : 0});

	if (!mark || strpbrk(scheme, " /=") || !(out->kind = service_kind_named(scheme)))
		return false;
	const char *start = mark + strlen("://");
	struct span endpoint = endpoint_of(url), user = {0};
	const char *end = endpoint.data + endpoint.len, *colon = memrchr(endpoint.data, ':', endpoint.len);

	if (colon && end[-1] != ']') {
		out->port = port_number((struct span){colon + 1, (size_t)(end - colon - 1)});
		endpoint.len = (size_t)(colon - endpoint.data);
	}
	out->host = unescaped(endpoint);
	if (endpoint.data > start) {
		struct span login = {start, (size_t)(endpoint.data - start - 1)};

		span_next(&login, ':', &user);
		out->user = unescaped(user);
		out->password = login.len ? unescaped(login) : xstrdup("");
	}
	if (*end == '/' && out->kind->server != SERVER_REDIS)
		out->database = unescaped((struct span){end + 1, strcspn(end + 1, "?;")});
	return true;
}

/* Which part of an address a variable holds. `*stem` is the length of what its family's names share. */
static enum part part_of(const char *name, size_t *stem)
{
	const char *mark = strrchr(name, '_');

	*stem = mark ? (size_t)(mark + 1 - name) : starts_with(name, "PG") ? strlen("PG") : 0;
	AUTO_FREE char *family = span_dup((struct span){name, *stem});

	if (!service_kind_named(family) && !name_has_word(family, ANY_DATABASE))
		return PART_NONE;
	for (enum part part = PART_HOST; part < PARTS; part++)
		if (word_is_among(span_of(name + *stem), part_words[part]))
			return part;
	return PART_NONE;
}

bool variable_is_address(const char *name, const char *value)
{
	AUTO_ADDRESS address = {0};

	return address_parse(&address, value) || part_of(name, &(size_t){0});
}

static void read_part(struct address *address, enum part part, const char *name, const char *value)
{
	/* Laravel's examples spell "no password" so. */
	const char *text = streq(value, "null") ? "" : value;

	if (part == PART_HOST && *text) {
		replace(&address->host, xstrdup(text));
		replace(&address->host_variable, xstrdup(name));
	} else if (part == PART_PORT && port_number(span_of(text))) {
		address->port = port_number(span_of(text));
		replace(&address->port_variable, xstrdup(name));
	} else if (part == PART_USER) {
		replace(&address->user, xstrdup(text));
	} else if (part == PART_PASSWORD) {
		replace(&address->password, xstrdup(text));
	} else if (part == PART_DATABASE) {
		replace(&address->database, xstrdup(text));
	}
}

/* False if the family has a variable after `last`. */
static bool read_family(struct address *out, const struct strvec *env, char *const *last, const char *family)
{
	EACH(variable, env) {
		AUTO_FREE char *name = starts_with(*variable, family) ? variable_name(*variable) : NULL;
		size_t stem = 0;
		enum part part = name ? part_of(name, &stem) : PART_NONE;

		if (!part || stem != strlen(family) || strstr(*variable, "://"))
			continue;
		if (variable > last)
			return false;
		read_part(out, part, name, variable_value(*variable));
	}
	out->kind = service_kind_named(family);
	if (!out->user && name_has_word(family, "root"))
		out->user = xstrdup("root");
	return true;
}

void addresses_find(struct addresses *out, const struct strvec *env)
{
	EACH(variable, env) {
		AUTO_FREE char *name = variable_name(*variable);
		AUTO_ADDRESS address = {0};
		size_t stem = 0;

		if (address_parse(&address, variable_value(*variable))) {
			address.url_variable = TAKE(name);
			*PUSH(out) = TAKE(address);
		} else if (part_of(name, &stem) && !strstr(*variable, "://")) {
			name[stem] = '\0';
			if (read_family(&address, env, variable, name))
				*PUSH(out) = TAKE(address);
		}
	}
}

const char *address_variable(const struct address *address)
{
	return address->url_variable ? address->url_variable : address->host_variable;
}

bool address_is_local(const struct address *address)
{
	return !address->host ||
	       word_is_among(span_of(address->host), "localhost " LOOPBACK " 0.0.0.0 ::1 [::1]");
}

/* The variable keeps its place, which says how much it counts. */
static void change(struct strvec *env, const char *name, const char *value)
{
	AUTO_FREE char *start = xformat("%s=", name);

	EACH(variable, env)
		if (starts_with(*variable, start))
			replace(variable, xformat("%s%s", start, value));
}

void address_redirect(const struct address *address, struct strvec *env, int port)
{
	AUTO_FREE char *number = xformat("%d", port);
	const char *host = address->host && address_is_local(address) ? address->host : LOOPBACK;

	if (address->host_variable)
		change(env, address->host_variable, host);
	if (address->port_variable)
		change(env, address->port_variable, number);
	if (!address->url_variable ||
	    (address_is_local(address) && port == (address->port ? address->port : address->kind->port)))
		return;
	const char *url = variables_get(env, address->url_variable);
	struct span endpoint = endpoint_of(url);
	AUTO_FREE char *changed = xformat("%.*s%s:%s%s", (int)(endpoint.data - url), url, host, number,
					  endpoint.data + endpoint.len);

	change(env, address->url_variable, changed);
}
