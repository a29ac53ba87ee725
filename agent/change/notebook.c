#include "agent/change/notebook.h"

#include "project/file_kind.h"
#include "util/json.h"

#define CELL_MARK "# %%\n"

/*
 * cJSON keeps no positions. Its tree has the keys and strings in the order of the text, so a reader that
 * passes a string in the text for each one in the tree always knows the line.
 */
struct reader {
	struct span rest;
	size_t line;
	struct source code;
};

static void reader_release(struct reader *reader)
{
	source_release(&reader->code);
}

bool path_is_notebook(const char *path)
{
	return strcasecmp(kind_extension(path), "ipynb") == 0;
}

static void pass_string(struct reader *reader)
{
	struct span text = reader->rest;
	size_t at = 0;

	for (; at < text.len && text.data[at] != '"'; at++)
		reader->line += text.data[at] == '\n';
	for (at++; at < text.len && text.data[at] != '"'; at++)
		at += text.data[at] == '\\';
	reader->rest = span_skip(text, at + 1);
}

static void add_code(struct reader *reader, struct span text)
{
	struct buf *plain = &reader->code.plain;

	for (size_t i = 0; i < text.len; i++) {
		if (!plain->len || plain->data[plain->len - 1] == '\n')
			*PUSH(&reader->code.numbers) = reader->line;
		buf_putc(plain, text.data[i]);
	}
}

/* A cell's code is one string or a list of them, under "source" or, in format 3, "input". */
static const cJSON *code_of(const cJSON *cell)
{
	return json_get(cell, "source") ? json_get(cell, "source") : json_get(cell, "input");
}

static bool is_code_cell(const cJSON *cell)
{
	return streq(json_text(cell, "cell_type"), "code");
}

static bool is_sound_cell(const cJSON *cell)
{
	const cJSON *code = code_of(cell), *piece;

	if (!is_code_cell(cell))
		return json_text(cell, "cell_type") != NULL;
	cJSON_ArrayForEach(piece, code)
		if (!cJSON_IsString(piece))
			return false;
	return cJSON_IsString(code) || cJSON_IsArray(code);
}

/* Passes a value with its key, and takes its strings as code if `is_code`. */
static void pass(struct reader *reader, const cJSON *json, bool is_code)
{
	const cJSON *child;

	if (json->string)
		pass_string(reader);
	if (is_code && json->string)
		add_code(reader, span_of(CELL_MARK));
	if (cJSON_IsString(json))
		pass_string(reader);
	if (is_code && cJSON_IsString(json))
		add_code(reader, span_of(json->valuestring));
	cJSON_ArrayForEach(child, json)
		pass(reader, child, is_code);
}

static int read_cells(struct reader *reader, const cJSON *cells, struct error *err)
{
	const cJSON *cell, *member;

	pass_string(reader);
	cJSON_ArrayForEach(cell, cells) {
		if (!is_sound_cell(cell))
			return error_set(err, ERROR_INPUT,
					 "the cell after line %zu lacks its type or its source",
					 reader->line);
		cJSON_ArrayForEach(member, cell)
			pass(reader, member, is_code_cell(cell) && member == code_of(cell));
		buf_end_line(&reader->code.plain);
	}
	return 0;
}

static int read_sheet(struct reader *reader, const cJSON *sheet, struct error *err);

/* In format 3, the cells are in worksheets. */
static int read_worksheets(struct reader *reader, const cJSON *worksheets, struct error *err)
{
	const cJSON *sheet;

	pass_string(reader);
	cJSON_ArrayForEach(sheet, worksheets)
		if (read_sheet(reader, sheet, err) < 0)
			return -1;
	return 0;
}

static int read_sheet(struct reader *reader, const cJSON *sheet, struct error *err)
{
	const cJSON *cells = json_get(sheet, "cells"), *member;
	const cJSON *list = cells ? cells : json_get(sheet, "worksheets");

	if (!cJSON_IsArray(list))
		return error_set(err, ERROR_INPUT, "it has no list of cells");
	cJSON_ArrayForEach(member, sheet) {
		if (member != list)
			pass(reader, member, false);
		else if ((cells ? read_cells(reader, list, err) : read_worksheets(reader, list, err)) < 0)
			return -1;
	}
	return 0;
}

/*
 * Python writes NaN and Infinity as numbers, which JSON does not allow. Each becomes a zero of the same
 * width.
 */
static void zero_non_finite(struct buf *text)
{
	bool in_string = false;

	for (size_t at = 0; at < text->len; at++) {
		struct span rest = span_skip(buf_span(text), at);

		if (*rest.data == '"') {
			in_string = !in_string;
		} else if (in_string) {
			at += *rest.data == '\\';
		} else if (span_eat(&rest, "NaN") || span_eat(&rest, "Infinity")) {
			memset(text->data + at, ' ', text->len - rest.len - at);
			text->data[at] = '0';
		}
	}
}

static int parse(cJSON **out, struct span text, struct error *err)
{
	AUTO_BUF finite = {0};

	buf_add(&finite, text);
	zero_non_finite(&finite);
	return json_parse(out, buf_span(&finite), err);
}

int notebook_extract(struct source *source, struct error *err)
{
	AUTO(reader_release) struct reader reader = {buf_span(&source->plain), 1, {.form = source->form}};
	AUTO_JSON *json = NULL;

	/* Some editors save a new notebook as an empty file. */
	if (span_trim(reader.rest).len) {
		if (parse(&json, reader.rest, err) < 0)
			return error_set(err, ERROR_INPUT, "it is %s", err->message);
		if (read_sheet(&reader, json, err) < 0)
			return -1;
	}
	source_release(source);
	*source = TAKE(reader.code);
	return 0;
}
