/* util/strvec.h: an owned list of strings. All zero is empty. */
#pragma once

#include "util/buf.h"

/* Once it holds anything, `items` ends in NULL and can serve as an argv or an environment. */
struct strvec {
	char **items;
	size_t len;
};

#define AUTO_STRVEC AUTO(strvec_release) struct strvec

/* A NULL-terminated list written in place: STRINGS("git", "status"). */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

void strvec_release(struct strvec *list);

/* strvec_adopt takes `owned` over; the others copy. */
void strvec_adopt(struct strvec *list, char *owned);
void strvec_push(struct strvec *list, const char *text);
void strvec_pushf(struct strvec *list, const char *format, ...) PRINTF(2, 3);
void strvec_push_all(struct strvec *list, const char *const *strings);

/* Never NULL, and NULL-terminated. */
const char *const *strvec_strings(const struct strvec *list);

bool strvec_has(const struct strvec *list, const char *text);
void strvec_sort(struct strvec *list);

/* strvec_has in logarithmic time, for a sorted list. */
bool strvec_sorted_has(const struct strvec *list, const char *text);

/* How many items of a sorted list come before `text`. */
size_t strvec_sorted_place(const struct strvec *list, const char *text);

/* Appends a copy of each of `strings` that the list lacks. */
void strvec_push_new(struct strvec *list, const char *const *strings);

void strvec_join(struct buf *out, const struct strvec *list, const char *separator);
