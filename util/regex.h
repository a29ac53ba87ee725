/* util/regex.h: pcre2 on bytes, with limits, so that no pattern or subject can hang a review. */
#pragma once

#include "util/error.h"
#include "util/strvec.h"

/* Compiled once, then usable from any thread. `^` and `$` match at each LF or CRLF. */
struct regex;

#define AUTO_REGEX AUTO(regex_release) struct regex

int regex_compile(struct regex **out, const char *pattern, struct error *err);
void regex_release(struct regex **regex);

/* For a pattern written in our source, where a mistake is a bug: it aborts. */
struct regex *regex_of(const char *pattern);

/*
 * Looks from `*offset` on. Returns 1, with `*match` set to the last capturing group that took part (or
 * the whole match) and `*offset` past the match; 0 if there is none; -1 if a limit ended the search.
 */
int regex_next(const struct regex *regex, struct span subject, size_t *offset, struct span *match);

bool regex_matches(const struct regex *regex, struct span subject);

/* For a pattern of our own that is used once. A match is what regex_next gives; empty text has none. */
bool regex_test(struct span text, const char *pattern);
char *regex_first(struct span text, const char *pattern); /* NULL if there is none; the caller frees it */
void regex_all(struct strvec *out, struct span text, const char *pattern);
