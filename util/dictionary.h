/* util/dictionary.h: finds any of many words in a text, in one pass. All zero is empty. */
#pragma once

#include "util/span.h"

struct dictionary {
	ARRAY(struct dictionary_node) nodes;
	uint32_t first[UINT8_MAX + 1]; /* the node for each first byte, or 0 */
};

#define AUTO_DICTIONARY AUTO(dictionary_release) struct dictionary

void dictionary_release(struct dictionary *dictionary);

/* Copies a word that is not empty. dictionary_link must follow the last one. */
void dictionary_add(struct dictionary *dictionary, struct span word);

/* Prepares for searches, in a time that is linear in the bytes of all the words. */
void dictionary_link(struct dictionary *dictionary);

/* For each byte of `text` at which words end, calls `found` with the longest. Takes linear time. */
void dictionary_search(const struct dictionary *dictionary, struct span text,
		       void (*found)(void *context, struct span word), void *context);
