/* project/declared/words.h: small questions about names, words and paths that all the readers here ask. */
#pragma once

#include "util/json.h"

/* Each list is of lower-case words, which spaces separate. Case does not matter in the word or the name. */
bool word_is_among(struct span word, const char *list);

/* Whether a name such as "test:e2e" or "TEST_DB_HOST" has a listed word between its marks. */
bool name_has_word(const char *name, const char *list);

/* What the readers put for the folder in which CI has checked the tree out. */
#define TREE_TOP "/<top>"

/* The path in the tree that `path` means from `folder`. NULL if either is NULL, or it leaves the tree. */
char *tree_path(const char *folder, const char *path);

/* Copies the members of `from` over those of `into`. Objects that both have are merged in turn. */
void mapping_merge(cJSON *into, const cJSON *from);
