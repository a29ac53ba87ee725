#include "project/language.h"

#include "util/path.h"

/* The order breaks ties between languages, orders PATH, and is part of a stack's key. `others` stays last. */
#define LANGUAGES(X) X(python) X(node) X(go) X(rust) X(java) X(c) X(others)

#define DECLARE(name) extern const struct language language_##name;
#define ADDRESS(name) &language_##name,

LANGUAGES(DECLARE)
const struct language *const languages[] = {LANGUAGES(ADDRESS) NULL};

static const struct comment_syntax syntaxes[COMMENT_STYLES] = {
	[COMMENT_BLOCK] = {"/* ", " */", STRINGS("*/", "/*", "??")},
	[COMMENT_SLASHES] = {"// ", "", STRINGS("\\u"), STRINGS("@ts-", "\u2028", "\u2029")},
	[COMMENT_HASH] = {"# ", "", NULL, STRINGS("{{", "{%", "<%")},
	[COMMENT_DASHES] = {"-- ", "", NULL, STRINGS(";", "{{", "{%")},
};

const struct comment_syntax *language_comments(const char *path, struct span text)
{
	/* What is appended to UTF-16, or after a line that ends the code, is not a comment. */
	if (regex_test(text, "\\x00|^__(?:END|DATA)__$"))
		return NULL;
	for (const struct language *const *each = languages; *each; each++)
		for (enum comment_style style = 0; style < COMMENT_STYLES; style++)
			if (path_matches_any(path_name(path), (*each)->comments[style]))
				return &syntaxes[style];
	return NULL;
}
