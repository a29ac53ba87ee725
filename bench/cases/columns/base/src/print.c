#include "buffer.h"
#include "memory.h"
#include "table.h"

#include <stdlib.h>

enum {
	GAP = 2
};

static size_t text_width(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += ((unsigned char)*text & 0xc0) != 0x80;
	return width;
}

static size_t *measure(const struct table *table)
{
	size_t *widths = resize(NULL, table->columns, sizeof(*widths));

	for (size_t column = 0; column < table->columns; column++) {
		widths[column] = 0;
		for (size_t i = 0; i < table->count; i++) {
			size_t width = text_width(table->rows[i].cells[column]);

			if (width > widths[column])
				widths[column] = width;
		}
	}
	return widths;
}

static void repeat(struct buffer *line, char byte, size_t count)
{
	while (count--)
		buffer_add(line, byte);
}

static void add_cell(struct buffer *line, const char *text, size_t width)
{
	for (const char *at = text; *at; at++)
		buffer_add(line, (unsigned char)*at < ' ' || *at == 0x7f ? ' ' : *at);
	repeat(line, ' ', width - text_width(text) + GAP);
}

/* Prints the line without its trailing spaces, and starts the next. */
static void flush(struct buffer *line, FILE *out)
{
	size_t length = line->length;

	while (length > 0 && line->data[length - 1] == ' ')
		length--;
	fwrite(buffer_text(line), 1, length, out);
	fputc('\n', out);
	buffer_clear(line);
}

void table_print(const struct table *table, FILE *out)
{
	size_t *widths = measure(table);
	struct buffer line = {0};

	for (size_t i = 0; i < table->count; i++) {
		for (size_t column = 0; column < table->columns; column++)
			add_cell(&line, table->rows[i].cells[column], widths[column]);
		flush(&line, out);
		if (i > 0)
			continue;
		for (size_t column = 0; column < table->columns; column++) {
			repeat(&line, '-', widths[column]);
			repeat(&line, ' ', GAP);
		}
		flush(&line, out);
	}
	buffer_release(&line);
	free(widths);
}
