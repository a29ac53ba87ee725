#include "project/declared/devcontainer.h"

#include "project/declared/job.h"
#include "util/regex.h"

#define CONFIGURATIONS "^(?:\\.devcontainer/(?:[^/\\n]+/)?|\\.)devcontainer\\.json"

void devcontainer_read(struct declarations *out, struct fileset *tree)
{
	AUTO_STRVEC paths = {0};

	fileset_find(&paths, tree, CONFIGURATIONS);
	if (!paths.len)
		return;
	/* These files have comments and trailing commas, so they are no JSON. Minifying drops the first. */
	AUTO_FREE char *text = span_dup(span_head(fileset_read(tree, paths.items[0]), DECLARING_FILE_LIMIT));

	cJSON_Minify(text);
	AUTO_FREE char *image = regex_first(span_of(text), "[{,]\"image\":\"([^\"]+)\"");

	declare_image_name(out, image, paths.items[0]);
}
