/* sandbox/view.h: all that a guest may see of the host's files, for each kind to build in its own way. */
#pragma once

#include "sandbox/sandbox.h"
#include "util/strvec.h"

enum sight_kind {
	SIGHT_HOST,   /* `source` is a file or folder of the host's, shown read-only */
	SIGHT_LINK,   /* `source` is where a symbolic link points */
	SIGHT_TEXT,   /* `source` is a file's content */
	SIGHT_FOLDER, /* empty */
};

struct sight {
	enum sight_kind kind;
	char *path; /* in the guest, below GUEST_SHARE */
	char *source;
};

/* No sight lies inside another that is the host's. */
struct view {
	ARRAY(struct sight) sights;
	struct strvec below_tmp; /* the mounts that lie there */
};

#define AUTO_VIEW AUTO(view_release) struct view

void view_release(struct view *view);

/* The system, a chosen few of /etc, the store and the mounts. Makes the store if there is none yet. */
int view_make(struct view *out, const struct sandbox_options *options, struct error *err);
