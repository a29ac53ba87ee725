/* Sealed entries in the cache. */
#include "tests/unit/fixture.h"
#include "util/seal.h"

static int build(void *builds, const char *draft, struct error *err)
{
	(void)err;
	++*(int *)builds;
	free(shell(draft, "echo one >file; ln -s file link"));
	return 0;
}

static struct cache_entry obtain(bool strict, int *builds)
{
	AUTO_FREE char *path = cache_path("kind/group/name");
	struct seal_recipe recipe = {{"seal", "test", strict}, build, builds};
	struct cache_entry entry = {0};
	struct error err;

	assert_ok(seal_obtain(&entry, NULL, path, &recipe, &err), err);
	return entry;
}

static bool notices(bool strict, const char *damage)
{
	AUTO(scratch_remove) char *cache = scratch_make();
	int builds = 0;

	setenv("XDG_CACHE_HOME", cache, true);
	AUTO_CACHE_ENTRY entry = obtain(strict, &builds);

	free(shell(entry.path, "%s", damage));
	cache_entry_release(&entry);
	entry = obtain(strict, &builds);
	return builds == 2;
}

TEST(only_a_strict_seal_minds_what_an_archive_loses)
{
	for (int strict = 0; strict < 2; strict++) {
		assert_false(notices(strict, "true"));
		assert_true(notices(strict, "echo three >file"));
		assert_true(notices(strict, "rm link"));
		assert_true(notices(strict, "mkdir more"));
		assert_int_equal(notices(strict, "chmod +x file"), strict);
		assert_int_equal(notices(strict, "touch -d @$(stat -c %Y file).5 file"), strict);
	}
	assert_true(notices(false, "echo two >file"));
}

TEST(a_damaged_entry_is_not_taken_from_its_holder)
{
	AUTO(scratch_remove) char *cache = scratch_make();
	int builds = 0;

	setenv("XDG_CACHE_HOME", cache, true);
	AUTO_CACHE_ENTRY held = obtain(false, &builds);

	free(shell(held.path, "echo damaged >file"));
	AUTO_CACHE_ENTRY fresh = obtain(false, &builds);

	free(shell(held.path, "grep -qx damaged file"));
	free(shell(fresh.path, "grep -qx one file"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_strict_seal_minds_what_an_archive_loses),
		cmocka_unit_test(a_damaged_entry_is_not_taken_from_its_holder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
