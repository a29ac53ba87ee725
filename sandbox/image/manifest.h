/* sandbox/image/manifest.h: what an archive says of its image, in OCI's layout or in Docker's. */
#pragma once

#include "util/halt.h"
#include "util/strvec.h"

struct manifest {
	struct buf config;	 /* JSON, whose SHA-256 is the image's id */
	struct strvec layers;	 /* names of the archive's members, lowest first */
	struct strvec checksums; /* of each layer's tar file: "sha256:" and 64 digits */
};

#define AUTO_MANIFEST AUTO(manifest_release) struct manifest

void manifest_release(struct manifest *manifest);

/* Fails with ERROR_INPUT unless the archive has exactly one image for Linux on this processor. */
int manifest_read(struct manifest *out, const char *archive, const struct halt *halt, struct error *err);
