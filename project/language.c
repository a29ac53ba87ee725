#include "project/language.h"

#include "project/file_kind.h"
#include "util/path.h"

/* The order breaks ties between languages, orders PATH, and is part of a stack's key. `others` stays last. */
/* clang-format off */
#define LANGUAGES(X) \
	X(python) X(node) X(go) X(rust) X(java) X(c) \
	X(ruby) X(php) X(dotnet) X(elixir) X(erlang) X(swift) X(dart) X(haskell) X(clojure) X(perl) X(lua) \
	X(r) X(julia) X(zig) X(shell) X(others)
/* clang-format on */

#define DECLARE(name) extern const struct language language_##name;
#define ADDRESS(name) &language_##name,

LANGUAGES(DECLARE)
const struct language *const languages[] = {LANGUAGES(ADDRESS) NULL};

const struct language *language_of(const char *path)
{
	for (const struct language *const *each = languages; *each; each++)
		if (path_is_listed(path, (*each)->sources))
			return *each;
	return NULL;
}

const struct comment_syntax *language_comments(const char *path, struct span text)
{
	/* What is appended to UTF-16, or after a line that ends the code, is not a comment. */
	if (regex_test(text, "\\x00|^__(?:END|DATA)__$"))
		return NULL;
	for (const struct language *const *each = languages; *each; each++)
		for (size_t i = 0; i < LANGUAGE_ROWS; i++)
			if (path_matches_any(path_name(path), (*each)->comments[i].globs))
				return &(*each)->comments[i];
	return NULL;
}

const struct recipe *language_recipe(const struct language *language, struct fileset *files)
{
	for (size_t i = 0; language && i < LANGUAGE_ROWS && language->recipes[i].marker; i++) {
		const struct recipe *recipe = &language->recipes[i];

		if ((!*recipe->marker || fileset_has(files, recipe->marker)) &&
		    (!recipe->fits || recipe->fits(files)))
			if (!recipe->containing || fileset_matches(files, recipe->marker, recipe->containing))
				return recipe;
	}
	return NULL;
}
