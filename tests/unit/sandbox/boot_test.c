/* Boots that hang or crash, and how they are told from slow ones. */
#include "sandbox/link.h"
#include "sandbox/microvm/kvm.h"
#include "sandbox/stall.h"
#include "tests/unit/sandbox/fixture.h"
#include "util/processor.h"

#include <poll.h>

#define STEP 0.25

/* The time at which a program with this share of a processor is given up; or 0 if `needed` sees it boot. */
static double given_up_at(double patience, double share, double needed)
{
	struct stall stall = {.patience = patience};

	for (int step = 0; step < 720 && step * STEP * share < needed; step++)
		if (stall_observe(&stall, 1000 + step * STEP, step * STEP * share))
			return step * STEP;
	return 0;
}

TEST(a_stall_is_told_from_a_slow_boot)
{
	static const struct {
		double patience, share, needed, given_up_at;
	} rows[] = {
		{1, 1, 2, 0},		   /* a quiet host */
		{1, 0.025, 2, 0},	   /* one with forty times as much work as it has processors */
		{1, 0, INFINITY, 5.25},	   /* a guest that sleeps */
		{1, 0.01, INFINITY, 5.25}, /* and one whose timers still tick */
		{1, 2, INFINITY, 10.25},   /* two processors that spin */
		{2, 1, 30, 0},		   /* a slow processor, at the second attempt */
		{0, 0, INFINITY, 0},	   /* the last attempt */
		{0, 1, 170, 0},
	};

	for (size_t i = 0; i < COUNT(rows); i++)
		assert_float_equal(given_up_at(rows[i].patience, rows[i].share, rows[i].needed),
				   rows[i].given_up_at, 0.01);
}

TEST(a_guest_that_falls_silent_is_quoted)
{
	AUTO_SCRATCH folder = scratch_make();
	AUTO_FREE char *mark = xformat("%s/spoke", folder);
	struct link_request call = {FRAME_CONFIGURE, span_of(""), TIMEOUT, .patience = 0.02};
	AUTO_LAUNCH launch = {0};
	AUTO_LINK *link = NULL;
	struct error err;
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
	launch_hand(&launch, ends[1]);
	strvec_push_all(&launch.argv,
			STRINGS("/bin/sh", "-c", "echo no timer; : >\"$0\"; exec sleep 1000", mark));
	assert_ok(link_open(&link, &launch, ends[0], &err), err);
	while (!file_exists(mark))
		poll(NULL, 0, 10);
	assert_int_equal(link_call(link, &call, &(struct buf){0}, &err), -1);
	assert_string_equal(err.message,
			    "the sandbox stopped answering, and was shut down; it had said: no timer");
}

/*
 * The stand-in counts its starts in a file, so bubblewrap, which would hide that file, is made to fail. No
 * real guest boots, since that could hang too, and no attempt would be left.
 */
TEST(a_boot_that_hangs_or_crashes_is_tried_again)
{
	AUTO_SITE site = site_make(SANDBOX_MICROVM);
	AUTO_FREE char *path = xformat("%s/tools:%s", site.folder, getenv("PATH"));
	AUTO_FREE char *problem = kvm_problem();
	AUTO_SANDBOX *sandbox = NULL;
	struct error err;

	if (!problem)
		skip();
	free(shell(site.folder, "cd tools; ln -s /bin/false bwrap; cat >stand-in <<END\n"
				"#!/bin/sh\n"
				"echo >>$PWD/starts\n"
				"case \\$(wc -l <$PWD/starts) in 1) exec sleep 1000;; 2) exit 1;; esac\n"
				"echo the last attempt\n"
				"END\n"
				"chmod +x stand-in; mv stand-in " PROCESSOR_QEMU));
	setenv("PATH", path, true);
	assert_int_equal(sandbox_start(&sandbox, &site.options, &err), -1);
	assert_contains(err.message, "stopped: the last attempt");
	free(shell(site.folder, "test $(wc -l <tools/starts) = 3"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stall_is_told_from_a_slow_boot),
		cmocka_unit_test(a_guest_that_falls_silent_is_quoted),
		cmocka_unit_test(a_boot_that_hangs_or_crashes_is_tried_again),
	};

	use_lasting_cache();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
