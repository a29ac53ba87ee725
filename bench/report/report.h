/* bench/report/report.h: a summary in each format. Names from cases and models stay text in all of them. */
#pragma once

#include "bench/summary.h"

#define REPORT_FORMAT 1

typedef void bench_report_function(struct buf *out, const struct summary *summary);

bench_report_function bench_report_text, bench_report_json, bench_report_csv, bench_report_markdown,
	bench_report_html;

/* By the name that --format gives it; NULL if there is none. */
bench_report_function *bench_report_named(const char *format);

/* Writes report.txt, .json, .csv, .md and .html. */
int report_save(const struct summary *summary, const char *folder, struct error *err);
