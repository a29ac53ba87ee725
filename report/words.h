/*
 * report/words.h: the sentences that every format shares. All that is untrusted in them goes through a
 * quote_function.
 */
#pragma once

#include "agent/record/record.h"

/* "2 confirmed bugs; 1 question, 1 dropped." An incomplete run always says so, and never reads as clean. */
void words_outcome(struct buf *out, const struct record *record);

/* Appends a name from the repository or the model, in a form that is safe for the format. */
typedef void quote_function(struct buf *out, struct span text, size_t limit);

/* The quote_function for a line of plain text. */
quote_function words_quote;

/*
 * What a review's outcome rests on, and what it leaves open, each sentence after a space: " 212 tests passed,
 * 3 skipped. Newly failing: a, b." Other kinds of run have none.
 */
void words_evidence(struct buf *out, const struct record *record, quote_function *quote);

/* "This change dismisses ID (TITLE), because: REASON." words_evidence has one for each. */
void words_added_dismissal(struct buf *out, const struct added_dismissal *added, quote_function *quote);

/* The verdict line: words_outcome, and then words_evidence. */
void words_verdict(struct buf *out, const struct record *record, quote_function *quote);

#define SUMMARY_LABEL "The model's summary, which is unproven: "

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
