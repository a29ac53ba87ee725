#include "project/declared/matrix.h"

#include "project/declared/words.h"

#define COMBINATIONS_MOST 256
#define MATRIX_LIMIT (8 * KIB)

static bool is_axis(const cJSON *member)
{
	return member && !streq(member->string, "include") && !streq(member->string, "exclude");
}

static bool has_room(const cJSON *combinations)
{
	return cJSON_GetArraySize(combinations) < COMBINATIONS_MOST;
}

/* A value that stands alone is an axis with one value. */
static cJSON *multiply(const cJSON *combinations, const cJSON *axis)
{
	cJSON *product = cJSON_CreateArray();
	bool is_list = cJSON_IsArray(axis);

	for (const cJSON *old = combinations->child; old; old = old->next)
		for (const cJSON *value = is_list ? axis->child : axis; value && has_room(product);
		     value = is_list ? value->next : NULL)
			json_add(json_add(product, NULL, cJSON_Duplicate(old, true)), axis->string,
				 cJSON_Duplicate(value, true));
	return product;
}

/* Whether the entry has the combination's value for each of the matrix's axes that it names. */
static bool agrees(const cJSON *entry, const cJSON *combination, const cJSON *matrix)
{
	for (const cJSON *member = cJSON_IsObject(entry) ? entry->child : NULL; member; member = member->next)
		if (is_axis(json_get(matrix, member->string)) &&
		    !cJSON_Compare(member, json_get(combination, member->string), true))
			return false;
	return cJSON_IsObject(entry);
}

static void exclude(cJSON *combinations, const cJSON *entry, const cJSON *matrix)
{
	for (int i = cJSON_GetArraySize(combinations); i--;)
		if (agrees(entry, cJSON_GetArrayItem(combinations, i), matrix))
			cJSON_DeleteItemFromArray(combinations, i);
}

/*
 * An entry adds its values to those of the first `original` combinations that it agrees with, or stands
 * alone.
 */
static void include(cJSON *combinations, int original, const cJSON *entry, const cJSON *matrix)
{
	bool placed = false;

	for (cJSON *combination = combinations->child; original--; combination = combination->next)
		if (agrees(entry, combination, matrix)) {
			mapping_merge(combination, entry);
			placed = true;
		}
	if (!placed && has_room(combinations))
		mapping_merge(json_add_object(combinations, NULL), entry);
}

static bool is_small(const cJSON *matrix)
{
	AUTO_BUF text = {0};

	json_print(&text, matrix);
	return text.len <= MATRIX_LIMIT;
}

cJSON *matrix_expand(const cJSON *matrix)
{
	cJSON *combinations = cJSON_CreateArray();
	const cJSON *member = NULL;

	if (!cJSON_IsObject(matrix) || !is_small(matrix))
		matrix = NULL;
	cJSON_ArrayForEach(member, matrix)
		if (is_axis(member)) {
			AUTO_JSON *old = combinations;

			if (!old->child)
				json_add_object(old, NULL);
			combinations = multiply(old, member);
		}
	const cJSON *excluded = json_get(matrix, "exclude"), *included = json_get(matrix, "include");

	cJSON_ArrayForEach(member, excluded)
		exclude(combinations, member, matrix);
	int original = cJSON_GetArraySize(combinations);

	cJSON_ArrayForEach(member, included)
		include(combinations, original, member, matrix);
	if (!combinations->child)
		json_add_object(combinations, NULL);
	return combinations;
}

bool matrix_chooses_sqlite(const cJSON *combination)
{
	for (const cJSON *value = combination->child; value; value = value->next)
		if (name_has_word(value->valuestring, "sqlite sqlite3") || matrix_chooses_sqlite(value))
			return true;
	return false;
}
