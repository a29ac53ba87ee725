/* sandbox/image/flatten.h: lays an archive's layers over each other in a folder. */
#pragma once

#include "sandbox/image/manifest.h"

/* `root` is empty. Each layer must match its checksum, so no archive can pass for another image. */
int image_flatten(const char *root, const char *archive, const struct manifest *manifest,
		  const struct halt *halt, struct error *err);
