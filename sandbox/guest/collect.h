/* sandbox/guest/collect.h: gathers the files that a command wrote and that its order asks for. */
#pragma once

#include "sandbox/protocol.h"

#include <sys/stat.h>

/* It lives as long as the supervisor, so it has no release. */
struct collection {
	const char *workspace;
	const struct strvec *globs;
	struct timespec start;
	ARRAY(struct stat) earlier; /* matching files that edits or earlier jobs wrote */
	struct edits files;
	size_t bytes;
	bool overflowed; /* a file was left out, since it would have passed a limit */
};

/* Call it before the command starts. Both arguments must outlive the collection. */
struct collection collection_start(const char *workspace, const struct strvec *globs);

/* Fills `files`, once the command has ended. */
void collection_finish(struct collection *collection);
