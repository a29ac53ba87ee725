/* repo/attributes.h: the git attributes that assay heeds, as a tree's own .gitattributes files set them. */
#pragma once

#include "repo/repo.h"

enum attribute {
	ATTRIBUTE_GENERATED,
	ATTRIBUTE_TEXT,
	ATTRIBUTE_CRLF,
	ATTRIBUTE_EOL,
	ATTRIBUTE_IDENT,
	ATTRIBUTE_ENCODING,
	ATTRIBUTE_FILTER,
	ATTRIBUTE_COUNT,
};

/* Each value is "true" if set, "false" if unset, NULL if unspecified, or else the text after "=". */
struct file_attributes {
	const char *values[ATTRIBUTE_COUNT];
};

/* Set `repo` and `tree`. It remembers the .gitattributes files on the way to the latest path. */
struct attributes {
	struct repo *repo;
	struct oid tree;
	char *latest;
	struct strvec macros; /* each is a name, followed by the words that it stands for */
	ARRAY(struct attribute_rule) rules;
};

#define AUTO_ATTRIBUTES AUTO(attributes_release) struct attributes

void attributes_release(struct attributes *attributes);

/* The values are borrowed until the next call. */
struct file_attributes attributes_of(struct attributes *attributes, const char *path);

bool attributes_say_generated(struct attributes *attributes, const char *path);
