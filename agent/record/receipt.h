/* agent/record/receipt.h: a whole run as one .tar.gz. It may come from anyone, so it is never unpacked. */
#pragma once

#include "agent/record/record.h"

/* Archives the record, with its proofs and fixes, and the text of its trail. */
int receipt_write(const char *path, const struct record *record, struct span trail, struct error *err);

/* Whether the file starts as a receipt does. */
bool receipt_is(const char *path);

/* Appends the archived file that has this name in a run's folder, such as "review.json". */
int receipt_read(struct buf *out, const char *path, const char *name, struct error *err);
