#include "repo/attributes.h"

#include "util/path.h"
#include "util/text.h"

#include <fnmatch.h>

#define BLANKS " \t"
#define MACRO "[attr]"
#define LINE_LIMIT 2048 /* git ignores a longer line */
#define MACRO_LIMIT 64	/* both those that are defined, and those that one line expands */

static const char *const names[ATTRIBUTE_COUNT] = {
	[ATTRIBUTE_GENERATED] = "linguist-generated",
	[ATTRIBUTE_TEXT] = "text",
	[ATTRIBUTE_CRLF] = "crlf",
	[ATTRIBUTE_EOL] = "eol",
	[ATTRIBUTE_IDENT] = "ident",
	[ATTRIBUTE_ENCODING] = "working-tree-encoding",
	[ATTRIBUTE_FILTER] = "filter",
};

/* One line that says something of an attribute in `names`. */
struct attribute_rule {
	size_t prefix; /* the length of its folder's path, with the slash */
	char *pattern;
	unsigned named; /* a bit for each attribute that it names */
	char *values[ATTRIBUTE_COUNT];
};

static void rule_release(struct attribute_rule *rule)
{
	free(rule->pattern);
	for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
		free(rule->values[i]);
}

void attributes_release(struct attributes *attributes)
{
	RELEASE_ALL(&attributes->rules, rule_release);
	strvec_release(&attributes->macros);
	replace(&attributes->latest, NULL);
}

/* The words of the macro's latest definition, or NULL. */
static const char *find_macro(const struct attributes *attributes, const char *name)
{
	const char *words = streq(name, "binary") ? "-text" : NULL;

	EACH(macro, &attributes->macros)
		if (span_is((struct span){*macro, strcspn(*macro, BLANKS)}, name))
			words = *macro + strlen(name);
	return words;
}

static void read_words(struct attribute_rule *rule, const struct attributes *attributes, const char *text,
		       size_t *expansions)
{
	AUTO_FREE char *words = xstrdup(text);
	char *rest = NULL;

	for (char *word = strtok_r(words, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
		const char *macro = find_macro(attributes, word);
		const char *name = strsep(&word, "="), *value = word ? word : "true";

		if (macro && (*expansions)++ < MACRO_LIMIT)
			read_words(rule, attributes, macro, expansions);
		if (*name == '-' || *name == '!')
			value = *name++ == '-' ? "false" : NULL;
		int attribute = name_index(names, COUNT(names), name);

		if (attribute >= 0) {
			rule->named |= 1U << attribute;
			replace(&rule->values[attribute], xstrdup(value));
		}
	}
}

/* Quotes let a pattern hold spaces. */
static void add_rule(struct attributes *attributes, size_t prefix, struct span text)
{
	AUTO_FREE char *line = span_dup(span_trim(text));
	char *words = line + (*line == '"');
	const char *pattern = strsep(&words, *line == '"' ? "\"" : BLANKS);
	struct attribute_rule rule = {prefix};

	if (!words || *line == '#' || starts_with(line, MACRO) || text.len >= LINE_LIMIT)
		return;
	read_words(&rule, attributes, words, &(size_t){0});
	if (rule.named) {
		rule.pattern = xstrdup(pattern);
		*PUSH(&attributes->rules) = rule;
	}
}

/* A file that cannot be read gives no rules, and so hides nothing. Only the top one may define macros. */
static void read_rules(struct attributes *attributes, struct span folder)
{
	AUTO_FREE char *path = xformat("%.*s.gitattributes", SPAN_ARGS(folder));
	AUTO_CONTENT saved = {0};
	AUTO_BUF text = {0};
	struct error ignored;

	if (repo_read(attributes->repo, &saved, &attributes->tree, path, &ignored) < 0 ||
	    text_decode(&text, buf_span(&saved.bytes), &ignored) < 0)
		return;
	for (struct span rest = buf_span(&text), line; !folder.len && span_next_line(&rest, &line);)
		if (span_eat(&line, MACRO) && line.len < LINE_LIMIT && attributes->macros.len < MACRO_LIMIT)
			strvec_adopt(&attributes->macros, span_dup(line));
	for (struct span rest = buf_span(&text), line; span_next_line(&rest, &line);)
		add_rule(attributes, folder.len, line);
}

/* Keeps the rules of the folders that `path` shares with the latest one, and reads those of the others. */
static void move_to(struct attributes *attributes, const char *path)
{
	size_t shared = 0;

	if (!attributes->latest)
		read_rules(attributes, span_of(""));
	while (attributes->latest && path[shared] && path[shared] == attributes->latest[shared])
		shared++;
	while (attributes->rules.len && attributes->rules.items[attributes->rules.len - 1].prefix > shared)
		rule_release(&attributes->rules.items[--attributes->rules.len]);
	for (size_t at = shared; path[at]; at++)
		if (path[at] == '/')
			read_rules(attributes, (struct span){path, at + 1});
	replace(&attributes->latest, xstrdup(path));
}

/* Unlike a pattern in .gitignore, one that matches a folder says nothing of what is in it. */
static bool rule_matches(const struct attribute_rule *rule, const char *path)
{
	if (fnmatch(path_name(rule->pattern), path_name(path), 0) != 0)
		return false;
	if (!strchr(rule->pattern, '/'))
		return true;
	if (strstr(rule->pattern, "**"))
		return path_matches(path + rule->prefix, rule->pattern);
	return fnmatch(rule->pattern + (*rule->pattern == '/'), path + rule->prefix, FNM_PATHNAME) == 0;
}

struct file_attributes attributes_of(struct attributes *attributes, const char *path)
{
	struct file_attributes found = {0};

	move_to(attributes, path);
	EACH(rule, &attributes->rules) {
		unsigned applied = rule_matches(rule, path) ? rule->named : 0;

		for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
			if (applied & 1U << i)
				found.values[i] = rule->values[i];
	}
	return found;
}

bool attributes_say_generated(struct attributes *attributes, const char *path)
{
	return streq(attributes_of(attributes, path).values[ATTRIBUTE_GENERATED], "true");
}
