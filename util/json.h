/* util/json.h: the one way to cJSON, which on its own cuts strings at NUL and passes broken UTF-8. */
#pragma once

#include "util/buf.h"
#include "util/error.h"
#include "util/strvec.h"

#include <cjson/cJSON.h>

#define AUTO_JSON AUTO(json_release) cJSON

void json_release(cJSON **json);

/* Exactly one value, nested at most 1,000 deep. Escaped NULs and lone surrogates become U+FFFD. */
int json_parse(cJSON **out, struct span text, struct error *err);

/* Whether the text escapes a NUL, for callers that would rather refuse than have it replaced. */
bool json_escapes_nul(struct span text);

/* Reads a file that assay stored: an object whose "format" is at most `format`. */
int json_load(cJSON **out, const char *path, int format, struct error *err);

/* Writes indented JSON to `path`, atomically. */
int json_save(const char *path, const cJSON *json, struct error *err);

void json_print(struct buf *out, const cJSON *json);	    /* on one line */
void json_print_pretty(struct buf *out, const cJSON *json); /* indented, with a final newline */

/* Lenient getters: `object` may be NULL, and a missing or mistyped member gives NULL or the fallback. */
cJSON *json_get(const cJSON *object, const char *key); /* NULL for a JSON null too */
const char *json_text(const cJSON *object, const char *key);
char *json_copy_text(const cJSON *object, const char *key); /* for the caller to free; "" if missing */
double json_number(const cJSON *object, const char *key, double fallback);
int json_int(const cJSON *object, const char *key, int fallback);
bool json_is_true(const cJSON *object, const char *key);
void json_get_strings(struct strvec *out, const cJSON *object, const char *key);

/* Strict getters, whose errors say what the member must be. */
int json_need_text(const char **out, const cJSON *object, const char *key, struct error *err);
int json_need_int(int *out, const cJSON *object, const char *key, struct error *err);

/* Setters add a member, or append to an array when `key` is NULL. Strings are repaired into UTF-8. */
cJSON *json_add(cJSON *parent, const char *key, cJSON *owned); /* returns `owned` */
cJSON *json_set(cJSON *object, const char *key, cJSON *owned); /* the same, in place of any so named */
cJSON *json_add_object(cJSON *parent, const char *key);
cJSON *json_add_array(cJSON *parent, const char *key);
void json_add_text(cJSON *parent, const char *key, const char *text); /* NULL gives null */
void json_add_span(cJSON *parent, const char *key, struct span bytes);
void json_add_number(cJSON *parent, const char *key, double number); /* NAN gives null */
void json_add_bool(cJSON *parent, const char *key, bool value);
void json_add_strings(cJSON *parent, const char *key, const struct strvec *strings);
