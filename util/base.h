/* util/base.h: what every file needs: scope-exit cleanup, allocation and growable arrays. */
#pragma once

/* The common headers of C and POSIX are included here alone, which leaves one place to adapt to a system. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ASSAY_VERSION "0.1.0"

/* Calls `release(&variable)` at scope exit. Initialise the variable where it is declared. */
#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(free_indirect)
#define AUTO_CLOSE AUTO(close_indirect)
#define PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

/* Hands over what a variable owns and zeroes it, so that its cleanup does nothing. */
#define TAKE(variable)                                                                                       \
	({                                                                                                   \
		__typeof__(variable) taken_ = (variable);                                                    \
		(variable) = (__typeof__(variable)){0};                                                      \
		taken_;                                                                                      \
	})

/* An array is any struct with `items` and `len`; all zero is empty. Only PUSH may grow it. */
#define ARRAY(type)                                                                                          \
	struct {                                                                                             \
		type *items;                                                                                 \
		size_t len;                                                                                  \
	}

/* Appends a zeroed item and returns its address, which holds until the next PUSH. */
#define PUSH(array)                                                                                          \
	((array)->items = array_grow((array)->items, (array)->len, sizeof(*(array)->items)),                 \
	 &(array)->items[(array)->len++])

/* Runs the body with `item` pointing at each item in turn. */
#define EACH(item, array)                                                                                    \
	for (__typeof__(&*(array)->items) item = (array)->items;                                             \
	     item && item < (array)->items + (array)->len; item++)

/* Calls `release` on each item, and leaves the array empty. */
#define RELEASE_ALL(array, release)                                                                          \
	do {                                                                                                 \
		EACH(item_, array)                                                                           \
			release(item_);                                                                      \
		array_release(array);                                                                        \
	} while (0)

/* Empties an array whose items own nothing. It suits AUTO. */
void array_release(void *array);

/* Running out of memory ends the process, so none of these returns NULL. */
void *xalloc(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *xformat(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));
void *array_grow(void *items, size_t len, size_t size) __attribute__((returns_nonnull));

/* A copy of `text`, or NULL for NULL. */
char *xstrdup(const char *text);

/* Frees `*slot` and stores `owned` there. */
void replace(char **slot, char *owned);

/* Equality that accepts NULL, which equals only itself. */
bool streq(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* "s" unless `count` is 1. */
const char *plural(size_t count);

/* The place of `name` among `names`, or -1. */
int name_index(const char *const *names, size_t count, const char *name);

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

/* Closes `*fd` unless it is negative, and sets it to -1. */
void close_indirect(int *fd);
