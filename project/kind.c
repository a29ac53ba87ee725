#include "project/kind.h"

#include "util/path.h"

#include <ctype.h>

#define BINARY_SAMPLE (256 * KIB)
#define MARKER_LINES 10

/* Words, each between spaces. */
static const char source_extensions[] =
	" asm bash c cc cjs clj cmake cpp cs cts cu cxx dart el erl ex exs f90 go gradle groovy h hh hpp hs hxx"
	" java jl js jsx kt kts lua m mjs mk ml mli mm mts nim php pl pm proto ps1 py pyi pyx r rb rs s scala sh"
	" sql svelte swift tf ts tsx vue zig zsh ";
static const char data_extensions[] =
	" adoc csv dat eps geojson golden ipynb json jsonl log markdown md ndjson pdf po pot rst snap svg tsv txt"
	" xml ";
static const char lock_names[] =
	" Cargo.lock Gemfile.lock Package.resolved Pipfile.lock Podfile.lock bun.lock bun.lockb composer.lock"
	" conan.lock deno.lock flake.lock go.sum go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json"
	" package-lock.json packages.lock.json pdm.lock pixi.lock pnpm-lock.yaml poetry.lock pubspec.lock"
	" pylock.toml uv.lock yarn.lock ";
static const char *const generated_endings[] = {".min.js", ".min.css", ".js.map", ".css.map"};

static bool is_listed(const char *words, const char *word)
{
	size_t len = strlen(word);

	if (!len || strchr(word, ' '))
		return false;
	for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
		if (at[-1] == ' ' && at[len] == ' ')
			return true;
	return false;
}

const char *kind_extension(const char *path)
{
	const char *dot = strrchr(path_name(path), '.');

	return dot ? dot + 1 : "";
}

enum kind kind_of(const char *path)
{
	const char *name = path_name(path);

	if (is_listed(lock_names, name))
		return KIND_LOCK;
	for (size_t i = 0; i < COUNT(generated_endings); i++)
		if (ends_with(name, generated_endings[i]))
			return KIND_GENERATED;
	if (is_listed(source_extensions, kind_extension(name)) || streq(name, "CMakeLists.txt"))
		return KIND_SOURCE;
	return is_listed(data_extensions, kind_extension(name)) ? KIND_DATA : KIND_OTHER;
}

bool kind_is_test(const char *path)
{
	static const char *const marks[] = {"/test/", "/tests/", "/__tests__/", "/test_",
					    "_test.", ".test.",	 ".spec.",	"Test."};

	for (size_t i = 0; i < COUNT(marks); i++)
		if (strstr(path, marks[i]) || (*marks[i] == '/' && starts_with(path, marks[i] + 1)))
			return true;
	return false;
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
