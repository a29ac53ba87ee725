/* project/results.c: reads the names of tests from the output of any runner that we know. */
#include "project/language.h"
#include "util/text.h"

/* No name is longer, and skipping such lines keeps the patterns' backtracking bounded. */
#define LINE_LIMIT 1000

/* The formats are tried as one pattern, so that no line is counted twice. */
static void collect(struct strvec *out, struct span lines, bool passed, bool whole_files)
{
	AUTO_BUF pattern = {0};

	for (const struct language *const *each = languages; *each; each++)
		for (size_t i = 0; i < LANGUAGE_ROWS && (*each)->test_outputs[i].passed; i++) {
			const struct test_output *format = &(*each)->test_outputs[i];

			if (format->whole_files == whole_files)
				buf_printf(&pattern, "%s^(?:%s)", pattern.len ? "|" : "",
					   passed ? format->passed : format->failed);
		}
	regex_all(out, lines, buf_text(&pattern));
	strvec_sort(out);
}

void stack_test_results(struct strvec *passed, struct strvec *failed, struct span output)
{
	AUTO_BUF plain = {0};
	AUTO_BUF lines = {0};

	text_strip_escapes(&plain, output);
	for (struct span rest = buf_span(&plain), line; span_next_line(&rest, &line);) {
		buf_add(&lines, span_trim_end(line.len > LINE_LIMIT ? span_of("") : line));
		buf_putc(&lines, '\n');
	}
	for (int whole_files = 0; whole_files <= 1 && !passed->len && !failed->len; whole_files++) {
		collect(passed, buf_span(&lines), true, whole_files);
		collect(failed, buf_span(&lines), false, whole_files);
	}
}
