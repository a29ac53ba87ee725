#include "agent/record/coverage.h"

void coverage_release(struct coverage *coverage)
{
	EACH(file, &coverage->missed) {
		free(file->path);
		free(file->lines.items);
	}
	free(coverage->missed.items);
	strvec_release(&coverage->unmeasured);
	*coverage = (struct coverage){0};
}

void missed_lines_describe(struct buf *out, const struct missed_lines *missed, size_t limit)
{
	const size_t *lines = missed->lines.items;
	size_t at = 0;

	for (size_t ranges = 0; at < missed->lines.len && ranges < limit; ranges++) {
		size_t first = at++;

		while (at < missed->lines.len && lines[at] == lines[at - 1] + 1)
			at++;
		buf_printf(out, "%s%zu", ranges ? ", " : "", lines[first]);
		if (at - first > 1)
			buf_printf(out, "-%zu", lines[at - 1]);
	}
	if (at < missed->lines.len)
		buf_printf(out, " and %zu more", missed->lines.len - at);
}

void coverage_to_json(cJSON *parent, const struct coverage *coverage)
{
	if (!coverage->known) {
		json_add_text(parent, "coverage", NULL);
		return;
	}
	cJSON *json = json_add_object(parent, "coverage");

	json_add_number(json, "lines", (double)coverage->lines);
	json_add_number(json, "executed", (double)coverage->executed);
	cJSON *missed = json_add_array(json, "missed");

	EACH(file, &coverage->missed) {
		cJSON *entry = json_add_object(missed, NULL);

		json_add_text(entry, "path", file->path);
		cJSON *lines = json_add_array(entry, "lines");

		EACH(line, &file->lines)
			json_add_number(lines, NULL, (double)*line);
	}
	if (coverage->unmeasured.len)
		json_add_strings(json, "unmeasured", &coverage->unmeasured);
}

void coverage_from_json(struct coverage *out, const cJSON *parent)
{
	const cJSON *json = json_get(parent, "coverage"), *entry, *line;

	out->known = cJSON_IsObject(json);
	out->lines = (size_t)MAX(json_int(json, "lines", 0), 0);
	out->executed = (size_t)MAX(json_int(json, "executed", 0), 0);
	json_get_strings(&out->unmeasured, json, "unmeasured");
	cJSON_ArrayForEach(entry, json_get(json, "missed")) {
		struct missed_lines *file = PUSH(&out->missed);

		file->path = json_copy_text(entry, "path");
		cJSON_ArrayForEach(line, json_get(entry, "lines"))
			if (cJSON_IsNumber(line) && line->valueint > 0)
				*PUSH(&file->lines) = (size_t)line->valueint;
	}
}
