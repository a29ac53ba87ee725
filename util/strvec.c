#include "util/strvec.h"

void strvec_release(struct strvec *list)
{
	RELEASE_ALL(list, free_indirect);
}

void strvec_adopt(struct strvec *list, char *owned)
{
	if (!list->items)
		list->items = array_grow(NULL, 0, sizeof(char *));
	list->items[list->len++] = owned;
	list->items = array_grow(list->items, list->len, sizeof(char *));
}

void strvec_push(struct strvec *list, const char *text)
{
	strvec_adopt(list, xstrdup(text));
}

void strvec_pushf(struct strvec *list, const char *format, ...)
{
	struct buf text = {0};

	BUF_ADD_FORMATTED(&text, format);
	strvec_adopt(list, buf_take(&text));
}

void strvec_push_all(struct strvec *list, const char *const *strings)
{
	for (; strings && *strings; strings++)
		strvec_push(list, *strings);
}

const char *const *strvec_strings(const struct strvec *list)
{
	static const char *const none[] = {NULL};

	return list->items ? (const char *const *)list->items : none;
}

bool strvec_has(const struct strvec *list, const char *text)
{
	return name_index(strvec_strings(list), list->len, text) >= 0;
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strvec_sort(struct strvec *list)
{
	if (list->len)
		qsort(list->items, list->len, sizeof(char *), compare);
}

size_t strvec_sorted_place(const struct strvec *list, const char *text)
{
	size_t low = 0, high = list->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(list->items[middle], text) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool strvec_sorted_has(const struct strvec *list, const char *text)
{
	size_t place = strvec_sorted_place(list, text);

	return place < list->len && streq(list->items[place], text);
}

void strvec_push_new(struct strvec *list, const char *const *strings)
{
	for (; strings && *strings; strings++)
		if (!strvec_has(list, *strings))
			strvec_push(list, *strings);
}

void strvec_join(struct buf *out, const struct strvec *list, const char *separator)
{
	for (size_t i = 0; i < list->len; i++)
		buf_printf(out, "%s%s", i ? separator : "", list->items[i]);
}
