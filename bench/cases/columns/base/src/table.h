#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct row {
	char **cells;
	size_t count;
	size_t number; /* its place in the input, from 1 */
};

/* Row 0 is the header. */
struct table {
	struct row *rows;
	size_t count;
	size_t columns;
};

/* Fills an empty table. Returns NULL, or what is wrong with the table's last row. */
const char *table_read(struct table *table, FILE *in);
void table_release(struct table *table);

/* Returns false if no column has that name. */
bool table_sort(struct table *table, const char *name);

void table_print(const struct table *table, FILE *out);
void table_write_csv(const struct table *table, FILE *out);
