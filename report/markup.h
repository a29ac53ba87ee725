/*
 * report/markup.h: untrusted text in GitHub's and GitLab's Markdown, in a CI log, and in printed JSON.
 *
 * Each call appends. `limit` is in bytes, before escaping; what is cut ends in an ellipsis.
 */
#pragma once

#include "util/json.h"

/* As text_printable, and spells out the first character of whatever a CI runner would obey. */
void markup_plain(struct buf *out, struct span text, size_t limit);

/* Prose on one line. Its `code` stays code; so becomes any word that a forge would link or notify. */
void markup_prose(struct buf *out, const char *text, size_t limit);

/* A code span. */
void markup_code(struct buf *out, struct span text, size_t limit);

/* A fenced block, and a blank line after it. */
void markup_block(struct buf *out, const char *language, struct span text, size_t limit);

/* Whether markup_block would hold exactly these bytes. */
bool markup_keeps(struct span text, size_t limit);

/* The same JSON value, with \u escapes for what a terminal or a CI runner would act on. */
void markup_json(struct buf *out, const cJSON *json);

/* The same on one line, with nothing that could end an HTML comment or mention someone from inside it. */
void markup_json_in_comment(struct buf *out, const cJSON *json);
