/* agent/review/reuse.h: when a stored review can stand in for a new one. */
#pragma once

#include "agent/review/history.h"

/* The settings that can change what a model finds. The caller frees the key. */
char *reuse_settings_key(const struct session *session);

/* Whether earlier reviews may be drawn on at all. */
bool reuse_is_allowed(const struct request *request);

/*
 * Replaces the session's record with the stored review of the same commits and settings, if its result still
 * holds. If only the environment has changed since, `*outdated` is that review, and otherwise NULL.
 */
bool reuse_review(struct session *session, struct history *history, const struct record **outdated);
