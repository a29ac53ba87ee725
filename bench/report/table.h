/* bench/report/table.h: the tables that people read, as plain words for each format to escape. */
#pragma once

#include "bench/summary.h"

/* The cells, row after row, starting with the heading. A cell's second line is an aside. */
struct table {
	const char *title;
	size_t columns;
	struct strvec cells;
};

#define AUTO_TABLE AUTO(table_release) struct table

void table_release(struct table *table);

/* The tables of figures by model: 0 is the headline. */
#define TABLE_COUNT 3
struct table table_of_models(const struct summary *summary, size_t index);

/* A row for each case and a column for each model. */
struct table table_of_cases(const struct summary *summary);

/* The best value, what the marks in the tables mean, and then the summary's own notes. */
void table_notes(struct strvec *out, const struct summary *summary);

/* "$0.031", with "~" before an estimate; or "unknown". The caller frees it. */
char *table_dollars(double dollars, bool estimated);

/*
 * Appends the table for a terminal, and leaves nothing out. If it is too wide, each name goes above its
 * figures, and the columns that still do not fit follow in a second part.
 */
void table_print(struct buf *out, const struct table *table);
