/* agent/brief/neighbours.h: head's source files, in the order of their nearness to a part of a change. */
#pragma once

#include "agent/change/change.h"
#include "agent/change/source.h"
#include "repo/tree.h"

/* The distance of a file in another language, which is further than any folder. */
#define DISTANCE_FOREIGN 100

struct neighbour {
	const struct entry *entry;
	const struct changed_file *changed; /* if this conversation is shown its diff */
	size_t distance;		    /* 0 if it is, and 1 in the folder of one that is */
	bool is_imported;		    /* by a changed file, to judge by its name */

	/* Once it has been searched: */
	bool imports_change;
	struct source source; /* decoded, if it may be wanted */
};

struct neighbours {
	struct neighbour *items; /* the changed files, those that they import, and then the nearest */
	size_t len;
	struct listing listing;
	/* The changed files that hold code; tests only if nothing else changed. */
	ARRAY(const struct changed_file *) anchors;
};

void neighbours_release(struct neighbours *files);

int neighbours_list(struct neighbours *out, struct repo *repo, const struct oid *tree,
		    const struct change *change, size_t part, struct error *err);

/* Decodes a file into its `source`, and returns its size. Context is no need, so a failure just gives 0. */
size_t neighbour_read(struct neighbour *file, struct repo *repo);

/* Whether the diff already shows this line of the file. */
bool neighbour_shows(const struct neighbour *file, size_t line);

/* Whether a line imports one of the anchors, to judge by its name. */
bool neighbours_are_imported_by(const struct neighbours *files, struct span line);

/* What imports call a file: its name without the extension, or its folder's where that is the module. */
struct span module_name(const char *path);
