/* sandbox/image/copy.h: gives an engine an image that it lacks, or one that its container could not use. */
#pragma once

#include "sandbox/container/engine.h"
#include "sandbox/image/image.h"

/* Whether a container's unprivileged user would be denied a file that a command may need, as one in /root. */
bool image_hides_files(const char *root);

/*
 * Sets `in_engine` to a copy whose files anyone may read, which is imported first if the engine lacks it.
 * Unlike loading the archive, that changes none of the user's own tags.
 */
int image_copy_to(const struct engine *engine, struct image *image, const struct sandbox_options *options,
		  struct error *err);
