/* util/text.h: turns untrusted bytes into text that is safe where it is going. Each call appends. */
#pragma once

#include "util/buf.h"
#include "util/error.h"

/* Reads the character that starts `text`, and returns its length, or 0 if the bytes are not UTF-8. */
size_t text_character(struct span text, uint32_t *code);

/* Valid UTF-8: each NUL and each broken byte becomes U+FFFD. */
void text_repair(struct buf *out, struct span bytes);

/* As text_repair, with control and bidirectional characters spelled out. LF and tab stay; CRLF becomes LF. */
void text_printable(struct buf *out, struct span bytes);

/* As text_printable, on one line: LF and tab become spaces. */
void text_one_line(struct buf *out, struct span bytes);

/* Without colour and cursor escapes. */
void text_strip_escapes(struct buf *out, struct span bytes);

/* At most the first `limit` bytes, ending between two characters. */
struct span text_head(struct span text, size_t limit);

/* About `limit` bytes: the start and the end, with a line that says how much was left out between. */
void text_clip(struct buf *out, struct span text, size_t limit);

/* One word for a POSIX shell, quoted only if it must be. */
void text_shell_word(struct buf *out, const char *word);

/* A file as an editor saved it, as UTF-8 with no BOM: a byte-order mark announces UTF-16. */
int text_decode(struct buf *out, struct span saved, struct error *err);
