#include "buffer.h"
#include "memory.h"
#include "table.h"

#include <stdlib.h>

enum {
	UNCLOSED = EOF - 1
};

static int peek(FILE *in)
{
	return ungetc(getc(in), in);
}

static bool read_quoted(struct buffer *field, FILE *in)
{
	for (int byte = getc(in); byte != EOF; byte = getc(in)) {
		if (byte == '"' && peek(in) != '"')
			return true;
		buffer_add(field, (char)(byte == '"' ? getc(in) : byte));
	}
	return false;
}

/* Returns what ended the field: the separator, a newline, EOF or UNCLOSED. */
static int read_field(struct buffer *field, FILE *in)
{
	int byte = getc(in);

	if (byte == '"') {
		if (!read_quoted(field, in))
			return UNCLOSED;
		byte = getc(in);
	}
	for (; byte != ',' && byte != '\n' && byte != EOF; byte = getc(in))
		if (byte != '\r' || peek(in) != '\n')
			buffer_add(field, (char)byte);
	return byte;
}

static bool read_row(struct row *row, FILE *in)
{
	int end;

	do {
		struct buffer field = {0};

		end = read_field(&field, in);
		row->cells = resize(row->cells, row->count + 1, sizeof(*row->cells));
		row->cells[row->count++] = duplicate(buffer_text(&field));
		buffer_release(&field);
	} while (end == ',');
	return end != UNCLOSED;
}

const char *table_read(struct table *table, FILE *in)
{
	for (size_t capacity = 0; peek(in) != EOF;) {
		if (table->count == capacity) {
			capacity = capacity * 2 + 16;
			table->rows = resize(table->rows, capacity, sizeof(*table->rows));
		}

		struct row *row = &table->rows[table->count++];

		*row = (struct row){.number = table->count};
		if (!read_row(row, in))
			return "a quote is never closed";
		table->columns = table->rows[0].count;
		if (row->count != table->columns)
			return "wrong number of fields";
	}
	return NULL;
}

void table_release(struct table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		for (size_t j = 0; j < table->rows[i].count; j++)
			free(table->rows[i].cells[j]);
		free(table->rows[i].cells);
	}
	free(table->rows);
}
