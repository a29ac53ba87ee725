/* agent/loop/arguments.h: holds a call's arguments against the JSON Schema of its tool's parameters. */
#pragma once

#include "util/json.h"

/*
 * Gives `*arguments` the schema's names, types and nesting wherever the meaning is plain. The rest is left.
 */
void arguments_conform(cJSON **arguments, const cJSON *schema);

/* Fails with an ERROR_INPUT that names each thing that is missing or of the wrong type. */
int arguments_check(const cJSON *arguments, const cJSON *schema, struct error *err);

/* Appends a sentence that names the arguments that the schema lacks, and those that it has; or nothing. */
void arguments_list_unknown(struct buf *out, const cJSON *arguments, const cJSON *schema);

/* Whether `given` is `name` or a common word for it, apart from case and punctuation. */
bool name_is_meant(struct span given, const char *name);
