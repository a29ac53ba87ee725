/* agent/brief/mentions.h: finds where, in head's source, the names that a change bears on occur. */
#pragma once

#include "agent/brief/neighbours.h"
#include "util/lookup.h"

/* How much source is read, nearest the change first. Counts, not time, so that the answer never varies. */
#define MENTIONS_FILES 3000
#define MENTIONS_BYTES (16 * MIB)

/* What suggests that a file means by a name what the change means by it. */
enum tie {
	TIE_NONE,
	TIE_FOLDER, /* it lies beside a changed file */
	TIE_IMPORT, /* one imports the other */
	TIE_OWNER,  /* it names the type of which the name is a member */
	TIE_SAME,   /* it is the changed file */
};

struct mention {
	size_t file, line;
	enum tie tie;
	bool defines, is_call, is_member, is_indented;
	bool is_shown; /* by the diff; only a definition is kept then */
};

struct searched_name {
	const struct changed_name *given;
	const struct changed_file *origin;
	/* The definitions, and the uses of a changed name: nearest first, and capped. */
	ARRAY(struct mention) mentions;
	size_t uses, definitions, files; /* all that were seen */
	size_t last_file;		 /* that has it, plus one */
	enum tie last_tie;		 /* of that file */
};

struct mentions {
	struct neighbours files;
	ARRAY(struct searched_name) names;
	struct lookup places; /* of the names */
	size_t read, bytes;
	bool whole; /* every file was read, and is still here */
};

void mentions_release(struct mentions *found);

/* Keeps the files that mention a name, and all if the untouched ones are at most `keep` bytes. */
int mentions_find(struct mentions *out, struct repo *repo, const struct oid *tree,
		  const struct change *change, size_t part, size_t keep, struct error *err);
