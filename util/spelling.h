/* util/spelling.h: tells names from keys and passwords by how they are spelt. */
#pragma once

#include "util/span.h"

/* Takes the next run of digits, or the next word of a name in snake, kebab or camel case. */
bool spelling_next_word(struct span *rest, struct span *word);

/* Whether `word`, in any case, is among `words`, which are in lower case and separated by spaces. */
bool spelling_is_among(struct span word, const char *words);

/* Whether any word of `text` is among `words`; whether all are, apart from its numbers. */
bool spelling_has_any(struct span text, const char *words);
bool spelling_has_only(struct span text, const char *words);

/* Whether it looks drawn at random, as hexadecimal, base 64 or the like. */
bool spelling_is_random(struct span text);

/*
 * Whether it has the digits or symbols that people add to a password, as in "hunter2" or "Summer2024!". Those
 * of names such as "user_v2" and "sha256" do not count.
 */
bool spelling_is_decorated(struct span text);
