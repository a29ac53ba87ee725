/* sandbox/view.h: all that a guest may see of the host's files, for each kind to build in its own way. */
#pragma once

#include "sandbox/sandbox.h"
#include "util/strvec.h"

enum view_kind {
	VIEW_HOST,   /* `source` is a file or folder of the host's, shown read-only */
	VIEW_LINK,   /* `source` is where a symbolic link points */
	VIEW_TEXT,   /* `source` is a file's content */
	VIEW_FOLDER, /* empty */
};

struct view_item {
	enum view_kind kind;
	char *path; /* in the guest, below GUEST_SHARE */
	char *source;
};

/* No item lies inside a VIEW_HOST one. */
struct view {
	struct view_item *items;
	size_t len;
	struct strvec below_tmp; /* the mounts that lie below /tmp or /var/tmp */
	const char *image;	 /* the folder that holds it; NULL if there is none */
};

#define AUTO_VIEW AUTO(view_release) struct view

void view_release(struct view *view);

/* The type and permissions of an item that is not the host's. */
mode_t view_item_mode(const struct view_item *item);

/*
 * The store, the mounts, and either the image or the host's system with a chosen few of its /etc. Makes the
 * store if there is none yet.
 */
int view_make(struct view *out, const struct sandbox_options *options, struct error *err);
