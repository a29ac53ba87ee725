/* llm/assembly.h: a JSON object that a stream sends in fragments. All zero is empty. */
#pragma once

#include "util/json.h"

/* A string that grows. It is kept as bytes until the end, so that a long one takes linear time. */
struct strand {
	const char *key;
	struct buf text;
};

struct assembly {
	cJSON *object;
	ARRAY(struct strand) strands;
};

void assembly_release(struct assembly *assembly);

/* `key` must outlive the assembly. */
void assembly_append(struct assembly *assembly, const char *key, struct span text);

/*
 * Lays a fragment's members over the object's. Strings under the `growing` keys, a NULL-terminated list of
 * constants or NULL, are appended; objects are merged; and neither null nor an empty string erases anything.
 */
void assembly_merge(struct assembly *assembly, const cJSON *fragment, const char *const *growing);

/* The same for one member that does not grow. `value` may be NULL. */
void assembly_set(struct assembly *assembly, const char *key, const cJSON *value);

/* The string so far under `key`, whether it grows or not. */
struct span assembly_text(const struct assembly *assembly, const char *key);

/* Hands over the object, and leaves the assembly empty. */
cJSON *assembly_finish(struct assembly *assembly);
