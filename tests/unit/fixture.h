/* tests/unit/fixture.h: scratch folders, a shell and seeded chance, for the tests of util/ and patch/. */
#pragma once

#include "tests/unit/test.h"
#include "util/file.h"
#include "util/process.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define PATCH(body) "*** Begin Patch\n" body "*** End Patch\n"
#define AUTO_SCRATCH AUTO(scratch_remove) char *

static inline char *scratch_make(void)
{
	char *path = xstrdup("/tmp/assay-test-XXXXXX");

	assert_non_null(mkdtemp(path));
	return path;
}

static inline void scratch_remove(char **path)
{
	folder_remove(*path);
	free(*path);
}

/* Runs a command that must succeed, and returns its output for the caller to free. */
static inline PRINTF(2, 3) char *shell(const char *folder, const char *format, ...)
{
	AUTO_BUF command = {0};
	struct buf out = {0};
	struct error err;

	BUF_ADD_FORMATTED(&command, format);
	struct process process = {.argv = STRINGS("sh", "-ec", buf_text(&command)), .folder = folder};

	assert_ok(process_output(&out, &process, &err), err);
	return buf_take(&out);
}

/* The next number below `limit` in the series that `*seed` began. */
static inline size_t roll(uint64_t *seed, size_t limit)
{
	*seed = *seed * 6364136223846793005 + 1442695040888963407;
	return (size_t)(*seed >> 33) % limit;
}
