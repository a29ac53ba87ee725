#include "memory.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct entry {
	struct row row;
	const char *text;
	double value;
	bool numeric;
};

static struct entry entry_of(struct row row, size_t column)
{
	struct entry entry = {.row = row, .text = row.cells[column]};
	char *end;

	entry.value = strtod(entry.text, &end);
	entry.numeric = end != entry.text && *end == '\0' && isfinite(entry.value);
	return entry;
}

static int compare_cells(const struct entry *a, const struct entry *b)
{
	if (a->numeric && b->numeric) {
		if (a->value < b->value)
			return -1;
		if (a->value > b->value)
			return 1;
		return 0;
	}
	if (a->numeric)
		return -1;
	if (b->numeric)
		return 1;
	return strcmp(a->text, b->text);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = compare_cells(a, b);

	return order ? order : (a->row.number > b->row.number) - (a->row.number < b->row.number);
}

bool table_sort(struct table *table, const char *name)
{
	size_t column = 0;

	while (column < table->columns && strcmp(table->rows[0].cells[column], name) != 0)
		column++;
	if (column == table->columns)
		return false;

	size_t count = table->count - 1;
	struct entry *entries = resize(NULL, count, sizeof(*entries));

	for (size_t i = 0; i < count; i++)
		entries[i] = entry_of(table->rows[i + 1], column);
	qsort(entries, count, sizeof(*entries), compare_entries);
	for (size_t i = 0; i < count; i++)
		table->rows[i + 1] = entries[i].row;
	free(entries);
	return true;
}
