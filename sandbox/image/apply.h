/* sandbox/image/apply.h: makes the changes that one layer of an image holds, and none outside the folder. */
#pragma once

#include "util/archive.h"
#include "util/halt.h"

/*
 * Takes every entry of `layer`, which is open as a tar file. `*room` is how many more bytes may be written.
 * Owners, devices, pipes and the set-id bits are left out, and our user may read and write all that is made.
 */
int layer_apply(const char *root, struct archive *layer, size_t *room, const struct halt *halt,
		struct error *err);
