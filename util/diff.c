/*
 * Myers's search finds the shortest diff, in time that grows with the square of its length. So it gets a
 * budget. Past that, lines that occur once in each version pin the two together, as in patience diff, and
 * between pins the search keeps its best partial result and starts again. The time stays about linear.
 */
#include "util/diff.h"

#include "util/lookup.h"

#define BUDGET 256 /* removed and added lines in one search */

/* A line of each version. */
struct point {
	size_t old, new;
};

struct differ {
	const struct lines *before, *after;
	struct differences *out;
	struct point done; /* just past the last lines that were paired */
	size_t *trace;	   /* for each cost and count of removals: how many old lines were passed */
};

#define UNREACHED SIZE_MAX

void differences_release(struct differences *differences)
{
	free(differences->items);
	*differences = (struct differences){0};
}

static bool same(const struct differ *differ, size_t old, size_t new)
{
	return span_equal(differ->before->items[old], differ->after->items[new]);
}

/* Records that `count` lines from `at` are unchanged, and so that all since the last such lines differ. */
static void pair(struct differ *differ, struct point at, size_t count)
{
	struct point from = differ->done;
	size_t removed = at.old - from.old, added = at.new - from.new;

	if (removed || added)
		*PUSH(differ->out) = (struct difference){from.old,
							 removed,
							 from.new,
							 added,
							 lines_range(differ->before, from.old, removed),
							 lines_range(differ->after, from.new, added)};
	differ->done = (struct point){at.old + count, at.new + count};
}

/* A path of the search, from the corner of its box. */
struct path {
	size_t cost, removals;
};

static size_t *reach(const struct differ *differ, struct path path)
{
	return &differ->trace[path.cost * (path.cost + 1) / 2 + path.removals];
}

static struct point point_on(struct path path, struct point from, size_t passed)
{
	return (struct point){from.old + passed, from.new + passed + path.cost - 2 * path.removals};
}

/* The old lines passed just after the path's last edit, and in `*previous` the path that it extends. */
static size_t last_edit(const struct differ *differ, struct path path, struct point from, struct point to,
			struct path *previous)
{
	struct path adding = {path.cost - 1, path.removals}, removing = {path.cost - 1, path.removals - 1};
	size_t best = UNREACHED;

	if (!path.cost)
		return 0;
	if (path.removals < path.cost && *reach(differ, adding) != UNREACHED &&
	    point_on(adding, from, *reach(differ, adding)).new < to.new) {
		best = *reach(differ, adding);
		*previous = adding;
	}
	if (path.removals && *reach(differ, removing) < to.old - from.old &&
	    (best == UNREACHED || *reach(differ, removing) >= best)) {
		best = *reach(differ, removing) + 1;
		*previous = removing;
	}
	return best;
}

/* Returns how far the best path within the budget gets: `to`, if it gets there. */
static struct point search(struct differ *differ, struct point from, struct point to, struct path *best)
{
	struct point furthest = from;

	*best = (struct path){0};
	for (struct path path = {0}; path.cost <= BUDGET; path.cost++) {
		for (path.removals = 0; path.removals <= path.cost; path.removals++) {
			size_t passed = last_edit(differ, path, from, to, &(struct path){0});

			*reach(differ, path) = passed;
			if (passed == UNREACHED)
				continue;
			struct point at = point_on(path, from, passed);

			while (at.old < to.old && at.new < to.new &&same(differ, at.old, at.new))
				at = (struct point){at.old + 1, at.new + 1};
			*reach(differ, path) = at.old - from.old;
			if (at.old + at.new > furthest.old + furthest.new) {
				furthest = at;
				*best = path;
			}
			if (at.old == to.old && at.new == to.new)
				return to;
		}
	}
	return furthest;
}

static void pair_along(struct differ *differ, struct path path, struct point from, struct point to)
{
	struct path previous = {0};
	size_t passed = last_edit(differ, path, from, to, &previous);

	if (path.cost)
		pair_along(differ, previous, from, to);
	if (*reach(differ, path) > passed)
		pair(differ, point_on(path, from, passed), *reach(differ, path) - passed);
}

static void pair_between(struct differ *differ, struct point from, struct point to)
{
	while (from.old < to.old && from.new < to.new) {
		struct path path;
		struct point reached = search(differ, from, to, &path);

		pair_along(differ, path, from, to);
		from = reached;
	}
}

struct pin {
	struct point at;
	size_t old_copies, new_copies;
	struct pin *link;
};

/* Links the longest ascending chain of lines that occur once on each side, and returns its first. */
static struct pin *chain_pins(struct pin *pins, size_t count)
{
	AUTO_FREE struct pin **heads = xalloc(count, sizeof(*heads));
	size_t longest = 0;

	while (count--) {
		struct pin *pin = &pins[count];
		size_t low = 0, high = longest;

		if (pin->old_copies != 1 || pin->new_copies != 1)
			continue;
		while (low < high) {
			size_t middle = (low + high) / 2;

			if (heads[middle]->at.new > pin->at.new)
				low = middle + 1;
			else
				high = middle;
		}
		pin->link = low ? heads[low - 1] : NULL;
		heads[low] = pin;
		longest = MAX(longest, low + 1);
	}
	return longest ? heads[longest - 1] : NULL;
}

static void pair_by_pins(struct differ *differ, struct point to)
{
	AUTO_LOOKUP first_copy = {0};
	AUTO_FREE struct pin *pins = xalloc(to.old, sizeof(*pins));

	for (size_t old = 0; old < to.old; old++) {
		pins[old].at.old = old;
		pins[*lookup_add(&first_copy, differ->before->items[old], old)].old_copies++;
	}
	for (size_t new = 0; new < to.new; new ++) {
		const size_t *old = lookup_find(&first_copy, differ->after->items[new]);

		if (old) {
			pins[*old].at.new = new;
			pins[*old].new_copies++;
		}
	}
	for (const struct pin *pin = chain_pins(pins, to.old); pin; pin = pin->link) {
		pair_between(differ, differ->done, pin->at);
		pair(differ, pin->at, 1);
	}
	pair_between(differ, differ->done, to);
}

void diff_split_lines(struct differences *out, const struct lines *before, const struct lines *after)
{
	AUTO_FREE size_t *trace = xrealloc(NULL, sizeof(*trace) * (BUDGET + 1) * (BUDGET + 2) / 2);
	struct differ differ = {.before = before, .after = after, .out = out, .trace = trace};
	struct point start = {0}, end = {before->len, after->len};
	struct path path;
	struct point reached = search(&differ, start, end, &path);

	if (reached.old == end.old && reached.new == end.new)
		pair_along(&differ, path, start, end);
	else
		pair_by_pins(&differ, end);
	pair(&differ, end, 0);
}

void diff_lines(struct differences *out, struct span before, struct span after)
{
	AUTO_LINES old = {0};
	AUTO_LINES new = {0};

	lines_split(&old, before);
	lines_split(&new, after);
	diff_split_lines(out, &old, &new);
}
