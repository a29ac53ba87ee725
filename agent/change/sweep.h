/* agent/change/sweep.h: finds where, in head's source, the names that a change bears on occur. */
#pragma once

#include "agent/change/change.h"
#include "agent/change/source.h"
#include "agent/change/tree.h"

/* How much source is read, nearest the change first. Counts, not time, so that the answer never varies. */
#define SWEEP_FILES 3000
#define SWEEP_BYTES (16 * MIB)

struct swept_file {
	const struct entry *entry;
	const struct changed_file *changed; /* if this conversation is shown its diff */
	size_t distance;
	struct source source; /* decoded, if it may be wanted */
};

struct mention {
	size_t file, line;
	bool defines;
};

struct swept_name {
	const char *text;
	bool changed;			/* its users are wanted; otherwise only its definition */
	ARRAY(struct mention) mentions; /* nearest first, capped, and none that the diff shows */
	size_t uses, definitions;	/* all that were seen */
};

struct sweep {
	struct listing listing;
	ARRAY(struct swept_file) files; /* all the source, nearest first */
	ARRAY(struct swept_name) names;
	size_t read, bytes;
	bool whole; /* every file was read, and is still here */
};

void sweep_release(struct sweep *sweep);

/* Keeps the files that mention a name, and all if the untouched ones are at most `keep` bytes. */
int sweep_run(struct sweep *out, struct repo *repo, const struct oid *tree, const struct change *change,
	      size_t part, size_t keep, struct error *err);

/* Whether the diff already shows this line of the file. */
bool sweep_is_shown(const struct swept_file *file, size_t line);
