/* project/languages/go_coverage.c: turns the blocks that go_coverage.sh marks into lines. */
#include "project/coverage.h"
#include "project/languages/go_modules.h"
#include "util/embed.h"
#include "util/lines.h"
#include "util/path.h"
#include "util/regex.h"

EMBED(go_start, "project/languages/go_coverage.sh")
EMBED(go_wrapper, "project/languages/go_coverage_wrapper.sh")

/* Go builds a file with such an ending only for that system or processor. */
#define PLATFORM_NAME                                                                                              \
	"_(?:aix|android|darwin|dragonfly|freebsd|illumos|ios|js|netbsd|openbsd|plan9|solaris|wasip1|windows|zos|" \
	"386|amd64|arm|arm64|loong64|mips\\w*|ppc64\\w*|riscv64|s390x|wasm)(?:_\\w+)?\\.go\\z"

/* Statements that run together. Lines and columns count from 1, and the last column is not part of it. */
struct block {
	size_t number, first_line, first_column, last_line, last_column;
};

/* Copies a source with spaces for its comments, and for all but the first character of each literal. */
static void blank_out(struct buf *out, struct span source)
{
	AUTO_REGEX *token = regex_of("//.*|/\\*(?s:.*?)\\*/|`[^`]*+`|\"(?:\\\\.|[^\"\\\\\\n])*+\"|"
				     "'(?:\\\\.|[^'\\\\\\n])*+'");
	struct span found;

	buf_add(out, source);
	for (size_t at = 0; regex_next(token, source, &at, &found) > 0;)
		for (size_t i = at - found.len + (found.data[0] != '/'); i < at; i++)
			if (out->data[i] != '\n')
				out->data[i] = ' ';
}

/* Whether the block has more than brackets on a line. */
static bool has_code_on(const struct block *block, const struct lines *code, size_t line)
{
	if (line < block->first_line || line > block->last_line || line > code->len)
		return false;
	struct span text = code->items[line - 1];

	if (line == block->last_line)
		text = span_head(text, block->last_column - 1);
	if (line == block->first_line)
		text = span_skip(text, block->first_column - 1);
	for (size_t i = 0; i < text.len; i++)
		if (!strchr("{}()[],; \t\r\n", text.data[i]))
			return true;
	return false;
}

static struct block parse_block(struct span row)
{
	struct block block = {0};
	size_t *fields[] = {&block.number, &block.first_line, &block.first_column, &block.last_line,
			    &block.last_column};

	for (size_t i = 0; i < COUNT(fields); i++)
		*fields[i] = coverage_next_number(&row);
	return block;
}

/*
 * Gathers the rows of the project's own profiles, "FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT", that say
 * that a block of this file ran. Each is cut down to where the block starts.
 */
static void read_profile(struct strvec *out, const struct coverage_run *run, const char *path)
{
	AUTO_FREE char *package = go_package_of(run->tree, path);
	AUTO_FREE char *prefix = xformat("%s/%s:", package ? package : "", path_name(path));

	for (struct span rest = coverage_output(run, "profile"), row, start; span_next_line(&rest, &row);)
		if (span_eat(&row, prefix) && !span_ends(row, " 0") && span_next(&row, ',', &start))
			strvec_adopt(out, span_dup(start));
	strvec_sort(out);
}

static void read_file(struct measured_file *file, const struct coverage_run *run)
{
	struct span source = fileset_read(run->tree, file->path);
	struct span blocks = coverage_output_for(run, file, "blocks");
	AUTO_STRVEC profiled = {0};
	AUTO_LINES code = {0};
	AUTO_BUF blanked = {0};

	if (!blocks.data || !coverage_output_for(run, file, "ran").data)
		return;
	read_profile(&profiled, run, file->path);
	bool linked = profiled.len || coverage_marked(run, file, 0);
	bool conditional = regex_test(span_of(file->path), PLATFORM_NAME) ||
			   regex_test(source, "^//(?:go:| \\+)build |^import \"C\"");

	if (!linked && (!coverage_output(run, "tested").data || (conditional && blocks.len)))
		return;
	file->listed = true;
	file->doubtful = coverage_output(run, "doubt").data;
	blank_out(&blanked, source);
	lines_split(&code, buf_span(&blanked));
	/* A file has fewer blocks than bytes. */
	for (size_t left = source.len; left && blocks.len; left--) {
		struct span row;

		span_next_line(&blocks, &row);
		struct block block = parse_block(row);
		AUTO_FREE char *start = xformat("%zu.%zu", block.first_line, block.first_column);
		bool ran =
			coverage_marked(run, file, block.number + 1) || strvec_sorted_has(&profiled, start);

		EACH(line, &file->lines)
			if (has_code_on(&block, &code, line->number)) {
				line->is_code = true;
				line->ran |= ran;
			}
	}
}

static void read_go(struct measured_files *files, const struct coverage_run *run)
{
	EACH(file, files)
		read_file(file, run);
}

const struct coverage_tool go_coverage = {
	.name = "go",
	.sources = ".go",
	.start = go_start,
	.program = go_wrapper,
	.program_name = "go",
	.read = read_go,
};
