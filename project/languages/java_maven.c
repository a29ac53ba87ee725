#include "project/languages/java_maven.h"

#include "project/environment/host.h"
#include "project/environment/mirrors.h"
#include "project/environment/version.h"
#include "project/languages/local.h"
#include "util/file.h"
#include "util/regex.h"

#define PROPERTY_DEPTH 8

static const cJSON *pom_in(struct fileset *files, const char *folder)
{
	return json_get(local_document(files, folder, "pom.xml"), "project");
}

/* A module is named by its folder or by its POM. Maven 4 calls it a subproject. */
static void add_modules(struct strvec *out, const char *folder, const cJSON *parent)
{
	AUTO_STRVEC names = {0};

	document_strings(&names, json_get(parent, "modules"));
	document_strings(&names, json_get(parent, "subprojects"));
	EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s%s", *name, ends_with(*name, ".xml") ? "/.." : "");

		local_add(out, folder, path);
	}
}

/* Lists the top and every module below it, with or without those that only a profile builds. */
static void list_modules(struct strvec *out, struct fileset *files, const char *top, bool optional)
{
	strvec_push(out, top);
	for (size_t i = 0; i < out->len; i++) {
		const char *folder = out->items[i];
		const cJSON *pom = pom_in(files, folder), *profiles = json_get(pom, "profiles"), *profile;

		add_modules(out, folder, pom);
		cJSON_ArrayForEach(profile, profiles)
			if (optional)
				add_modules(out, folder, profile);
	}
}

void maven_read_links(struct project_links *out, struct fileset *files)
{
	AUTO_STRVEC modules = {0};

	list_modules(&modules, files, "", true);
	for (size_t i = 1; i < modules.len; i++)
		local_add_glob(&out->members, modules.items[i], false);
}

/* Follows a value that is just "${name}" through a module's properties and those of the build's top. */
static const char *expand(const char *value, const cJSON *pom, const cJSON *top)
{
	for (int depth = 0; value && starts_with(value, "${") && depth < PROPERTY_DEPTH; depth++) {
		AUTO_FREE char *name = xformat("%.*s", (int)strcspn(value + 2, "}"), value + 2);

		value = document_text(pom, STRINGS("properties", name));
		value = value ? value : document_text(top, STRINGS("properties", name));
	}
	return value;
}

static const char *compiler_setting(const cJSON *pom, const char *name)
{
	const cJSON *lists[] = {document_at(pom, STRINGS("build", "plugins")),
				document_at(pom, STRINGS("build", "pluginManagement", "plugins"))};
	AUTO_FREE char *property = xformat("maven.compiler.%s", name);
	const cJSON *plugin;

	for (size_t i = 0; i < COUNT(lists); i++)
		cJSON_ArrayForEach(plugin, lists[i]) {
			const char *value = document_text(plugin, STRINGS("configuration", name));

			if (value && streq(json_text(plugin, "artifactId"), "maven-compiler-plugin"))
				return value;
		}
	return document_text(pom, STRINGS("properties", property));
}

/* The release of Java that a module compiles for, or 0. Spring Boot's parent takes it from java.version. */
static unsigned release_of(const cJSON *pom, const cJSON *top)
{
	const char *value = NULL;

	for (const char *const *name = STRINGS("release", "target", "source"); !value && *name; name++)
		value = expand(compiler_setting(pom, *name), pom, top);
	if (!value)
		value = expand(document_text(pom, STRINGS("properties", "java.version")), pom, top);
	return (unsigned)(version_parse(value, "openjdk") / VERSION_MAJOR);
}

/*
 * A compiler must be as new as the release, and not so new that it has dropped it. A profile may see to that.
 */
static char *compilers_for(unsigned release, const cJSON *top)
{
	if (release > 7 || json_get(top, "profiles"))
		return xformat(">=%u", release);
	return xformat(">=%u <%u", release, release == 7 ? 20 : release == 6 ? 12 : 9);
}

void maven_read_needs(struct stack_draft *draft)
{
	const cJSON *top = pom_in(draft->tree, draft->project->workspace);
	AUTO_STRVEC modules = {0};
	AUTO_STRVEC ranges = {0};

	list_modules(&modules, draft->tree, draft->project->workspace, false);
	EACH(folder, &modules) {
		unsigned release = release_of(pom_in(draft->tree, *folder), top);
		AUTO_FREE char *range = compilers_for(release, top);

		if (!release || strvec_has(&ranges, range))
			continue;
		local_require(draft, "openjdk", "", range, *folder, "pom.xml");
		strvec_push(&ranges, range);
	}
}

/* Copies the members of `element` that have these names, without any credentials in an address. */
static void copy_element(struct buf *out, const cJSON *element, const char *const *names)
{
	buf_printf(out, "<%s>", element->string);
	for (; *names; names++) {
		AUTO_BUF value = {0};

		if (!json_text(element, *names))
			continue;
		mirrors_add_public(&value, json_text(element, *names));
		buf_printf(out, "<%s>", *names);
		for (const char *at = buf_text(&value); *at; at++)
			buf_printf(out, strchr("<>&", *at) ? "&#%d;" : "%c", *at);
		buf_printf(out, "</%s>", *names);
	}
	buf_printf(out, "</%s>", element->string);
}

void maven_write_settings(struct stack_draft *draft, const char *proxy_host, const char *proxy_port)
{
	AUTO_FREE char *path = host_path("~/.m2/settings.xml");
	AUTO_BUF text = {0};
	AUTO_BUF out = {0};
	AUTO_JSON *user = NULL;
	struct error ignored;

	if (path && file_read(&text, path, MIB, &ignored) == 0)
		document_parse(&user, SYNTAX_XML, buf_span(&text), &ignored);
	const cJSON *mirrors = document_at(user, STRINGS("settings", "mirrors"));
	const cJSON *servers = document_at(user, STRINGS("settings", "servers")), *item;

	buf_puts(&out, "<settings><mirrors>");
	cJSON_ArrayForEach(item, mirrors)
		if (json_text(item, "url")) {
			copy_element(
				&out, item,
				STRINGS("id", "url", "mirrorOf", "mirrorOfLayouts", "layout", "blocked"));
			mirrors_allow(draft, json_text(item, "url"));
		}
	buf_puts(&out, "</mirrors><servers>");
	cJSON_ArrayForEach(item, servers)
		if (regex_test(span_of(json_text(item, "password")), "\\A\\$\\{env\\.\\w+\\}\\z"))
			copy_element(&out, item, STRINGS("id", "username", "password"));
	buf_puts(&out, "</servers><proxies>");
	for (const char *const *scheme = STRINGS("http", "https"); *scheme; scheme++)
		buf_printf(&out,
			   "<proxy><id>%s</id><protocol>%s</protocol><host>%s</host><port>%s</port></proxy>",
			   *scheme, *scheme, proxy_host, proxy_port);
	buf_puts(&out, "</proxies></settings>\n");
	mirrors_write_config(draft, ".m2", "settings.xml", buf_text(&out));
}
