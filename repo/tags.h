/* repo/tags.h: the tags that `git describe` finds from base and from head. */
#pragma once

#include "repo/range.h"
#include "util/hash.h"

struct tag {
	char *name;
	bool annotated;
	enum side side;	 /* the first from which it is found */
	size_t distance; /* in commits, from that side */
};

/* Base's come first, and each side's are in order from the farthest. No name is there twice. */
struct tags {
	struct tag *items;
	size_t len;
};

#define AUTO_TAGS AUTO(tags_release) struct tags

void tags_release(struct tags *tags);
int tags_find(struct tags *out, struct repo *repo, const struct range *range, const struct halt *halt,
	      struct error *err);
struct digest tags_digest(const struct tags *tags);
