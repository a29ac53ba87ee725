#include "project/coverage.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/regex.h"
#include "util/text.h"

#define COVERAGE_FOLDER "/tmp/.assay-coverage"

/* Each process that compiles a file may list it, but only until one has left its work for the others. */
#define LISTING_LIMIT 1000

void measured_files_release(struct measured_files *files)
{
	EACH(file, files)
		free(file->lines.items);
	array_release(files);
}

void measured_files_add(struct measured_files *files, const struct measured_file *like)
{
	struct measured_file *file = PUSH(files);

	*file = (struct measured_file){.path = like->path, .number = like->number};
	EACH(line, &like->lines)
		PUSH(&file->lines)->number = line->number;
}

void measured_file_merge(struct measured_file *file, const struct measured_file *other)
{
	file->doubtful |= other->doubtful;
	if (!other->listed)
		return;
	for (size_t i = 0; file->lines.items && other->lines.items && i < file->lines.len; i++) {
		struct measured_line *line = &file->lines.items[i];

		line->ran |= other->lines.items[i].ran;
		line->is_code =
			line->ran || (other->lines.items[i].is_code && (line->is_code || !file->listed));
	}
	file->listed = true;
}

const struct coverage_tool *coverage_tool_for(const char *path, struct span text)
{
	const struct language *language = language_of(path);
	const struct coverage_tool *tool = language ? language->coverage : NULL;

	/* Such a path would need escapes in `wanted`, and compilers and git count such lines differently. */
	if (!tool || !path_is_listed(path, tool->sources) ||
	    regex_test(span_of(path), "[\\x00-\\x1f\"\\\\]") ||
	    regex_test(text, "\\r[^\\n]|\\xe2\\x80[\\xa8\\xa9]"))
		return NULL;
	return tool;
}

static void list_wanted(struct buf *out, const struct measured_file *file, const char *top)
{
	const struct measured_line *lines = file->lines.items;

	buf_printf(out, "%zu", file->number);
	for (size_t first = 0, last = 0; first < file->lines.len; first = ++last) {
		while (last + 1 < file->lines.len && lines[last + 1].number == lines[last].number + 1)
			last++;
		buf_printf(out, "%c%zu-%zu", first ? ' ' : '\t', lines[first].number, lines[last].number);
	}
	buf_printf(out, "\t%s/%s\n", top, file->path);
}

static void add_file(struct buf *script, const char *folder, const char *name, const char *text)
{
	buf_puts(script, "printf %s ");
	text_shell_word(script, text);
	buf_printf(script, " >%s/%s &&\n", folder, name);
}

void coverage_ask(struct buf *script, struct strvec *globs, const struct coverage_tool *tool,
		  const struct measured_files *files, const char *top, bool only_lines)
{
	AUTO_FREE char *folder = xformat(COVERAGE_FOLDER "/%s", tool->name);
	AUTO_BUF wanted = {0};

	buf_printf(&wanted, "%s\n", top);
	EACH(file, files)
		list_wanted(&wanted, file, top);
	buf_end_line(script);
	buf_printf(script, "mkdir -p %s/out &&\n", folder);
	add_file(script, folder, "wanted", buf_text(&wanted));
	add_file(script, folder, tool->program_name, tool->program().data);
	add_file(script, folder, "start.sh", tool->start().data);
	buf_printf(script, ". %s/start.sh %s\n", folder, only_lines ? "lines" : "results");
	strvec_pushf(globs, "%s/out", folder);
}

struct span coverage_output(const struct coverage_run *run, const char *name)
{
	AUTO_FREE char *path = xformat(COVERAGE_FOLDER "/%s/out/%s", run->tool->name, name);
	const struct edit *file = edits_find(run->outputs, path);

	return file ? buf_span(&file->after.bytes) : (struct span){0};
}

struct span coverage_output_for(const struct coverage_run *run, const struct measured_file *file,
				const char *extension)
{
	AUTO_FREE char *name = xformat("%zu.%s", file->number, extension);

	return coverage_output(run, name);
}

static bool is_set(struct span marks, size_t place)
{
	return place < marks.len && marks.data[place];
}

bool coverage_marked(const struct coverage_run *run, const struct measured_file *file, size_t place)
{
	return is_set(coverage_output_for(run, file, "ran"), place);
}

size_t coverage_next_number(struct span *words)
{
	struct span word = {0};
	size_t number = 0;

	span_next(words, ' ', &word);
	for (size_t i = 0; i < word.len; i++) {
		if (!isdigit((unsigned char)word.data[i]) || number > INT_MAX)
			return 0;
		number = number * 10 + (size_t)(word.data[i] - '0');
	}
	return number;
}

static int compare_number(const void *number, const void *line)
{
	size_t a = *(const size_t *)number, b = ((const struct measured_line *)line)->number;

	return (a > b) - (a < b);
}

/* Takes in one line of NUMBER.code. */
static void read_listing(struct measured_file *file, struct span listing, struct span marks)
{
	AUTO_MEASURED_FILES one = {0};

	measured_files_add(&one, file);
	one.items->listed = !span_is(listing, "?");
	one.items->doubtful = !one.items->listed;
	while (listing.len && one.items->lines.items) {
		size_t number = coverage_next_number(&listing);
		struct measured_line *line = bsearch(&number, one.items->lines.items, one.items->lines.len,
						     sizeof(*line), compare_number);

		if (line)
			*line = (struct measured_line){number, .is_code = true, .ran = is_set(marks, number)};
	}
	measured_file_merge(file, one.items);
}

void coverage_read_marks(struct measured_files *files, const struct coverage_run *run)
{
	EACH(file, files) {
		struct span rest = coverage_output_for(run, file, "code"), listing;
		struct span marks = coverage_output_for(run, file, "ran");

		for (size_t count = 0; count < LISTING_LIMIT && span_next_line(&rest, &listing); count++)
			read_listing(file, listing, marks);
		file->doubtful |= rest.len || (file->listed && !marks.data);
	}
}
