#include "util/base.h"

static void *must(void *memory)
{
	if (!memory) {
		fputs("assay: out of memory\n", stderr);
		_exit(3);
	}
	return memory;
}

void *xalloc(size_t count, size_t size)
{
	return must(calloc(MAX(count, 1), size));
}

void *xrealloc(void *memory, size_t size)
{
	return must(realloc(memory, MAX(size, 1)));
}

char *xformat(const char *format, ...)
{
	char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	int len = vasprintf(&text, format, arguments);
	va_end(arguments);
	return must(len < 0 ? NULL : text);
}

/* The capacity is implied: the smallest power of two that holds `len`. */
void array_release(void *array)
{
	free_indirect(array);
	memset(array, 0, sizeof(ARRAY(void)));
}

void *array_grow(void *items, size_t len, size_t size)
{
	if ((len & (len - 1)) == 0)
		items = must(reallocarray(items, len ? len * 2 : 1, size));
	memset((char *)items + len * size, 0, size);
	return items;
}

char *xstrdup(const char *text)
{
	return text ? must(strdup(text)) : NULL;
}

void replace(char **slot, char *owned)
{
	free(*slot);
	*slot = owned;
}

bool streq(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
	size_t len = strlen(text), tail = strlen(suffix);

	return len >= tail && strcmp(text + len - tail, suffix) == 0;
}

const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

int name_index(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (streq(names[i], name))
			return (int)i;
	return -1;
}

void close_indirect(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}
