/* The V4A scenarios, and what patch/disk.h promises, on real folders. */
#include "patch/disk.h"
#include "tests/unit/fixture.h"
#include "util/path.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define PUBLIC "../shared/data/v4a/public"

static int apply(const char *root, struct span patch, struct error *err)
{
	AUTO_EDITS edits = {0};

	return disk_plan(&edits, root, patch, err) < 0 ? -1 : disk_apply(root, &edits, err);
}

/* Every name with its type, executable bit, link target and checksum. */
static char *describe(const char *folder)
{
	return shell(
		folder,
		"find . -type f -perm -100 -printf 'x %%p\\n' -o -type l -printf '%%p %%l\\n' -o -print | sort;"
		"find . -type f -exec cksum {} + | sort");
}

static void run_scenario(const char *folder, const char *name)
{
	AUTO_SCRATCH scratch = scratch_make();
	AUTO_FREE char *scenario = xformat("%s/%s", folder, name);
	AUTO_FREE char *outcome = shell(scenario, "cat outcome");
	AUTO_FREE char *patch = shell(scenario, "cat patch.txt");
	AUTO_FREE char *root = xformat("%s/got/tree", scratch);
	AUTO_FREE char *got = xformat("%s/got", scratch);
	AUTO_FREE char *wanted = xformat("%s/wanted", scratch);
	/* These three expect a file to be overwritten, or half a patch to stay. */
	bool unsafe = starts_with(name, "010_") || starts_with(name, "011_") || starts_with(name, "015_");
	bool applies = starts_with(outcome, "applies") && !unsafe;
	struct error err = {0};

	free(shell(scenario,
		   "copy() { mkdir -p $2; [ ! -d $1 ] || cp -RP $1/. $2; chmod -R u+w $2; };"
		   "copy input %s; copy %s %s/tree",
		   root, applies ? "expected" : "input", wanted));
	if ((apply(root, span_of(patch), &err) == 0) != applies)
		fail_msg("%s: %s", name, applies ? err.message : "was not refused");
	AUTO_FREE char *result = describe(got);
	AUTO_FREE char *expected = describe(wanted);

	if (!streq(result, expected))
		fail_msg("%s gave\n%sand not\n%s", name, result, expected);
}

static size_t run_scenarios(const char *folder)
{
	AUTO_STRVEC names = {0};
	size_t count = 0;

	folder_list(&names, folder);
	EACH(name, &names)
		if (**name == '0' || **name == '1') {
			run_scenario(folder, *name);
			count++;
		}
	return count;
}

TEST(edge_scenarios)
{
	assert_int_equal(run_scenarios("tests/data/v4a"), 37);
}

TEST(public_scenarios)
{
	if (!file_exists(PUBLIC)) {
		print_message("Codex's scenarios are not in " PUBLIC "\n");
		skip();
	}
	assert_int_equal(run_scenarios(PUBLIC), 25);
}

TEST(keeps_modes_and_spares_hard_links)
{
	AUTO_SCRATCH root = scratch_make();
	struct error err;

	free(shell(root,
		   "echo a > private; echo a > tool; ln private twin; chmod 600 private; chmod 750 tool"));
	assert_ok(apply(root,
			span_of(PATCH("*** Update File: private\n-a\n+b\n"
				      "*** Update File: tool\n*** Move to: x/y/tool\n-a\n+b\n")),
			&err),
		  err);
	AUTO_FREE char *seen = shell(root, "stat -c %%a private x/y/tool; cat private twin; ls -A");

	assert_string_equal(seen, "600\n750\nb\na\nprivate\ntwin\nx\n");
}

TEST(refuses_what_is_no_regular_file_of_the_tree)
{
	static const char *const rows[][2] = {
		{PATCH("*** Add File: out/new\n+x\n"), "leads through a link"},
		{PATCH("*** Add File: file/new\n+x\n"), "leads through a link or a file"},
		{PATCH("*** Update File: link\n-a\n+b\n"), "is a symbolic link"},
		{PATCH("*** Add File: dangling\n+x\n"), "is a symbolic link"},
		{PATCH("*** Delete File: pipe\n"), "is a special file"},
		{PATCH("*** Update File: file\n*** Move to: .GIT/config\n"), "is inside .git"},
	};
	AUTO_SCRATCH scratch = scratch_make();
	AUTO_FREE char *root = xformat("%s/tree", scratch);
	struct error err;

	free(shell(scratch,
		   "mkdir tree outside; cd tree; echo a > file; ln -s ../outside out; ln -s file link;"
		   "ln -s ../outside/new dangling; mkfifo pipe"));
	AUTO_FREE char *before = describe(scratch);

	for (size_t i = 0; i < COUNT(rows); i++) {
		assert_int_equal(apply(root, span_of(rows[i][0]), &err), -1);
		assert_contains(err.message, rows[i][1]);
	}
	AUTO_FREE char *after = describe(scratch);

	assert_string_equal(after, before);
}

static void plan_three(struct edits *edits, const char *root)
{
	struct error err;

	free(shell(root, "echo a > one; echo a > two"));
	assert_ok(disk_plan(edits, root,
			    span_of(PATCH("*** Update File: one\n-a\n+b\n*** Delete File: two\n"
					  "*** Add File: new/deep/three\n+more than eight bytes\n")),
			    &err),
		  err);
}

static void assert_fails_cleanly(const char *root, const struct edits *edits, rlim_t room, const char *why)
{
	AUTO_FREE char *before = describe(root);
	struct rlimit usual;
	struct error err;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIN(room, usual.rlim_cur), usual.rlim_max});
	int status = disk_apply(root, edits, &err);

	setrlimit(RLIMIT_FSIZE, &usual);
	AUTO_FREE char *after = describe(root);

	assert_int_equal(status, -1);
	assert_contains(err.message, why);
	assert_string_equal(after, before);
}

TEST(a_failure_at_any_step_changes_nothing)
{
	AUTO_SCRATCH root = scratch_make();
	AUTO_EDITS edits = {0};

	plan_three(&edits, root);
	assert_fails_cleanly(root, &edits, 8, "cannot write new/deep/three");

	/* By the time its turn comes this is a folder, and the other three have been renamed into place. */
	edits_put(&edits, "new", span_of("x"));
	assert_fails_cleanly(root, &edits, RLIM_INFINITY, "cannot replace new");

	free(shell(root, "echo edited > two"));
	assert_fails_cleanly(root, &edits, RLIM_INFINITY, "two has changed");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(edge_scenarios),
		cmocka_unit_test(public_scenarios),
		cmocka_unit_test(keeps_modes_and_spares_hard_links),
		cmocka_unit_test(refuses_what_is_no_regular_file_of_the_tree),
		cmocka_unit_test(a_failure_at_any_step_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
