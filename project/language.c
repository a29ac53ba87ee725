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

static const struct recipe *first_fit(const struct language *language, struct fileset *files, bool marked)
{
	for (size_t i = 0; i < LANGUAGE_ROWS && language->recipes[i].marker; i++) {
		const struct recipe *recipe = &language->recipes[i];

		if (marked ? fileset_has(files, recipe->marker) : !*recipe->marker)
			if (!recipe->containing || fileset_matches(files, recipe->marker, recipe->containing))
				return recipe;
	}
	return NULL;
}

/* The language with the most sources wins, since a Go project may have a package.json for its formatter. */
static bool choose_among(struct stack_draft *draft, struct fileset *files, bool marked)
{
	size_t most = 0;

	for (const struct language *const *each = languages; *each; each++) {
		const struct recipe *recipe = first_fit(*each, files, marked);
		size_t sources = 0;

		for (size_t i = 0; recipe && i < files->paths.len; i++)
			sources += path_is_listed(files->paths.items[i], (*each)->sources);
		if (sources > most || (marked && recipe && !draft->recipe)) {
			draft->language = *each;
			draft->recipe = recipe;
			most = sources;
		}
	}
	return draft->recipe;
}

/* A folder at the top that holds more than half of the tree's files holds the middle one. */
static char *main_folder(const struct fileset *files)
{
	if (!files->paths.len)
		return NULL;
	return regex_first(span_of(files->paths.items[files->paths.len / 2]),
			   "\\A(?!(?:tests?|docs?|examples?|vendor|third.party)/)\\w[\\w.-]*/");
}

void language_choose(struct stack_draft *draft)
{
	if (choose_among(draft, draft->files, true))
		return;
	AUTO_FREE char *folder = main_folder(draft->files);
	AUTO_FILESET inner = {0};

	if (folder)
		fileset_narrow(&inner, draft->files, folder);
	if (inner.paths.len > draft->files->paths.len / 2 && choose_among(draft, &inner, true)) {
		fileset_release(draft->files);
		*draft->files = TAKE(inner);
	} else {
		choose_among(draft, draft->files, false);
	}
}
