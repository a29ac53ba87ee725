/* agent/change/describe.h: decides how one changed file is put to the model, and writes it out. */
#pragma once

#include "agent/change/change.h"
#include "repo/attributes.h"
#include "repo/tree.h"

/* The largest file that is compared line by line, and the most diff that one file may have. */
#define DESCRIBE_FILE_BYTES (16 * MIB)
#define DESCRIBE_DIFF_BYTES (6 * CHANGE_PART_BYTES)
/* Data with a longer diff than this is summarised. */
#define DESCRIBE_DATA_BYTES (64 * KIB)

struct describer {
	struct repo *repo;
	const char *const *skip;
	struct attributes attributes; /* base's, so that a change cannot hide its own files */
};

/* Whether a file holds no code. A notebook is data to all but the diff, which shows its code. */
bool describe_is_data(const char *path);

/* `file` has its paths and status; `entries` is indexed by side. Fills in all else but the part. */
int describe_file(struct changed_file *file, struct describer *describer, const struct entry entries[2],
		  struct error *err);
