#include "repo/tags.h"

#include "repo/plumbing.h"

#include <git2.h>

struct search {
	struct tags *tags;
	struct repo *repo;
	const struct range *range;
	enum side side;
	const struct halt *halt;
};

static void tag_release(struct tag *tag)
{
	free(tag->name);
}

void tags_release(struct tags *tags)
{
	RELEASE_ALL(tags, tag_release);
}

/* Git prints NAME-DISTANCE-gCOMMIT. Leaves `out` without a name if the text is not of that form. */
static void parse_description(struct tag *out, char *text)
{
	char *dash = strrchr(text, '-');
	int valid = 0;

	if (!dash || !(dash = memrchr(text, '-', (size_t)(dash - text))))
		return;
	*dash = '\0';
	if (git_tag_name_is_valid(&valid, text) == 0 && valid) {
		out->name = xstrdup(text);
		out->distance = strtoul(dash + 1, NULL, 10);
	}
}

/* Adds the nearest tag that matches `glob`, if it is new. `*found` gets it in any case, or else NULL. */
static int add_nearest(const struct tag **found, const struct search *search, bool annotated,
		       const char *glob, struct error *err)
{
	struct plumbing call = {.arguments = STRINGS("describe", "--long", "--abbrev=40",
						     annotated ? "--no-tags" : "--tags", "--match", glob,
						     search->range->commit[search->side].hex),
				.own_objects = true,
				.halt = search->halt};
	AUTO(tag_release) struct tag tag = {.side = search->side};
	AUTO_PROCESS_RESULT result = {0};

	*found = NULL;
	if (plumbing_run(&result, search->repo, &call, err) < 0)
		return -1;
	if (!result.status && result.out.len)
		parse_description(&tag, result.out.data);
	if (!tag.name)
		return 0;
	struct tag *known = NULL;

	EACH(each, search->tags)
		if (streq(each->name, tag.name))
			known = each;
	if (!known) {
		known = PUSH(search->tags);
		*known = TAKE(tag);
	}
	known->annotated |= annotated;
	*found = known;
	return 0;
}

/* Tools ask for the nearest tag of any kind, for the nearest that has a version, or for an annotated one. */
static int add_side(const struct search *search, struct error *err)
{
	const struct tag *found = NULL;

	if (add_nearest(&found, search, false, "*", err) < 0)
		return -1;
	if (!found)
		return 0;
	if (!strpbrk(found->name, "0123456789") && add_nearest(&found, search, false, "*[0-9]*", err) < 0)
		return -1;
	return add_nearest(&found, search, true, "*", err);
}

static int compare_places(const void *first, const void *second)
{
	const struct tag *a = first, *b = second;

	if (a->side != b->side)
		return a->side == SIDE_BASE ? -1 : 1;
	return (a->distance < b->distance) - (a->distance > b->distance);
}

int tags_find(struct tags *out, struct repo *repo, const struct range *range, const struct halt *halt,
	      struct error *err)
{
	if (add_side(&(struct search){out, repo, range, SIDE_BASE, halt}, err) < 0 ||
	    add_side(&(struct search){out, repo, range, SIDE_HEAD, halt}, err) < 0)
		return -1;
	if (out->len)
		qsort(out->items, out->len, sizeof(*out->items), compare_places);
	return 0;
}

struct digest tags_digest(const struct tags *tags)
{
	struct hasher hasher = hasher_start();

	EACH(tag, tags)
		hasher_add_all(&hasher, STRINGS(tag->name, tag->annotated ? "annotated" : "light",
						side_name(tag->side), tag->distance ? "before" : "at"));
	return hasher_finish(&hasher);
}
