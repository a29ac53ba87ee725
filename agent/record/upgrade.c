#include "agent/record/upgrade.h"

void upgrade_record(struct record *record)
{
	const char *suite = record->suite ? record->suite : "";

	if (starts_with(suite, "passes"))
		record->suite_state = SUITE_PASSES;
	else if (starts_with(suite, "is flaky"))
		record->suite_state = SUITE_FLAKY;
	else if (*suite)
		record->suite_state = strstr(suite, "on base too") ? SUITE_FAILS_ON_BOTH : SUITE_BROKEN;
	if (starts_with(suite, "passes on head ("))
		record->tests = (struct test_counts){true, strtoul(strchr(suite, '(') + 1, NULL, 10)};
	record->base_is_pushed = streq(record->base_reason, "already on the remote");
	EACH(notice, &record->notices)
		if (ends_with(*notice, "so the model reviews what is new since then"))
			replace(&record->reviewed_since, span_dup(span_head(span_of(*notice), 12)));
}

/* `name` follows "--- ". It is quoted, with octal escapes, if it is not plain ASCII. */
static char *read_path(struct span name)
{
	AUTO_BUF path = {0};

	span_eat(&name, "\"");
	if (!span_eat(&name, "a/"))
		return NULL;
	for (; name.len && !strchr("\"\t", *name.data); name = span_skip(name, *name.data == '\\' ? 4 : 1)) {
		AUTO_FREE char *octal = span_dup(span_head(span_skip(name, 1), 3));

		buf_putc(&path, (char)(*name.data == '\\' ? strtol(octal, NULL, 8) : *name.data));
	}
	return buf_take(&path);
}

void upgrade_fix_lines(struct fix_lines *out, const char *diff)
{
	AUTO_FREE char *path = NULL;

	for (struct span rest = span_of(diff), line; span_next(&rest, '\n', &line);) {
		AUTO_STRVEC hunk = {0};

		if (span_eat(&line, "--- ")) {
			replace(&path, read_path(line));
		} else if (path && span_eat(&line, "@@ -")) {
			unsigned long first = strtoul(line.data, NULL, 10);

			while (rest.len && strchr(" +-\\", *rest.data) && span_next(&rest, '\n', &line))
				if (*line.data != '\\')
					strvec_pushf(&hunk, "%.*s%s", SPAN_ARGS(line),
						     span_starts(rest, "\\") ? "" : "\n");
			fix_lines_add_hunk(out, path, (int)MIN(first, 1UL << 30), &hunk);
		} else if (!span_starts(line, "diff ") && !span_starts(line, "+++ ") &&
			   !span_starts(line, "#")) {
			out->partial = true;
		}
	}
}

enum verdict upgrade_dismissed_verdict(enum gate gate)
{
	if (gate == GATE_NONE)
		return VERDICT_CONFIRMED;
	return gate == GATE_ORIGIN ? VERDICT_PRE_EXISTING : VERDICT_DISPUTED;
}
