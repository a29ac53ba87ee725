#include "util/json.h"

#include "util/file.h"
#include "util/format.h"
#include "util/text.h"

#define STORED_LIMIT (256 * MIB)

void json_release(cJSON **json)
{
	cJSON_Delete(*json);
	*json = NULL;
}

/* The code unit of the \uXXXX that starts `text`, or -1. */
static long unit_at(struct span text)
{
	char digits[5] = {0};

	if (!span_eat(&text, "\\u") || text.len < 4)
		return -1;
	for (size_t i = 0; i < 4; i++)
		if (!isxdigit((unsigned char)(digits[i] = text.data[i])))
			return -1;
	return strtol(digits, NULL, 16);
}

/* Copies `text` with the escapes that cJSON mishandles replaced. Returns whether one was a NUL. */
static bool mend_escapes(struct buf *out, struct span text)
{
	bool has_nul = false;

	for (const char *at; text.len && (at = memchr(text.data, '\\', text.len));) {
		buf_add(out, span_head(text, (size_t)(at - text.data)));
		text = span_skip(text, (size_t)(at - text.data));
		long unit = unit_at(text);
		bool paired = unit >> 10 == 0x36 && unit_at(span_skip(text, 6)) >> 10 == 0x37;
		size_t len = paired ? 12 : unit < 0 ? 2 : 6;

		if (unit < 0 && span_starts(text, "\\u"))
			buf_puts(out, "\\?"); /* cJSON would read it as NUL; this it refuses */
		else if (unit == 0 || (unit >> 11 == 0x1b && !paired))
			buf_puts(out, "\\ufffd");
		else
			buf_add(out, span_head(text, len));
		has_nul |= unit == 0;
		text = span_skip(text, len);
	}
	buf_add(out, text);
	return has_nul;
}

bool json_escapes_nul(struct span text)
{
	AUTO_BUF mended = {0};

	return mend_escapes(&mended, text);
}

int json_parse(cJSON **out, struct span text, struct error *err)
{
	AUTO_BUF repaired = {0};
	AUTO_BUF mended = {0};
	const char *end = NULL;

	text_repair(&repaired, text);
	mend_escapes(&mended, buf_span(&repaired));
	*out = cJSON_ParseWithLengthOpts(buf_text(&mended), mended.len + 1, &end, true);
	if (*out)
		return 0;
	size_t offset = end ? (size_t)(end - buf_text(&mended)) : 0, line = 1;

	for (size_t i = 0; i < offset; i++)
		line += mended.data[i] == '\n';
	return error_set(
		err, ERROR_INPUT,
		"not exactly one JSON value: see line %zu, byte %zu. JSON has no comments or trailing "
		"commas, and may nest %d deep",
		line, offset, CJSON_NESTING_LIMIT);
}

int json_load(cJSON **out, const char *path, int format, struct error *err)
{
	AUTO_BUF saved = {0};
	AUTO_BUF text = {0};
	AUTO_JSON *json = NULL;

	if (file_read(&saved, path, STORED_LIMIT, err) < 0)
		return -1;
	if (text_decode(&text, buf_span(&saved), err) < 0 || json_parse(&json, buf_span(&text), err) < 0)
		return error_set(err, ERROR_INPUT, "%s is damaged: %s", path, err->message);
	if (json_int(json, "format", 0) < 1)
		return error_set(err, ERROR_INPUT, "%s is damaged: it has no \"format\" number", path);
	if (format_check(json, format, path, err) < 0)
		return -1;
	*out = TAKE(json);
	return 0;
}

int json_save(const char *path, const cJSON *json, struct error *err)
{
	AUTO_BUF text = {0};

	json_print_pretty(&text, json);
	return file_write(path, buf_span(&text), 0644, err);
}

void json_print(struct buf *out, const cJSON *json)
{
	AUTO_FREE char *text = cJSON_PrintUnformatted(json);

	buf_puts(out, text);
}

void json_print_pretty(struct buf *out, const cJSON *json)
{
	AUTO_FREE char *text = cJSON_Print(json);

	buf_puts(out, text);
	buf_putc(out, '\n');
}

cJSON *json_get(const cJSON *object, const char *key)
{
	cJSON *member = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;

	return cJSON_IsNull(member) ? NULL : member;
}

const char *json_text(const cJSON *object, const char *key)
{
	return cJSON_GetStringValue(json_get(object, key));
}

char *json_copy_text(const cJSON *object, const char *key)
{
	return span_dup(span_of(json_text(object, key)));
}

double json_number(const cJSON *object, const char *key, double fallback)
{
	const cJSON *member = json_get(object, key);

	return member && cJSON_IsNumber(member) ? member->valuedouble : fallback;
}

static bool is_int(double number)
{
	return number >= INT_MIN && number <= INT_MAX && number == (int)number;
}

int json_int(const cJSON *object, const char *key, int fallback)
{
	double number = json_number(object, key, fallback);

	return is_int(number) ? (int)number : fallback;
}

bool json_is_true(const cJSON *object, const char *key)
{
	return cJSON_IsTrue(json_get(object, key));
}

void json_get_strings(struct strvec *out, const cJSON *object, const char *key)
{
	const cJSON *array = json_get(object, key), *item;

	cJSON_ArrayForEach(item, array)
		if (cJSON_IsString(item))
			strvec_push(out, item->valuestring);
}

int json_need_text(const char **out, const cJSON *object, const char *key, struct error *err)
{
	*out = json_text(object, key);
	return *out ? 0 : error_set(err, ERROR_INPUT, "'%s' is required, and must be a string", key);
}

int json_need_int(int *out, const cJSON *object, const char *key, struct error *err)
{
	double number = json_number(object, key, 0.5);

	if (!is_int(number))
		return error_set(err, ERROR_INPUT, "'%s' is required, and must be a 32-bit integer", key);
	*out = (int)number;
	return 0;
}

cJSON *json_add(cJSON *parent, const char *key, cJSON *owned)
{
	if (key)
		cJSON_AddItemToObject(parent, key, owned);
	else
		cJSON_AddItemToArray(parent, owned);
	return owned;
}

cJSON *json_set(cJSON *object, const char *key, cJSON *owned)
{
	return cJSON_ReplaceItemInObjectCaseSensitive(object, key, owned) ? owned
									  : json_add(object, key, owned);
}

cJSON *json_add_object(cJSON *parent, const char *key)
{
	return json_add(parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(cJSON *parent, const char *key)
{
	return json_add(parent, key, cJSON_CreateArray());
}

void json_add_text(cJSON *parent, const char *key, const char *text)
{
	if (text)
		json_add_span(parent, key, span_of(text));
	else
		json_add(parent, key, cJSON_CreateNull());
}

void json_add_span(cJSON *parent, const char *key, struct span bytes)
{
	AUTO_BUF text = {0};

	text_repair(&text, bytes);
	json_add(parent, key, cJSON_CreateString(buf_text(&text)));
}

void json_add_number(cJSON *parent, const char *key, double number)
{
	json_add(parent, key, __builtin_isnan(number) ? cJSON_CreateNull() : cJSON_CreateNumber(number));
}

void json_add_bool(cJSON *parent, const char *key, bool value)
{
	json_add(parent, key, cJSON_CreateBool(value));
}

void json_add_strings(cJSON *parent, const char *key, const struct strvec *strings)
{
	cJSON *array = json_add_array(parent, key);

	EACH(string, strings)
		json_add_text(array, NULL, *string);
}
