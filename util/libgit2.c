#include "util/libgit2.h"

#include <git2.h>

static void initialise(void)
{
	git_libgit2_init();
	/* Git does not hash what it reads either; zlib's checksum already catches damage. */
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
}

void libgit2_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, initialise);
}

int libgit2_failure(struct error *err, const char *what)
{
	const git_error *last = git_error_last();

	return error_set(err, ERROR_FATAL, "%s: %s", what, last ? last->message : "libgit2 gave no reason");
}
