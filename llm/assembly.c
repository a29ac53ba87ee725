#include "llm/assembly.h"

/* No protocol comes near this, and an object's members are searched one by one. */
#define MEMBER_LIMIT 64

void assembly_release(struct assembly *assembly)
{
	EACH(strand, &assembly->strands)
		buf_release(&strand->text);
	array_release(&assembly->strands);
	json_release(&assembly->object);
}

static struct strand *find_strand(const struct assembly *assembly, const char *key)
{
	EACH(strand, &assembly->strands)
		if (streq(strand->key, key))
			return strand;
	return NULL;
}

void assembly_append(struct assembly *assembly, const char *key, struct span text)
{
	struct strand *strand = find_strand(assembly, key);

	if (!strand) {
		strand = PUSH(&assembly->strands);
		strand->key = key;
	}
	buf_add(&strand->text, text);
}

static void lay_over(cJSON *object, const char *key, const cJSON *value)
{
	cJSON *earlier = json_get(object, key);
	const cJSON *member;

	if (!value || cJSON_IsNull(value) || (earlier && streq(cJSON_GetStringValue(value), "")))
		return;
	if (cJSON_IsObject(earlier) && cJSON_IsObject(value)) {
		cJSON_ArrayForEach(member, value)
			lay_over(earlier, member->string, member);
	} else if (earlier || cJSON_GetArraySize(object) < MEMBER_LIMIT) {
		json_set(object, key, cJSON_Duplicate(value, true));
	}
}

static cJSON *object_of(struct assembly *assembly)
{
	if (!assembly->object)
		assembly->object = cJSON_CreateObject();
	return assembly->object;
}

void assembly_set(struct assembly *assembly, const char *key, const cJSON *value)
{
	lay_over(object_of(assembly), key, value);
}

void assembly_merge(struct assembly *assembly, const cJSON *fragment, const char *const *growing)
{
	const cJSON *members = cJSON_IsObject(fragment) ? fragment : NULL, *member;

	cJSON_ArrayForEach(member, members) {
		const char *const *key = growing;

		while (key && *key && !streq(*key, member->string))
			key++;
		if (key && *key && cJSON_IsString(member))
			assembly_append(assembly, *key, span_of(member->valuestring));
		else
			assembly_set(assembly, member->string, member);
	}
}

struct span assembly_text(const struct assembly *assembly, const char *key)
{
	const struct strand *strand = find_strand(assembly, key);

	return strand ? buf_span(&strand->text) : span_of(json_text(assembly->object, key));
}

cJSON *assembly_finish(struct assembly *assembly)
{
	cJSON *object = object_of(assembly);

	EACH(strand, &assembly->strands)
		if (strand->text.len || !json_get(object, strand->key))
			json_set(object, strand->key, cJSON_CreateString(buf_text(&strand->text)));
	assembly->object = NULL;
	assembly_release(assembly);
	return object;
}
