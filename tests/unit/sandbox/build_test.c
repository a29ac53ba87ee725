/* Compiled output that one job leaves behind for later ones, in each kind of sandbox. */
#include "tests/unit/sandbox/fixture.h"

#define OUTPUTS STRINGS("*.o", "cache")

struct world {
	struct site site;
	struct sandbox *sandbox;
};

static int world_make(void **state, enum sandbox_kind kind, bool spill)
{
	struct world *world = *state = xalloc(1, sizeof(*world));
	struct error err;

	world->site = site_make(kind);
	world->site.options.limits.disk = 32 * MIB;
	world->site.options.spill = spill;
	assert_ok(sandbox_start(&world->sandbox, &world->site.options, &err), err);
	return 0;
}

static int with_bwrap(void **state)
{
	return world_make(state, SANDBOX_BWRAP, false);
}

static int with_spill(void **state)
{
	return world_make(state, SANDBOX_BWRAP, true);
}

static int with_microvm(void **state)
{
	return world_make(state, SANDBOX_MICROVM, false);
}

static int world_release(void **state)
{
	struct world *world = *state;

	sandbox_release(&world->sandbox);
	site_release(&world->site);
	free(world);
	return 0;
}

static struct sandbox *sandbox_of(void **state)
{
	return ((struct world *)*state)->sandbox;
}

static bool is_kept(void **state, const char *name, struct sandbox_job job)
{
	job.build.name = name;
	job.build.outputs = job.build.outputs ? job.build.outputs : OUTPUTS;
	AUTO_SANDBOX_RESULT result = run_job(sandbox_of(state), job);

	return result.build_size;
}

TEST(later_jobs_get_the_outputs_and_cannot_change_them)
{
	assert_true(is_kept(state, "one",
			    (struct sandbox_job){"echo 1 >src/a.o; mkdir ~/cache; echo 2 >~/cache/b; "
						 "ln -s b ~/cache/c; echo >~/log"}));
	for (int again = 0; again < 2; again++)
		assert_prints(sandbox_of(state), "1\n2\n",
			      "cat src/a.o ~/cache/c; echo x >src/a.o; rm -r ~/cache; test ! -e ~/log",
			      .builds = STRINGS("one"));
	assert_true(is_kept(state, "two",
			    (struct sandbox_job){"echo 3 >~/cache/b; rm src/a.o", .builds = STRINGS("one")}));
	assert_prints(sandbox_of(state), "3\n", "cat ~/cache/c; test ! -e src/a.o",
		      .builds = STRINGS("two", "one"));
	assert_false(is_kept(state, "anew",
			     (struct sandbox_job){"rm -r ~/cache; mkdir ~/cache; echo >~/cache/d",
						  .builds = STRINGS("one")}));
}

TEST(a_build_that_cannot_stand_in_for_its_command_is_not_kept)
{
	AUTO_EDITS edits = {0};

	edits_put(&edits, "src/b", span_of("edited\n"));
	for (const char *const *command =
		     STRINGS("true", "echo >a.o; false", "echo >a.o; echo >generated",
			     "echo >a.o; echo >src/a", "echo >a.o; echo >src/b", "echo >a.o; rm src/a");
	     *command; command++)
		if (is_kept(state, "bad", (struct sandbox_job){*command, .edits = &edits}))
			fail_msg("kept after: %s", *command);
	assert_false(
		is_kept(state, "bad", (struct sandbox_job){"echo >src/a", .build.outputs = STRINGS("src")}));
}

TEST(an_edit_is_older_than_the_output_only_if_that_was_made_from_it)
{
	AUTO_EDITS built = {0};
	AUTO_EDITS other = {0};
	AUTO_EDITS decoy = {0};

	edits_put(&built, "src/a", span_of("one\n"));
	edits_put(&built, "out", span_of(""))->after.exists = false;
	edits_put(&other, "src/a", span_of("two\n"));
	edits_put(&decoy, "src/a", span_of("one # two\n"));
	edits_put(&decoy, "src/b", span_of("b # two\n"));
	assert_true(is_kept(state, "timed",
			    (struct sandbox_job){"sleep 0.02; echo >a.o; sleep 0.02", .edits = &built}));
	assert_prints(sandbox_of(state), "one # two\n", "cat src/a; [ src/a -ot a.o -a src/b -ot a.o ]",
		      .edits = &built, .decoy = &decoy, .builds = STRINGS("timed"));
	assert_prints(sandbox_of(state), "", "[ src/a -nt a.o ]", .edits = &other,
		      .builds = STRINGS("timed"));
}

TEST(builds_stay_within_their_room)
{
	struct sandbox_job large = {"head -c 5M /dev/zero >a.o"};

	assert_int_equal(sandbox_build_room(sandbox_of(state)), 8 * MIB);
	assert_true(is_kept(state, "first", large));
	assert_false(is_kept(state, "second", large));
	large.build.discard = STRINGS("first");
	assert_true(is_kept(state, "third", large));
}

int main(void)
{
	const struct CMUnitTest all[] = {
		cmocka_unit_test(later_jobs_get_the_outputs_and_cannot_change_them),
		cmocka_unit_test(a_build_that_cannot_stand_in_for_its_command_is_not_kept),
		cmocka_unit_test(an_edit_is_older_than_the_output_only_if_that_was_made_from_it),
		cmocka_unit_test(builds_stay_within_their_room),
	};

	use_lasting_cache();
	return cmocka_run_group_tests_name("bwrap", all, with_bwrap, world_release) ||
	       cmocka_run_group_tests_name("spilling", all, with_spill, world_release) ||
	       cmocka_run_group_tests_name("microvm", all, with_microvm, world_release);
}
