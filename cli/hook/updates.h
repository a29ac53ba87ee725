/* cli/hook/updates.h: what git tells a pre-push hook. */
#pragma once

#include "util/halt.h"
#include "util/span.h"

/* One ref that a push sets. Deletions are left out. */
struct update {
	char *local_ref; /* a full name, or what the user typed */
	char *local_id;
	char *remote_ref;
	char *remote_id; /* NULL if the ref is new */
};

struct updates {
	struct update *items;
	size_t len;
};

#define AUTO_UPDATES AUTO(updates_release) struct updates

void updates_release(struct updates *updates);

/* From stdin, waiting a few seconds at most. Under pre-commit, which keeps stdin, from its variables. */
int updates_read(struct updates *out, const struct halt *halt, struct error *err);
