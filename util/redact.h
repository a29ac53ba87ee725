/*
 * util/redact.h: keeps keys and tokens out of prompts, records and output.
 *
 * A secret is text shaped like a credential, or the value of a variable of our own environment whose name
 * says that it is one. It becomes "[REDACTED:1a2b3c]". The tag follows from the secret, so whoever has the
 * original file can put it back: that is how a patch quotes a line that its author never saw. Lines stay
 * lines, and redacting twice changes nothing.
 */
#pragma once

#include "util/buf.h"
#include "util/json.h"

#define REDACTED_MARK "[REDACTED:"

void redact(struct buf *out, struct span text);
char *redact_dup(const char *text); /* NULL for NULL; the caller frees it */
bool redact_finds(struct span text);

/* Redacts every string below `json`, but for the opaque blobs that a model signs. */
void redact_json(cJSON *json);

/* Redacts one known value, whatever it looks like, in place. */
void redact_value(struct buf *text, struct span secret);

/* Appends `text` with each tag that stands for a secret in `original` turned back into that secret. */
void redact_restore(struct buf *out, struct span text, struct span original);

/* Finds the next tag in `*rest`, and moves `*rest` past it. */
bool redact_next_tag(struct span *rest, struct span *tag);
