#include "bench/report/report.h"

#include "util/file.h"

static const struct {
	const char *name, *extension;
	bench_report_function *render;
} formats[] = {
	{"text", "txt", bench_report_text},  {"json", "json", bench_report_json},
	{"csv", "csv", bench_report_csv},    {"markdown", "md", bench_report_markdown},
	{"html", "html", bench_report_html},
};

bench_report_function *bench_report_named(const char *format)
{
	for (size_t i = 0; i < COUNT(formats); i++)
		if (streq(formats[i].name, format))
			return formats[i].render;
	return NULL;
}

int report_save(const struct summary *summary, const char *folder, struct error *err)
{
	for (size_t i = 0; i < COUNT(formats); i++) {
		AUTO_FREE char *path = xformat("%s/report.%s", folder, formats[i].extension);
		AUTO_BUF text = {0};

		formats[i].render(&text, summary);
		if (file_write(path, buf_span(&text), 0644, err) < 0)
			return -1;
	}
	return 0;
}
