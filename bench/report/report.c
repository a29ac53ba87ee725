#include "bench/report/report.h"

#include "util/file.h"

#define REPORT_LIMIT (256 * MIB)

static const struct {
	const char *name, *extension;
	bench_report_function *render;
	const char *signature; /* what every report in this format holds near its start */
} formats[] = {
	{"text", "txt", bench_report_text, "  False blocks  "},
	{"json", "json", bench_report_json, ",\n\t\"models\":\t["},
	{"csv", "csv", bench_report_csv, "model,mode,reviews,incomplete,"},
	{"markdown", "md", bench_report_markdown, "# assay benchmark\n\n## Scores\n"},
	{"html", "html", bench_report_html, "<title>assay benchmark</title>"},
};

bench_report_function *bench_report_named(const char *format)
{
	for (size_t i = 0; i < COUNT(formats); i++)
		if (streq(formats[i].name, format))
			return formats[i].render;
	return NULL;
}

/* Refuses if a file that is not an earlier report has one of the report's names. */
static int check_names(const char *folder, struct error *err)
{
	for (size_t i = 0; i < COUNT(formats); i++) {
		AUTO_FREE char *path = xformat("%s/report.%s", folder, formats[i].extension);
		AUTO_BUF found = {0};

		if (file_exists(path) &&
		    (file_read(&found, path, REPORT_LIMIT, err) < 0 ||
		     !span_has(span_head(buf_span(&found), KIB), span_of(formats[i].signature))))
			return error_set(
				err, ERROR_INPUT,
				"%s is not a file that assay wrote; move it away, or choose another --out",
				path);
	}
	return 0;
}

int report_save(const struct summary *summary, const char *folder, struct error *err)
{
	if (check_names(folder, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT(formats); i++) {
		AUTO_FREE char *path = xformat("%s/report.%s", folder, formats[i].extension);
		AUTO_BUF text = {0};

		formats[i].render(&text, summary);
		if (file_write(path, buf_span(&text), 0644, err) < 0)
			return -1;
	}
	return 0;
}
