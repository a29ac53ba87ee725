/* sandbox/image/source.h: finds the image that the user has named, in an engine or in an archive. */
#pragma once

#include "sandbox/container/engine.h"
#include "sandbox/image/image.h"

struct image_source {
	struct digest digest;
	char *archive;		     /* its path; NULL while the image is only in an engine */
	const struct engine *engine; /* that has it; or NULL */
	char *id;		     /* in that engine */
};

#define AUTO_IMAGE_SOURCE AUTO(image_source_release) struct image_source

void image_source_release(struct image_source *source);

/* Quick. It asks only `engine`; or, if that is NULL, Podman and then Docker. */
int image_source_find(struct image_source *out, const char *reference, const struct engine *engine,
		      const struct halt *halt, struct error *err);

/* The start of the id of the image that has this configuration. */
struct digest image_digest_of(struct span config);
