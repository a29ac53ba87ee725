#include "quote.h"
#include "table.h"

void table_write_csv(const struct table *table, FILE *out)
{
	for (size_t i = 0; i < table->count; i++) {
		for (size_t column = 0; column < table->columns; column++) {
			if (column > 0)
				fputc(',', out);
			quote_field(table->rows[i].cells[column], out);
		}
		fputc('\n', out);
	}
}
