/* agent/review/purpose.h: gathers what the user, or a pull request, says that a change is for. */
#pragma once

#include "util/buf.h"
#include "util/error.h"

#define PURPOSE_LIMIT (64 * KIB)

/*
 * Appends text as an editor saved it. Refuses what is not text, or passes the limit; errors call it `name`.
 */
int purpose_add(struct buf *purpose, struct span saved, const char *name, struct error *err);

/* Appends a pull request's text without its hidden comments, cut short if it is long. `body` may be NULL. */
void purpose_add_pull(struct buf *purpose, const char *title, const char *body);

/* The text as it may be sent and stored, for the caller to free; NULL if it is blank. */
char *purpose_prepare(struct span purpose);
