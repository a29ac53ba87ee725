/* report/words.h: the sentences that every format shares. They hold no untrusted text. */
#pragma once

#include "agent/record/record.h"

/* "2 confirmed bugs; 1 question, 1 dropped." An incomplete run always says so, and never reads as clean. */
void words_outcome(struct buf *out, const struct record *record);

/* "$0.031 (estimated), 3 requests, 41 s". */
void words_spending(struct buf *out, const struct record *record);

/* "2 earlier findings are fixed." */
void words_fixed(struct buf *out, const struct record *record);

/* What follows a finding's id, if anything: ", regression, from an earlier review". */
void words_provenance(struct buf *out, const struct finding *finding);

/* "1.5 GiB". */
struct size_words {
	char text[16];
};

struct size_words words_size(size_t bytes);
