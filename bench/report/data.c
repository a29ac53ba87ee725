/* bench/report/data.c: the reports for programs. The CSV is the JSON's "models", flattened. */
#include "bench/report/report.h"
#include "util/text.h"

static void add_count(cJSON *json, const char *key, size_t count)
{
	json_add_number(json, key, (double)count);
}

static void add_rounded(cJSON *json, const char *key, double number, double parts)
{
	json_add_number(json, key, round(number * parts) / parts);
}

static void add_rate(cJSON *json, const char *key, size_t hits, size_t trials)
{
	struct rate rate = rate_of(hits, trials);
	cJSON *object = json_add_object(json, key);

	add_rounded(object, "value", rate.value, 1e4);
	add_rounded(object, "low", rate.low, 1e4);
	add_rounded(object, "high", rate.high, 1e4);
}

static void add_tally(cJSON *json, const struct row *row, const struct tally *tally)
{
	json_add_text(json, "model", row->first->model);
	json_add_text(json, "mode", row->first->diff_only ? "diff-only" : "full");
	add_count(json, "reviews", tally->reviews);
	add_count(json, "incomplete", tally->incomplete);
	add_count(json, "bugs", tally->bugs);
	add_count(json, "found", tally->found);
	add_count(json, "fixed", tally->fixed);
	add_count(json, "controls", tally->controls);
	add_count(json, "false_blocks", tally->false_blocks);
	json_add_number(json, "requests", (double)tally->usage.requests);
	add_rounded(json, "cost_usd", tally->usage.cost, 1e9);
	json_add_bool(json, "cost_estimated", tally->usage.cost_estimated);
}

static cJSON *row_to_json(const struct row *row)
{
	const struct tally *total = &row->total;
	cJSON *json = cJSON_CreateObject();

	add_tally(json, row, total);
	add_rounded(json, "cost_per_review", row->cost_per_review, 1e9);
	add_rounded(json, "cost_per_bug", row->cost_per_bug, 1e9);
	add_rounded(json, "median_seconds", row->median_seconds, 100);
	add_rounded(json, "total_seconds", row->total_seconds, 100);
	json_add_number(json, "median_requests", row->median_requests);
	json_add_number(json, "input_tokens", (double)total->usage.input_tokens);
	json_add_number(json, "cached_tokens", (double)total->usage.cached_tokens);
	json_add_number(json, "output_tokens", (double)total->usage.output_tokens);
	add_rounded(json, "cache_hit_rate", row->cache_hit_rate, 1e4);
	add_rate(json, "found_rate", total->found, total->bugs);
	add_rate(json, "fixed_rate", total->fixed, total->bugs);
	add_rate(json, "false_block_rate", total->false_blocks, total->controls);
	cJSON *dropped = json_add_object(json, "dropped");

	for (int gate = GATE_SHAPE; gate < GATE_COUNT; gate++)
		add_count(dropped, gate_names[gate], row->stopped[gate]);
	json_add_bool(json, "best_value", row->best_value);
	json_add_text(json, "label", row->label);
	return json;
}

void bench_report_json(struct buf *out, const struct summary *summary)
{
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_number(json, "format", REPORT_FORMAT);
	cJSON *models = json_add_array(json, "models"), *cases = json_add_array(json, "cases");

	EACH(row, &summary->rows)
		json_add(models, NULL, row_to_json(row));
	for (size_t i = 0; i < summary->cases.len; i++) {
		EACH(row, &summary->rows) {
			if (!row->cells[i].reviews)
				continue;
			cJSON *cell = json_add_object(cases, NULL);

			json_add_text(cell, "case", summary->cases.items[i]);
			add_tally(cell, row, &row->cells[i]);
		}
	}
	json_add_text(json, "best_value_reason", summary->value_reason);
	json_add_strings(json, "notes", &summary->notes);
	json_print_pretty(out, json);
}

/* A spreadsheet runs a cell that starts like a formula, quoted or not; an apostrophe keeps it text. */
static void add_csv_text(struct buf *out, const char *text)
{
	AUTO_BUF line = {0};

	text_one_line(&line, span_of(text));
	struct span start = span_trim(buf_span(&line));

	buf_puts(out, start.len && strchr("=+-@", *start.data) ? "\"'" : "\"");
	for (const char *at = buf_text(&line); *at; at++)
		buf_printf(out, "%s%c", *at == '"' ? "\"" : "", *at);
	buf_putc(out, '"');
}

/* Each field ends in a comma. */
static void flatten(struct buf *names, struct buf *values, const cJSON *object, const char *prefix)
{
	const cJSON *member;

	cJSON_ArrayForEach(member, object) {
		AUTO_FREE char *name = xformat("%s%s%s", prefix, *prefix ? "_" : "", member->string);

		if (cJSON_IsObject(member)) {
			flatten(names, values, member, name);
			continue;
		}
		buf_printf(names, "%s,", name);
		if (cJSON_IsString(member))
			add_csv_text(values, member->valuestring);
		else if (!cJSON_IsNull(member))
			json_print(values, member);
		buf_putc(values, ',');
	}
}

static void add_csv_line(struct buf *out, const struct row *row, bool heading)
{
	AUTO_JSON *json = row_to_json(row);
	AUTO_BUF other = {0};

	flatten(heading ? out : &other, heading ? &other : out, json, "");
	out->data[out->len - 1] = '\n';
}

void bench_report_csv(struct buf *out, const struct summary *summary)
{
	add_csv_line(out, &(struct row){.first = &(struct result){0}}, true);
	EACH(row, &summary->rows)
		add_csv_line(out, row, false);
}
