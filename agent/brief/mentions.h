/* agent/brief/mentions.h: finds where, in head's source, the names that a change bears on occur. */
#pragma once

#include "agent/change/change.h"
#include "agent/change/source.h"
#include "repo/tree.h"

/* How much source is read, nearest the change first. Counts, not time, so that the answer never varies. */
#define MENTIONS_FILES 3000
#define MENTIONS_BYTES (16 * MIB)

struct searched_file {
	const struct entry *entry;
	const struct changed_file *changed; /* if this conversation is shown its diff */
	size_t distance;
	struct source source; /* decoded, if it may be wanted */
};

struct mention {
	size_t file, line;
	bool defines;
};

struct searched_name {
	const char *text;
	bool changed;			/* its users are wanted; otherwise only its definition */
	ARRAY(struct mention) mentions; /* nearest first, capped, and none that the diff shows */
	size_t uses, definitions;	/* all that were seen */
};

struct mentions {
	struct listing listing;
	ARRAY(struct searched_file) files; /* all the source, nearest first */
	ARRAY(struct searched_name) names;
	size_t read, bytes;
	bool whole; /* every file was read, and is still here */
};

void mentions_release(struct mentions *found);

/* Keeps the files that mention a name, and all if the untouched ones are at most `keep` bytes. */
int mentions_find(struct mentions *out, struct repo *repo, const struct oid *tree,
		  const struct change *change, size_t part, size_t keep, struct error *err);

/* Whether the diff already shows this line of the file. */
bool mentions_is_shown(const struct searched_file *file, size_t line);
