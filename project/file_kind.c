#include "project/file_kind.h"

#include "project/language.h"
#include "util/path.h"

#define BINARY_SAMPLE (256 * KIB)
#define MARKER_LINES 10

/* What suggests a test in any language. */
#define TEST_FOLDER "(?:tests?|\\Aspec|\\At)"
#define TEST_NAMES "(?:run[_-]?)?tests?\\.\\w+|test[_-][^/]*|[^/]*[._-](?:tests?|unittest)\\.\\w+"
#define RUNNER_FILES "testdata/(?s:.*)|\\.assay"

/* Below src/, such words are the names of packages, as in com/example. */
#define ASIDE                                                                                                  \
	"\\A(?:(?!src/)[^/]*/)*?(?:_?examples?|samples?|docs?|bench(?:marks?)?|_*fixtures?_*|testdata|vendor|" \
	"third.?party|node_modules)/"

static const char data_extensions[] =
	".adoc .csv .dat .eps .geojson .golden .ipynb .json .jsonl .log .markdown .md .ndjson .pdf .po .pot .rst "
	".snap .svg .tsv .txt .xml";
static const char *const generated_endings[] = {".min.js", ".min.css", ".js.map", ".css.map"};
static const char prose[] =
	"(?i)\\.(?:md|markdown|rst|adoc)\\z|(?:\\A|/)(?:docs?/.*\\.txt|"
	"(?:readme|changelog|changes|news|licen[cs]e|copying|authors|notice|notes|todo)(?:\\.txt)?)\\z";

/* Compiled once, and kept until the process ends. */
static struct path_patterns {
	struct regex *test, *for_runner, *test_folder, *aside;
} path_patterns;

static bool has_word(const char *words, const char *word)
{
	if (!words || !word || !*word || strchr(word, ' '))
		return false;
	for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
		if ((at == words || at[-1] == ' ') && strcspn(at, " ") == strlen(word))
			return true;
	return false;
}

bool path_is_listed(const char *path, const char *words)
{
	return has_word(words, strrchr(path_name(path), '.')) || has_word(words, path_name(path));
}

const char *kind_extension(const char *path)
{
	const char *dot = strrchr(path_name(path), '.');

	return dot ? dot + 1 : "";
}

enum kind kind_of(const char *path)
{
	for (size_t i = 0; i < COUNT(generated_endings); i++)
		if (ends_with(path, generated_endings[i]))
			return KIND_GENERATED;
	for (const struct language *const *each = languages; *each; each++) {
		if (path_is_listed(path, (*each)->lock_files))
			return KIND_LOCK;
		if (path_is_listed(path, (*each)->sources) || path_is_listed(path, (*each)->auxiliary))
			return KIND_SOURCE;
	}
	return path_is_listed(path, data_extensions) ? KIND_DATA : KIND_OTHER;
}

bool path_is_prose(const char *path)
{
	return regex_test(span_of(path), prose);
}

static struct regex *compile_ending(const char *alternatives)
{
	AUTO_FREE char *anchored = xformat("(?:\\A|/)(?:%s)\\z", alternatives);

	return regex_of(anchored);
}

static void compile_patterns(void)
{
	AUTO_BUF for_runner = {0};
	AUTO_BUF test = {0};

	buf_puts(&for_runner, RUNNER_FILES);
	buf_puts(&test, TEST_FOLDER "/(?s:.*)|" TEST_NAMES);
	for (const struct language *const *each = languages; *each; each++) {
		if ((*each)->runner_files)
			buf_printf(&for_runner, "|%s", (*each)->runner_files);
		if ((*each)->test_names)
			buf_printf(&test, "|%s", (*each)->test_names);
	}
	buf_printf(&test, "|%s", buf_text(&for_runner));
	path_patterns =
		(struct path_patterns){compile_ending(buf_text(&test)), compile_ending(buf_text(&for_runner)),
				       regex_of("(?s)\\A(?:.*/)?" TEST_FOLDER "(?=/)"), regex_of(ASIDE)};
}

static const struct path_patterns *patterns(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, compile_patterns);
	return &path_patterns;
}

bool path_is_test(const char *path)
{
	return regex_matches(patterns()->test, span_of(path));
}

bool path_is_for_runner(const char *path)
{
	return regex_matches(patterns()->for_runner, span_of(path));
}

struct span path_test_folder(const char *path)
{
	struct span folder = span_of("");

	regex_next(patterns()->test_folder, span_of(path), &(size_t){0}, &folder);
	return folder;
}

bool path_is_aside(const char *path)
{
	return regex_matches(patterns()->aside, span_of(path));
}

bool path_is_dismissal(const char *path)
{
	return span_is(path_folder(path), DISMISSED_FOLDER) && ends_with(path, ".json");
}

bool file_defines_tests(const char *path, struct span text)
{
	const struct language *language = language_of(path);

	return language && language->defines_test && regex_test(text, language->defines_test);
}

bool file_asserts(struct span text)
{
	return regex_test(
		text,
		"^(?![ \\t]*(?:#(?! *include)|//|/?\\*)).*?(?:(?i:\\bassert)|\\bexpect\\(|\\bTestCase\\b|"
		"\\b(?:import|from|require|use)\\b.*\\b(?:pytest|vitest|jest|chai|sinon|testing-library|junit)\\b)");
}

bool file_checks(const char *path, struct span text)
{
	return file_asserts(text) || regex_test(text, "\\bFAIL") ||
	       (path_is_listed(path, ".sh .bash") &&
		regex_test(
			text,
			"(?:\\[|\\btest) .* (?:==?|-eq) |\\b(?:diff|cmp|grep -q|pytest|unittest|ctest)\\b"));
}

bool kind_is_binary(struct span bytes)
{
	size_t controls = 0;

	if (span_starts(bytes, "\xff\xfe") || span_starts(bytes, "\xfe\xff"))
		return bytes.len % 2 || span_has(bytes, (struct span){"\0\0\0\0", 4});
	bytes = span_head(bytes, BINARY_SAMPLE);
	if (!span_has(bytes, (struct span){"", 1}))
		return false;
	for (size_t i = 0; i < bytes.len; i++)
		controls += (unsigned char)bytes.data[i] < ' ' && !isspace((unsigned char)bytes.data[i]);
	return controls > 2 && controls * 50 > bytes.len;
}

bool kind_is_lfs_pointer(struct span bytes)
{
	return bytes.len < KIB && span_starts(bytes, "version https://git-lfs.github.com/spec/");
}

bool kind_says_generated(struct span bytes)
{
	struct span rest = span_head(bytes, 2 * KIB), text;

	for (int i = 0; i < MARKER_LINES && span_next_line(&rest, &text); i++) {
		AUTO_FREE char *line = span_dup(span_trim(text));

		if (!*line || !strchr("#/*<;-%", *line))
			continue;
		if (strstr(line, "@generated") ||
		    (strcasestr(line, "generated") && strcasestr(line, "do not edit")))
			return true;
	}
	return false;
}
