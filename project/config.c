#include "project/config.h"

#include "util/path.h"
#include "util/regex.h"

void project_section_release(struct project_section *section)
{
	free(section->root);
	free(section->setup);
	free(section->test);
	strvec_release(&section->tools);
	strvec_release(&section->services);
	strvec_release(&section->env);
	*section = (struct project_section){0};
}

void project_config_release(struct project_config *config)
{
	project_section_release(&config->common);
	RELEASE_ALL(&config->sections, project_section_release);
}

static struct project_section *find(const struct project_config *config, const char *root)
{
	EACH(section, &config->sections)
		if (streq(section->root, root))
			return section;
	return NULL;
}

const struct project_section *project_config_find(const struct project_config *config, const char *root)
{
	return find(config, root);
}

static struct project_section *find_or_add(struct project_config *config, const char *root)
{
	struct project_section *section = find(config, root);

	if (!section) {
		section = PUSH(&config->sections);
		section->root = xstrdup(root);
	}
	return section;
}

int project_config_add(struct project_section **out, struct project_config *config, struct span folder,
		       struct error *err)
{
	AUTO_FREE char *root = NULL;

	folder = span_trim(folder);
	while (span_ends(folder, "/"))
		folder.len--;
	if (!folder.len || span_is(folder, "."))
		root = xstrdup("");
	else if (path_confine(&root, folder, err) < 0)
		return error_set(
			err, ERROR_INPUT,
			"[project \"%.*s\"] is not inside the repository; name a folder from its top, "
			"or \".\" for the top itself",
			SPAN_ARGS(folder));
	*out = find_or_add(config, root);
	return 0;
}

void project_section_merge(struct project_section *section, const struct project_section *from)
{
	if (from->setup)
		replace(&section->setup, xstrdup(from->setup));
	if (from->test)
		replace(&section->test, xstrdup(from->test));
	strvec_push_all(&section->tools, strvec_strings(&from->tools));
	strvec_push_all(&section->services, strvec_strings(&from->services));
	strvec_push_all(&section->env, strvec_strings(&from->env));
}

void project_config_put(struct project_config *config, const struct project_section *section)
{
	struct project_section *own = find_or_add(config, section->root);

	project_section_release(own);
	own->root = xstrdup(section->root);
	project_section_merge(own, section);
}

void project_config_copy(struct project_config *out, const struct project_config *config)
{
	project_section_merge(&out->common, &config->common);
	EACH(section, &config->sections)
		project_config_put(out, section);
}

/* One line may list several, with spaces or commas between them. A comma inside a range stays. */
static void add_words(struct strvec *out, const char *value)
{
	regex_all(out, span_of(value), "[^\\s,]+(?:(?:,| *(?=[<>=!~])|(?<=[<>=]) +)(?=[<>=!~\\d])[^\\s,]+)*");
}

int project_section_set(struct project_section *section, struct span key, const char *value,
			struct error *err)
{
	if (span_is(key, "setup"))
		replace(&section->setup, xstrdup(value));
	else if (span_is(key, "test") || (section->root && span_is(key, "tests")))
		replace(&section->test, xstrdup(value));
	else if (span_is(key, "tools") || span_is(key, "tool"))
		add_words(&section->tools, value);
	else if (span_is(key, "service") || span_is(key, "services"))
		add_words(&section->services, value);
	else if (!span_is(key, "env"))
		return 0;
	else if (regex_test(span_of(value), "\\A[A-Za-z_]\\w*="))
		strvec_push(&section->env, value);
	else
		return error_set(err, ERROR_INPUT, "env takes NAME=value, not '%s'", value);
	return 1;
}

static void add_escaped(struct buf *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\"\\\n\t", *text))
			buf_printf(out, "\\%c", *text == '\n' ? 'n' : *text == '\t' ? 't' : *text);
		else
			buf_putc(out, *text);
	}
}

void project_key_write(struct buf *out, const char *key, const char *value)
{
	if (!value)
		return;
	const char *quote = regex_test(span_of(value), "[;#\"]|\\A\\s|\\s\\z") ? "\"" : "";

	buf_printf(out, "\t%s =%s%s", key, *value ? " " : "", quote);
	add_escaped(out, value);
	buf_printf(out, "%s\n", quote);
}

void project_section_write(struct buf *out, const struct project_section *section)
{
	EACH(tool, &section->tools)
		project_key_write(out, "tools", *tool);
	EACH(service, &section->services)
		project_key_write(out, "service", *service);
	EACH(variable, &section->env)
		project_key_write(out, "env", *variable);
	project_key_write(out, "setup", section->setup);
	project_key_write(out, "test", section->test);
}

void project_sections_write(struct buf *out, const struct project_config *config)
{
	EACH(section, &config->sections) {
		buf_puts(out, "[project \"");
		add_escaped(out, *section->root ? section->root : ".");
		buf_puts(out, "\"]\n");
		project_section_write(out, section);
	}
}
