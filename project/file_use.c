#include "project/file_use.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/path.h"

#define LINE_LIMIT 1000
#define QUOTE "[\"'`]"
#define IMPORTS "\\b(?:import|from|require\\w*|include|use|using|mod|source)\\b"

static const char comment[] = "\\A\\s*(?:#(?! *include)|//(?!go:embed)|/?\\*|--)";
static const char reads_text[] =
	"(?i)(?:\\bf?open|read_?(?:file|text|all|to_string)\\w*|template\\w*|render\\w*) *\\(|"
	"go:embed|include_(?:str|bytes)!";

/* Sources that build or configure the project. They name tests and documents without being the product. */
static const char tooling[] =
	"(?:\\A|/)(?:setup\\.py|build\\.rs|[^/]*\\.config\\.\\w+|[^/]*\\.(?:sh|bash))\\z";

/* These are documents even where the product shows them. */
static const char documents[] =
	"(?i)(?:\\A|/)(?:readme|changelog|changes|history|contributing|licen[cs]e)[^/]*\\z";

/* A part of a path, as a pattern that matches just that text. */
static char *quoted(struct span text)
{
	AUTO_BUF pattern = {0};

	for (size_t i = 0; i < MIN(text.len, NAME_MAX); i++)
		buf_printf(&pattern, "\\x%02x", (unsigned char)text.data[i]);
	return xformat("(?:%s)", buf_text(&pattern));
}

/* The last parts of a path: a/b/c.py has the name c.py, the stem c, the folder b and the outer folder a. */
struct parts {
	struct span name, stem, folder, outer;
};

static struct span last_part(struct span *path)
{
	const char *slash = path->len ? memrchr(path->data, '/', path->len) : NULL;
	struct span part = slash ? span_skip(*path, (size_t)(slash + 1 - path->data)) : *path;

	path->len -= part.len + (slash != NULL);
	return part;
}

static struct parts parts_of(const char *path)
{
	struct span rest = span_of(path);
	struct parts parts = {.name = last_part(&rest)};

	parts.stem = span_head(parts.name, MAX(strcspn(parts.name.data, "."), (size_t)1));
	parts.folder = last_part(&rest);
	parts.outer = last_part(&rest);
	return parts;
}

/* The ways in which a line may refer to the file. */
static struct regex *reference_to(const char *path, const struct parts *parts)
{
	AUTO_FREE char *name = quoted(parts->name), *stem = quoted(parts->stem);
	AUTO_FREE char *folder = quoted(parts->folder), *outer = quoted(parts->outer);
	bool is_source = kind_of(path) == KIND_SOURCE, in_tests = path_test_folder(path).len;
	AUTO_BUF pattern = {0};

	/* Its name alone, as in "c.md". For a source among tests that is too likely to mean another file. */
	if (!is_source || !in_tests)
		buf_printf(&pattern, "(?:%s|embed |[})]/)(?:\\.{0,2}/)*%s(?:%s|$)|", QUOTE, name, QUOTE);
	/* With its folder, as in b/c, b.c, "b", "c.py" or `from b import c`. */
	if (parts->folder.len)
		buf_printf(&pattern, "(?<![\\w-])%s(?:[./\\\\]|::|%s *[,/] *%s| import .*\\b)%s(?![\\w-])|",
			   folder, QUOTE, QUOTE, stem);
	if (is_source && !in_tests)
		buf_printf(&pattern, IMPORTS ".*(?<![\\w-])%s(?![\\w-])|", stem);
	/* The package that holds it is imported whole. */
	if (is_source && in_tests && parts->outer.len)
		buf_printf(&pattern, "(?:" IMPORTS ".*|\\A\\s*\".*)\\b%s[./]%s(?:%s|;|$| import )|", outer,
			   folder, QUOTE);
	/* Its name is put together at run time, as in "templates/" + name or templates/{name}.md. */
	if (!is_source && parts->folder.len && !path_is_aside(path) &&
	    !span_equal(path_test_folder(path), path_folder(path)))
		buf_printf(&pattern, "(?:%s|embed |/)%s(?:/(?:%s|[{$%%*])|%s *[,/)])|", QUOTE, folder, QUOTE,
			   QUOTE);
	buf_puts(&pattern, "(*FAIL)");
	return regex_of(buf_text(&pattern));
}

enum role {
	ROLE_PRODUCT,
	ROLE_TEST,
	ROLE_TOOLING,
};

static void read_references(struct file_use *use, const struct regex *reference, struct span name,
			    const char *user, struct span text, enum role role)
{
	const struct language *language = language_of(user);
	AUTO_BUF inner_tests = {0};

	if (language && language->gather_tests)
		language->gather_tests(&inner_tests, text);
	for (struct span line; span_next_line(&text, &line);) {
		if (line.len > LINE_LIMIT || !regex_matches(reference, line) || regex_test(line, comment))
			continue;
		bool in_product = role == ROLE_PRODUCT && !span_has(buf_span(&inner_tests), span_trim(line));

		use->by_product |= in_product;
		use->by_tests |= !in_product && role != ROLE_TOOLING;
		use->by_tooling |= role == ROLE_TOOLING;
		use->as_text |= in_product && span_has(line, name) && regex_test(line, reads_text);
	}
}

struct file_use file_use_of(struct fileset *files, const char *path, const struct strvec *tests)
{
	struct parts parts = parts_of(path);
	AUTO_REGEX *reference = reference_to(path, &parts);
	AUTO_REGEX *is_tooling = regex_of(tooling);
	struct file_use use = {0};

	EACH(user, &files->paths) {
		AUTO_CONTENT content = {0};

		if (!language_of(*user) || streq(*user, path))
			continue;
		fileset_copy(&content, files, *user);
		struct span text = buf_span(&content.bytes);
		bool is_test = path_is_test(*user) || (tests && strvec_has(tests, *user));
		enum role role = is_test				     ? ROLE_TEST
				 : regex_matches(is_tooling, span_of(*user)) ? ROLE_TOOLING
									     : ROLE_PRODUCT;

		if ((span_has(text, parts.stem) || (parts.folder.len && span_has(text, parts.folder))) &&
		    !(role == ROLE_PRODUCT && path_is_aside(*user)))
			read_references(&use, reference, parts.name, *user, text, role);
	}
	return use;
}

bool file_is_prose(struct fileset *files, const char *path)
{
	return path_is_prose(path) &&
	       (regex_test(span_of(path), documents) || !file_use_of(files, path, NULL).by_product);
}
