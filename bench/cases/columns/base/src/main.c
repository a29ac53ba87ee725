#include "table.h"

#include <unistd.h>

struct options {
	const char *sort;
	bool csv;
};

static bool parse_options(struct options *options, int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "cs:")) != -1;) {
		if (option == 'c')
			options->csv = true;
		else if (option == 's')
			options->sort = optarg;
		else
			return false;
	}
	return optind == argc;
}

static int run(struct table *table, const struct options *options)
{
	const char *fault = table_read(table, stdin);

	if (fault) {
		fprintf(stderr, "columns: row %zu: %s\n", table->count, fault);
		return 1;
	}
	if (options->sort && !table_sort(table, options->sort)) {
		fprintf(stderr, "columns: no column is named %s\n", options->sort);
		return 2;
	}
	if (options->csv)
		table_write_csv(table, stdout);
	else
		table_print(table, stdout);
	return 0;
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct table table = {0};

	if (!parse_options(&options, argc, argv)) {
		fputs("usage: columns [-c] [-s NAME] < FILE\n", stderr);
		return 2;
	}

	int status = run(&table, &options);

	table_release(&table);
	return status;
}
