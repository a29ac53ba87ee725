#include "project/roles.h"

#include "util/diff.h"
#include "util/path.h"
#include "util/regex.h"

static const char prose[] =
	"(?i)\\.(?:md|markdown|rst|adoc)\\z|(?:\\A|/)(?:docs?/.*\\.txt|"
	"(?:readme|changelog|changes|news|licen[cs]e|copying|authors|notice|notes|todo)(?:\\.txt)?)\\z";

static const char tests[] =
	"(?:\\A|/)(?:tests?|__tests__|__snapshots__|__mocks__|testdata)/|\\A(?:spec|t)/|"
	"(?:\\A|/)(?:(?:run[_-]?)?tests?\\.\\w+|test[_-][^/]*|[^/]*[._-](?:tests?|unittest)\\.\\w+|"
	"[^/]*\\.spec\\.[cm]?[jt]sx?|[^/]*_spec\\.rb|conftest\\.py|pytest\\.ini|tox\\.ini|noxfile\\.py|"
	"(?:jest|vitest|karma|playwright)\\.(?:config|conf|setup|workspace)\\.\\w+|\\.(?:mocharc|taprc)[^/]*|\\.assay)\\z";

/* Source that only its name makes a test, such as ab_test.py; and what all tests in such files have. */
static const char test_by_name[] =
	"\\A(?!(?:.*/)?(?:tests?|spec|t|testdata|__\\w+__)/)(?:.*/)?(?:test[_-][^/]*|(?:[^/]*[._-])?test)\\.(?:py|[cm]?[jt]sx?|c|cc|cpp)\\z";
static const char testing[] =
	"(?i)assert|expect|check|unittest|pytest|fixture|mock|\\b(?:test\\w*|it|describe|main|exit)\\s*[(.]";

/* Files that configure tests among other things, and the line that opens each part of them. */
static const struct {
	const char *glob, *heading;
} mixed_files[] = {
	{"[Mm]akefile", "^\\S.*"},
	{"GNUmakefile", "^\\S.*"},
	{"CMakeLists.txt", "^\\s*\\w+\\s*\\(.*"},
	{"pyproject.toml", "^\\[.*"},
	{"setup.cfg", "^\\[.*"},
	{"Cargo.toml", "^\\[.*"},
	{"pom.xml", "<artifactId>.*"},
	{"package.json", "^(?: {1,2}|\\t)\".*"},
};

static const char about_tests[] = "(?i)(?<![a-z])(?:(?:py|vi|c|pre|post)?test(?:s|ing|paths)?|skipTests|jest|"
				  "mocha|surefire)(?![a-z])|^check\\s*:";

static bool matches(const char *pattern, struct span text)
{
	AUTO_REGEX *regex = regex_of(pattern);

	return regex_matches(regex, text);
}

bool path_is_prose(const char *path)
{
	return matches(prose, span_of(path));
}

bool path_is_test(const char *path)
{
	return matches(tests, span_of(path));
}

static struct span last_match(const struct regex *regex, struct span text)
{
	struct span last = span_of(NULL);

	for (size_t offset = 0; regex_next(regex, text, &offset, &last) > 0;)
		continue;
	return last;
}

static bool changes_test_section(struct span before, struct span after, const char *heading_pattern)
{
	AUTO_REGEX *heading = regex_of(heading_pattern);
	AUTO_DIFFERENCES differences = {0};

	diff_lines(&differences, before, after);
	EACH(difference, &differences) {
		struct span rest = before, line;

		/* Its first line may be the heading itself. */
		for (size_t i = 0; i < difference->old_line + (difference->old_count > 0); i++)
			span_next(&rest, '\n', &line);
		if (matches(about_tests, difference->removed) || matches(about_tests, difference->added) ||
		    matches(about_tests, last_match(heading, span_head(before, before.len - rest.len))))
			return true;
	}
	return false;
}

/* Gathers each item under #[cfg(test)] or #[test]. Braces count, unless in a literal or a comment. */
static void gather_rust_tests(struct buf *out, struct span source)
{
	AUTO_REGEX *attribute = regex_of("^\\s*#\\[(?:cfg\\((?:all\\()?test\\b.*|(?:\\w+::)?test)\\]");
	AUTO_REGEX *token = regex_of("\"(?:[^\"\\\\]++|\\\\(?s:.))*+\"|'(?:\\\\.|[^\\\\'])'|//.*|[{};]");
	struct span start, found;

	for (size_t offset = 0; regex_next(attribute, source, &offset, &start) > 0;) {
		int depth = 0;

		while (regex_next(token, source, &offset, &found) > 0) {
			depth += span_is(found, "{") - span_is(found, "}");
			if (depth <= 0 && (span_is(found, "}") || span_is(found, ";")))
				break;
		}
		buf_add(out,
			span_trim(span_skip(span_head(source, offset), (size_t)(start.data - source.data))));
	}
}

static bool changes_rust_tests(struct span before, struct span after)
{
	AUTO_BUF old_tests = {0};
	AUTO_BUF new_tests = {0};

	gather_rust_tests(&old_tests, before);
	gather_rust_tests(&new_tests, after);
	return !span_equal(buf_span(&old_tests), buf_span(&new_tests));
}

static bool is_suite_script(const char *path, const char *command)
{
	AUTO_REGEX *script = regex_of(
		"(?:(?:^|[;&|])\\s*\\./|\\b(?:sh|bash|python3?|node|perl|ruby) +(?:\\./)?)([\\w./-]+)");
	struct span name;

	for (size_t offset = 0; regex_next(script, span_of(command), &offset, &name) > 0;)
		if (span_is(name, path))
			return true;
	return false;
}

bool edit_changes_tests(const struct edit *edit, const char *suite_command)
{
	struct span before = buf_span(&edit->before.bytes), after = buf_span(&edit->after.bytes);

	if (is_suite_script(edit->path, suite_command))
		return true;
	if (path_is_test(edit->path))
		return !matches(test_by_name, span_of(edit->path)) || matches(testing, before) ||
		       matches(testing, after);
	if (ends_with(edit->path, ".rs"))
		return changes_rust_tests(before, after);
	for (size_t i = 0; i < COUNT(mixed_files); i++)
		if (path_matches(path_name(edit->path), mixed_files[i].glob))
			return changes_test_section(before, after, mixed_files[i].heading);
	return false;
}
