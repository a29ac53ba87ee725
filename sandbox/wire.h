/* sandbox/wire.h: values as the bytes of a message between two of our processes. */
#pragma once

#include "util/edits.h"
#include "util/strvec.h"

/* Writes to `out` if there is one, else reads from `in`: one description serves both directions. */
struct wire {
	struct buf *out;
	struct span in;
	bool broken;
};

/* Each reads into a zeroed value. A NULL text is written as an empty one. */
void wire_number(struct wire *wire, size_t *number);
void wire_flag(struct wire *wire, bool *flag);
void wire_bytes(struct wire *wire, struct buf *bytes);
void wire_text(struct wire *wire, char **text);
void wire_strings(struct wire *wire, struct strvec *list);
void wire_edits(struct wire *wire, struct edits *edits);

/* Whether all went well, and nothing is left to read. */
bool wire_is_spent(const struct wire *wire);
