#include "agent/record/fields.h"

static char **slot(const void *object, const struct text_field *field)
{
	return (char **)((const char *)object + field->offset);
}

void fields_release(void *object, const struct text_field *fields)
{
	for (; fields->key; fields++)
		replace(slot(object, fields), NULL);
}

void fields_duplicate(void *object, const struct text_field *fields)
{
	for (; fields->key; fields++)
		*slot(object, fields) = xstrdup(*slot(object, fields));
}

void fields_to_json(cJSON *json, const void *object, const struct text_field *fields)
{
	for (; fields->key; fields++)
		json_add_text(json, fields->key, *slot(object, fields));
}

void fields_from_json(void *object, const cJSON *json, const struct text_field *fields)
{
	for (; fields->key; fields++)
		replace(slot(object, fields), xstrdup(json_text(json, fields->key)));
}
