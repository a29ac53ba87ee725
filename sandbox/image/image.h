/* sandbox/image/image.h: a container image, unpacked in the cache, as the system that commands run on. */
#pragma once

#include "sandbox/sandbox.h"
#include "util/cache.h"
#include "util/hash.h"
#include "util/strvec.h"

/* The most that an image may come to when unpacked, with 4 KiB for each file at least. */
#define IMAGE_LIMIT (8192 * MIB)

/* All zero is none. */
struct image {
	struct cache_entry entry;
	char *root;	      /* the folder of its files, which are untrusted: use util/root.h */
	struct digest digest; /* the start of its id */
	struct strvec env;    /* NAME=value */
	char *in_engine;      /* what the engine of a container sandbox calls it; else NULL */
};

#define AUTO_IMAGE AUTO(image_release) struct image

void image_release(struct image *image);

/* The same reference, but if it is a relative path, from `folder`. The caller frees it. */
char *image_anchor(const char *reference, const char *folder);

/*
 * Makes the image ready for the kind, halt and observer of `options`. Nothing is pulled, and nothing of it
 * runs. One that is missing, damaged, too large or of no use here is an ERROR_INPUT.
 */
int image_open(struct image *out, const char *reference, const struct sandbox_options *options,
	       struct error *err);

/* For a worker: holds the entry that another process has opened, with all that a sandbox needs of it. */
int image_hold(struct image *out, const char *entry, const char *in_engine, struct error *err);
