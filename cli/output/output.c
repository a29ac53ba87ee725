#include "cli/output/output.h"

#include "cli/console.h"

#include <unistd.h>

static const struct {
	const char *name;
	output_function *render;
} formats[] = {
	{"text", output_text},
	{"json", output_json},
};

output_function *output_named(const char *format)
{
	for (size_t i = 0; i < COUNT(formats); i++)
		if (streq(formats[i].name, format))
			return formats[i].render;
	return output_text;
}

void output_json(struct buf *out, const struct record *record, const struct style *style)
{
	AUTO_JSON *json = record_to_json(record);

	(void)style;
	json_print_pretty(out, json);
}

void output_print(const struct record *record, const struct settings *settings)
{
	struct style style = {
		.colour = console_has_colour(STDOUT_FILENO),
		.show_dropped = settings->show_dropped,
		.notices_seen = !record->reused && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO),
	};
	AUTO_BUF report = {0};

	output_named(settings->format)(&report, record, &style);
	console_write(buf_span(&report));
}
