#include "repo/attributes.h"

#include "util/path.h"
#include "util/text.h"

#include <fnmatch.h>

struct attribute_rule {
	size_t prefix; /* the length of its folder's path, with the slash */
	char *pattern;
	bool generated;
};

void attributes_release(struct attributes *attributes)
{
	EACH(rule, &attributes->rules)
		free(rule->pattern);
	free(attributes->rules.items);
	memset(&attributes->rules, 0, sizeof(attributes->rules));
	replace(&attributes->folder, NULL);
}

static void add_rule(struct attributes *attributes, size_t prefix, struct span text)
{
	AUTO_FREE char *line = span_dup(text);
	char *rest = NULL, *pattern = strtok_r(line, " \t", &rest);

	if (!pattern || *pattern == '#')
		return;
	for (const char *word; (word = strtok_r(NULL, " \t", &rest));)
		if (strstr(word, "linguist-generated"))
			*PUSH(&attributes->rules) = (struct attribute_rule){
				prefix, xstrdup(pattern),
				streq(word, "linguist-generated") || streq(word, "linguist-generated=true")};
}

/* A file that cannot be read gives no rules, and so hides nothing. */
static void read_rules(struct attributes *attributes, struct span folder)
{
	AUTO_FREE char *path = xformat("%.*s.gitattributes", SPAN_ARGS(folder));
	AUTO_CONTENT saved = {0};
	AUTO_BUF text = {0};
	struct error ignored;

	if (repo_read(attributes->repo, &saved, &attributes->tree, path, &ignored) < 0 ||
	    text_decode(&text, buf_span(&saved.bytes), &ignored) < 0)
		return;
	for (struct span rest = buf_span(&text), line; span_next_line(&rest, &line);)
		add_rule(attributes, folder.len, line);
}

/* Unlike a pattern in .gitignore, one that matches a folder says nothing of what is in it. */
static bool rule_matches(const struct attribute_rule *rule, const char *path)
{
	if (strstr(rule->pattern, "**"))
		return path_matches(path + rule->prefix, rule->pattern);
	if (!strchr(rule->pattern, '/'))
		return fnmatch(rule->pattern, path_name(path), 0) == 0;
	return fnmatch(rule->pattern + (*rule->pattern == '/'), path + rule->prefix, FNM_PATHNAME) == 0;
}

bool attributes_say_generated(struct attributes *attributes, const char *path)
{
	bool generated = false;

	if (!attributes->folder || !span_is(path_folder(path), attributes->folder)) {
		attributes_release(attributes);
		attributes->folder = span_dup(path_folder(path));
		for (size_t len = 0; path[len]; len++)
			if (!len || path[len - 1] == '/')
				read_rules(attributes, (struct span){path, len});
	}
	EACH(rule, &attributes->rules)
		if (rule_matches(rule, path))
			generated = rule->generated;
	return generated;
}
