#include "patch/comparison.h"

#include "util/redact.h"

static void version_release(struct version *version)
{
	array_release(&version->lines);
	array_release(&version->shown);
	buf_release(&version->redacted);
}

void comparison_release(struct comparison *comparison)
{
	version_release(&comparison->old);
	version_release(&comparison->new);
	array_release(&comparison->differences);
}

static void version_split(struct version *out, struct span bytes,
			  void (*split)(struct lines *out, struct span bytes))
{
	split(&out->lines, bytes);
	split(&out->shown, buf_span(&out->redacted));
	while (out->shown.len < out->lines.len)
		*PUSH(&out->shown) = span_of("[withheld]\n"); /* the search for secrets gave up */
}

void comparison_make(struct comparison *out, struct span before, struct span after, struct span written,
		     void (*split)(struct lines *out, struct span bytes))
{
	redact(&out->old.redacted, before);
	redact_edited(&out->new.redacted, after, before, written);
	version_split(&out->old, before, split);
	version_split(&out->new, after, split);
	diff_split_lines(&out->differences, &out->old.lines, &out->new.lines);
}

bool version_hides(const struct version *version, size_t line)
{
	return !span_equal(version->lines.items[line], version->shown.items[line]);
}

struct extent extent_of(const struct difference *difference)
{
	return (struct extent){difference->old_line, difference->old_line + difference->old_count, difference,
			       1};
}

struct extent extent_widen(struct extent extent, const struct version *old, size_t count,
			   bool (*stops_at)(const struct version *old, size_t line))
{
	for (size_t i = 0; i < count && extent.start && !(stops_at && stops_at(old, extent.start - 1)); i++)
		extent.start--;
	for (size_t i = 0;
	     i < count && extent.end < old->lines.len && !(stops_at && stops_at(old, extent.end)); i++)
		extent.end++;
	return extent;
}

void extents_add(struct extents *extents, struct extent extent)
{
	while (extents->len && extents->items[extents->len - 1].end >= extent.start) {
		struct extent last = extents->items[--extents->len];

		extent = (struct extent){MIN(last.start, extent.start), MAX(last.end, extent.end), last.items,
					 last.len + extent.len};
	}
	*PUSH(extents) = extent;
}

void extent_write(struct buf *out, const struct extent *extent, const struct comparison *comparison,
		  void (*write)(struct buf *out, char sign, struct span line))
{
	const struct span *old = comparison->old.shown.items, *new = comparison->new.shown.items;
	size_t line = extent->start;

	EACH(difference, extent) {
		while (line < difference->old_line)
			write(out, ' ', old[line++]);
		while (line < difference->old_line + difference->old_count)
			write(out, '-', old[line++]);
		for (size_t i = 0; i < difference->new_count; i++)
			write(out, '+', new[difference->new_line + i]);
	}
	while (line < extent->end)
		write(out, ' ', old[line++]);
}
