#include "patch/paths.h"

void paths_index(struct lookup *out, const struct edits *edits)
{
	for (size_t i = 0; i < edits->len; i++)
		lookup_add(out, span_of(edits->items[i].path), i);
}

struct edit *paths_find(const struct lookup *index, const struct edits *edits, const char *path)
{
	const size_t *at = path ? lookup_find(index, span_of(path)) : NULL;

	return at ? &edits->items[*at] : NULL;
}

const struct edit *paths_obstacle(const struct lookup *index, const struct edits *edits, const char *path)
{
	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		const size_t *at = lookup_find(index, (struct span){path, (size_t)(slash - path)});

		if (at && edits->items[*at].after.exists)
			return &edits->items[*at];
	}
	return NULL;
}

const struct edit **paths_pair_moves(const struct edits *edits)
{
	const struct edit **partners = xalloc(edits->len, sizeof(*partners));
	AUTO_LOOKUP index = {0};

	paths_index(&index, edits);
	EACH(edit, edits) {
		const struct edit *source = paths_find(&index, edits, edit->moved_from);

		if (source && source->before.exists && !source->after.exists && !edit->before.exists &&
		    edit->after.exists && !partners[source - edits->items]) {
			partners[source - edits->items] = edit;
			partners[edit - edits->items] = source;
		}
	}
	return partners;
}
