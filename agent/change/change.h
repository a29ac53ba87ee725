/* agent/change/change.h: the difference between base and head, as the model is shown it. */
#pragma once

#include "repo/range.h"

/* About how much diff one conversation is given, and how many conversations a review may have. */
#define CHANGE_PART_BYTES (160 * KIB)
#define CHANGE_PART_LIMIT 12

enum treatment {
	FILE_SHOWN,	 /* the model sees all that changed, be it only the name or the mode */
	FILE_SUMMARISED, /* it is told in a line: a lock file, generated, binary, LFS, a submodule, skipped */
	FILE_UNSEEN,	 /* source that could not be shown, which makes the review incomplete */
};

/* Lines of a file, counted from 0, without `end` itself. */
struct stretch {
	size_t start, end;
};

/* How a changed line bears on a name, from the most to the least telling. */
enum name_role {
	NAME_CHANGED,  /* its definition changed */
	NAME_OWN,      /* self.name */
	NAME_CALLED,   /* name(...) */
	NAME_INVOKED,  /* x.name(...) */
	NAME_CONSTANT, /* NAME */
	NAME_TYPE,     /* Name */
	NAME_READ,     /* x.name */
	NAME_WORD,     /* any other */
	NAME_NEARBY,   /* an unchanged line in the diff calls it */
	NAME_ROLE_COUNT,
};

struct changed_name {
	char *text;
	char *owner; /* the type of which a changed name is a member, or NULL */
	enum name_role role;
};

struct changed_file {
	char *path;	/* at head; at base, if deleted */
	char *old_path; /* if renamed */
	char status;	/* 'A', 'D', 'M', 'R' or 'T' */
	enum treatment treatment;
	char *reason; /* why it is not shown, else NULL */
	size_t added, removed;
	size_t part;	    /* the conversation that it goes to */
	struct buf text;    /* its header, and its hunks with line numbers and enclosing functions */
	size_t extra_parts; /* how many of the following conversations a huge file runs on into */

	/* For context.h: */
	ARRAY(struct stretch) shown; /* the lines of head that `text` holds */
	ARRAY(struct changed_name) names;
};

struct change {
	ARRAY(struct changed_file) files;
	struct buf messages; /* of the commits, oldest first, capped */
	struct span purpose; /* what the user or a pull request says of it, redacted; borrowed */
	size_t parts;	     /* 0 if there is nothing for a model to read */
	struct strvec skip;  /* the user's globs */
};

#define AUTO_CHANGE AUTO(change_release) struct change

void change_release(struct change *change);

/* `skip` lists the user's globs. A change that needs too many parts quickly fails with ERROR_TOO_LARGE. */
int change_load(struct change *out, struct repo *repo, const struct range *range, const char *const *skip,
		struct error *err);

/* Whether the conversation `part` is shown some of the file. */
bool change_part_has(const struct changed_file *file, size_t part);

/* Appends the text of one part's files, then a line for each changed file that is not in it (capped). */
void change_render(struct buf *out, const struct change *change, size_t part);
