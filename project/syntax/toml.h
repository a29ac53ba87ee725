/* project/syntax/toml.h: the C face of toml++. Use it through project/document.h. */
#pragma once

#include <cjson/cJSON.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns NULL, and fills `complaint`, if the text is malformed or nests more than `depth` deep. */
cJSON *toml_to_json(const char *text, size_t len, int depth, char *complaint, size_t room);

#ifdef __cplusplus
}
#endif
