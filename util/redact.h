/*
 * util/redact.h: keeps the secrets of util/secret.h out of prompts, records and output.
 *
 * A secret becomes a tag such as "[REDACTED:1a2b3c]". The tag follows from the secret, so whoever has the
 * original file can put it back: that is how a patch quotes a line that its author never saw. Lines stay
 * lines, and redacting twice changes nothing.
 *
 * The model is shown only tags, so a key in what it has written is made up, and its proof may depend on it.
 * The functions that take `written` leave such keys alone. They still hide our own environment's.
 */
#pragma once

#include "util/json.h"
#include "util/secret.h"

void redact(struct buf *out, struct span text);
char *redact_dup(const char *text); /* NULL for NULL; the caller frees it */

/* As redact, but leaves the secrets that occur in `written`. */
void redact_except(struct buf *out, struct span text, struct span written);

/* As redact_except, for what the patch `written` made of `original`, whose secrets all stay hidden. */
void redact_edited(struct buf *out, struct span text, struct span original, struct span written);

/* Redacts every string below `json`, but for the blobs that a model signs and the keys that it makes up. */
void redact_json(cJSON *json);

/* Redacts one known value, whatever it looks like, in place. */
void redact_value(struct buf *text, struct span secret);

/* Appends `text` with each tag that stands for a secret in `original` turned back into that secret. */
void redact_restore(struct buf *out, struct span text, struct span original);
