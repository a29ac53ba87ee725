/*
 * util/secret.h: finds the keys, tokens and passwords in a text.
 *
 * A secret is known by its own shape, by the name that it is given (util/credential.h), or by being the value
 * of one of our own environment's variables. The same ones are found when a diff gives each line a margin.
 * A distinctive value that is recognised in one place is also found wherever else that text has it, and in
 * every text once it has been remembered.
 */
#pragma once

#include "util/strvec.h"

/* What stands in a secret's place: the mark, six hexadecimal digits and "]". No secret overlaps a tag. */
#define REDACTED_MARK "[REDACTED:"
#define SECRET_TAG_BYTES (sizeof(REDACTED_MARK "123456]") - 1)

/* From the least certain to the most. */
enum secret_kind {
	SECRET_BASE64,	 /* a line that may be part of a private key, or only of a certificate */
	SECRET_PASSWORD, /* short, or chosen by a person */
	SECRET_KEY,	 /* random, marked by its issuer, or the start of a private key */
	SECRET_OURS,	 /* the value of a variable of our environment */
};

struct secret {
	struct span value; /* within one line of the text that was searched */
	enum secret_kind kind;
};

/* In the order of the text, and apart from each other. */
struct secrets {
	struct secret *items;
	size_t len;
};

#define AUTO_SECRETS AUTO(array_release) struct secrets

/* Takes linear time. False if the search gave up, in which case none of the text may be shown. */
bool secrets_find(struct secrets *out, struct span text);

/* The same, but only at the places that show a value to be a secret. */
bool secrets_recognise(struct secrets *out, struct span text);

/* Whether ordinary code is so unlikely to spell it that it can be hidden wherever it appears. */
bool secret_is_distinctive(const struct secret *secret);

/* Has secrets_find find these in every text, until the process ends. Any thread may call it. */
void secrets_remember(const struct strvec *values);

/* Adds each occurrence of `value` in `text`. secrets_settle must follow. */
void secrets_add_each(struct secrets *secrets, struct span text, struct secret value);

/* Puts them in order, and joins those that overlap. */
void secrets_settle(struct secrets *secrets);

/* Finds the next tag in `*rest`, and moves `*rest` past it. */
bool secret_next_tag(struct span *rest, struct span *tag);
