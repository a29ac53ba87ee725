/* agent/record/fields.h: one table of a struct's strings serves to free, copy, write and read them. */
#pragma once

#include "util/json.h"

/* A `char *` member and its JSON key. A table ends with a NULL key. */
struct text_field {
	const char *key;
	size_t offset;
};

void fields_release(void *object, const struct text_field *fields);

/* Gives a shallow copy strings of its own. */
void fields_duplicate(void *object, const struct text_field *fields);

void fields_to_json(cJSON *json, const void *object, const struct text_field *fields);
void fields_from_json(void *object, const cJSON *json, const struct text_field *fields);
