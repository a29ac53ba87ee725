#include "util/edits.h"

#include "util/lookup.h"

void content_release(struct content *content)
{
	buf_release(&content->bytes);
	*content = (struct content){0};
}

struct content content_copy(const struct content *content)
{
	struct content copy = {.exists = content->exists, .executable = content->executable};

	buf_add(&copy.bytes, buf_span(&content->bytes));
	return copy;
}

bool content_equal(const struct content *a, const struct content *b)
{
	return a->exists == b->exists && a->executable == b->executable &&
	       span_equal(buf_span(&a->bytes), buf_span(&b->bytes));
}

static void edit_release(struct edit *edit)
{
	free(edit->path);
	free(edit->moved_from);
	content_release(&edit->before);
	content_release(&edit->after);
}

void edits_release(struct edits *edits)
{
	RELEASE_ALL(edits, edit_release);
}

struct edit *edits_find(const struct edits *edits, const char *path)
{
	EACH(edit, edits)
		if (streq(edit->path, path))
			return edit;
	return NULL;
}

static struct edit *find_or_add(struct edits *edits, const char *path)
{
	struct edit *edit = edits_find(edits, path);

	if (!edit) {
		edit = PUSH(edits);
		edit->path = xstrdup(path);
	}
	return edit;
}

struct edit *edits_put(struct edits *edits, const char *path, struct span bytes)
{
	struct edit *edit = find_or_add(edits, path);

	edit->after.exists = true;
	buf_set_len(&edit->after.bytes, 0);
	buf_add(&edit->after.bytes, bytes);
	return edit;
}

void edits_add_all(struct edits *edits, const struct edits *from)
{
	AUTO_LOOKUP places = {0};

	for (size_t i = 0; i < edits->len; i++)
		lookup_add(&places, span_of(edits->items[i].path), i);
	EACH(source, from) {
		const size_t *at = lookup_find(&places, span_of(source->path));
		struct edit *edit = at ? &edits->items[*at] : PUSH(edits);
		char *path = at ? TAKE(edit->path) : xstrdup(source->path); /* `places` borrows it */

		edit_release(edit);
		*edit = (struct edit){path, xstrdup(source->moved_from), content_copy(&source->before),
				      content_copy(&source->after)};
	}
}
