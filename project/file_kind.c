#include "project/file_kind.h"

#include "project/language.h"
#include "util/path.h"

#define BINARY_SAMPLE (256 * KIB)
#define MARKER_LINES 10

/* What marks a test in any language. A language's rows come after the folders and before the names. */
#define TEST_FOLDERS "(?:tests?|__tests__|__snapshots__|__mocks__|testdata|\\Aspec|\\At)/(?s:.*)"
#define TEST_NAMES "(?:run[_-]?)?tests?\\.\\w+|test[_-][^/]*|[^/]*[._-](?:tests?|unittest)\\.\\w+|\\.assay"

static const char data_extensions[] =
	".adoc .csv .dat .eps .geojson .golden .ipynb .json .jsonl .log .markdown .md .ndjson .pdf .po .pot .rst "
	".snap .svg .tsv .txt .xml";
static const char *const generated_endings[] = {".min.js", ".min.css", ".js.map", ".css.map"};
static const char prose[] =
	"(?i)\\.(?:md|markdown|rst|adoc)\\z|(?:\\A|/)(?:docs?/.*\\.txt|"
	"(?:readme|changelog|changes|news|licen[cs]e|copying|authors|notice|notes|todo)(?:\\.txt)?)\\z";

struct test_rule {
	struct regex *paths;
	const char *evidence;
};

/* Compiled once, and kept until the process ends. */
static ARRAY(struct test_rule) test_rules;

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

static void add_test_rule(struct test_files row)
{
	AUTO_FREE char *anchored = xformat("(?:\\A|/)(?:%s)\\z", row.paths);

	*PUSH(&test_rules) = (struct test_rule){regex_of(anchored), row.evidence};
}

static void compile_test_rules(void)
{
	add_test_rule((struct test_files){TEST_FOLDERS});
	for (const struct language *const *each = languages; *each; each++)
		for (size_t i = 0; i < LANGUAGE_ROWS && (*each)->test_files[i].paths; i++)
			add_test_rule((*each)->test_files[i]);
	add_test_rule((struct test_files){TEST_NAMES});
}

static const struct test_rule *test_rule_of(const char *path)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, compile_test_rules);
	EACH(rule, &test_rules)
		if (regex_matches(rule->paths, span_of(path)))
			return rule;
	return NULL;
}

bool path_is_test(const char *path)
{
	return test_rule_of(path);
}

bool file_is_test(const char *path, struct span text)
{
	const struct test_rule *rule = test_rule_of(path);

	return rule && (!rule->evidence || regex_test(text, rule->evidence));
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
