/* repo/attributes.h: the one git attribute that a review heeds, linguist-generated. */
#pragma once

#include "repo/repo.h"

/* Set `repo` and `tree`. It remembers the .gitattributes files on the way to the latest path. */
struct attributes {
	struct repo *repo;
	struct oid tree;
	char *folder;
	ARRAY(struct attribute_rule) rules;
};

void attributes_release(struct attributes *attributes);

bool attributes_say_generated(struct attributes *attributes, const char *path);
