/* What happens when the guest, the host's programs or assay itself go wrong. */
#include "sandbox/link.h"
#include "sandbox/protocol.h"
#include "tests/unit/sandbox/fixture.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define CANARY "canary-5e1f0c"

/* A child of any thread of the process, or 0. */
static pid_t child_of(pid_t parent)
{
	AUTO_FREE char *tasks = xformat("/proc/%d/task", parent);
	AUTO_STRVEC threads = {0};
	AUTO_BUF children = {0};

	folder_list(&threads, tasks);
	EACH(thread, &threads) {
		AUTO_FREE char *path = xformat("%s/%s/children", tasks, *thread);

		file_read(&children, path, KIB, &(struct error){0});
	}
	return (pid_t)strtol(buf_text(&children), NULL, 10);
}

/* Orphans come to this process, so whatever was left behind would be its child. */
static void assert_no_children(void)
{
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
	assert_int_equal(errno, ECHILD);
}

TEST(a_guest_that_misbehaves_is_lost)
{
	static const struct {
		const char *script, *message;
		double patience;
	} rows[] = {
		{"echo this is no frame >&3; exec sleep 1000", "the sandbox sent nonsense", TIMEOUT},
		{"printf '\\3\\0\\0\\0\\11\\0\\0\\0\\0\\0\\0\\0' >&3; exec sleep 1000", "sent nonsense",
		 TIMEOUT},
		{"printf '\\3\\0\\0\\0\\1\\0\\0\\0\\0\\0\\0\\177' >&3; exec sleep 1000", "sent nonsense",
		 TIMEOUT},
		{"printf 'gave\\033up\\n'; printf '\\3\\0' >&3", "the sandbox stopped: gave", TIMEOUT},
		{"exec sleep 1000", "the sandbox stopped answering", 0.1},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		struct link_request call = {FRAME_RUN, span_of(""), rows[i].patience};
		AUTO_LAUNCH launch = {0};
		AUTO_LINK *link = NULL;
		struct error err;
		int ends[2];

		assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
		launch_hand(&launch, ends[1]);
		strvec_push_all(&launch.argv, STRINGS("/bin/sh", "-c", rows[i].script));
		assert_ok(link_open(&link, &launch, ends[0], &err), err);
		for (int again = 0; again < 2; again++) {
			assert_int_equal(link_call(link, &call, &(struct buf){0}, &err), -1);
			assert_int_equal(err.kind, ERROR_FATAL);
			assert_contains(err.message, rows[i].message);
			assert_null(strchr(err.message, '\033'));
		}
	}
	assert_no_children();
}

TEST(a_guest_may_return_only_the_files_that_were_asked_for)
{
	static const struct {
		const char *first, *second;
		bool accepted;
	} rows[] = {
		{"out/a", "/tmp/r/b", true},
		{"out/a", "out/a"},
		{"out/a", "src/a"},
		{"out/a", "out/../a"},
		{"out/a", "out//b"},
		{"out/a", "./out/a"},
		{"out/a", SANDBOX_REPO "/out/b"},
		{"out/a", ""},
	};
	AUTO_ORDER order = {0};

	strvec_push_all(&order.collect, STRINGS("out", "/tmp/r/*"));
	for (size_t i = 0; i < COUNT(rows); i++) {
		AUTO_OUTCOME outcome = {0};

		PUSH(&outcome.files)->path = xstrdup(rows[i].first);
		PUSH(&outcome.files)->path = xstrdup(rows[i].second);
		assert_int_equal(outcome_answers(&outcome, &order), rows[i].accepted);
	}
}

struct crowd {
	struct sandbox *sandbox;
	void (*disturb)(struct crowd *crowd);
	struct halt halt;
	struct error errors[3];
};

static void take_part(void *context, size_t index)
{
	struct crowd *crowd = context;
	struct sandbox_job job = {"sleep 1000", .timeout = TIMEOUT};
	AUTO_SANDBOX_RESULT result = {0};

	if (index < COUNT(crowd->errors)) {
		sandbox_run(crowd->sandbox, &job, &result, &crowd->errors[index]);
		return;
	}
	usleep(200000);
	crowd->disturb(crowd);
}

static void assert_all_fail(struct crowd *crowd, enum error_kind kind)
{
	parallel_for(COUNT(crowd->errors) + 1, COUNT(crowd->errors) + 1, take_part, crowd);
	for (size_t i = 0; i < COUNT(crowd->errors); i++)
		assert_int_equal(crowd->errors[i].kind, kind);
	sandbox_release(&crowd->sandbox);
	assert_no_children();
}

static void request_halt(struct crowd *crowd)
{
	crowd->halt.requested = true;
}

static void kill_qemu(struct crowd *crowd __attribute__((unused)))
{
	pid_t qemu = child_of(getpid());

	if (qemu > 0)
		kill(qemu, SIGKILL);
}

TEST(a_halt_ends_every_job)
{
	AUTO_SITE site = site_make(SANDBOX_BWRAP);
	struct crowd crowd = {.disturb = request_halt};
	struct error err;

	site.options.halt = &crowd.halt;
	assert_ok(sandbox_start(&crowd.sandbox, &site.options, &err), err);
	assert_int_not_equal(child_of(child_of(getpid())), 0);
	for (pid_t pid = child_of(getpid()); pid; pid = child_of(pid))
		free(shell("/proc", "test -r %d/environ; ! grep -q " CANARY " %d/environ", pid, pid));
	assert_all_fail(&crowd, ERROR_HALTED);
}

/* Puts a bwrap first on PATH that fails as it does where user namespaces are forbidden. */
static char *block_bubblewrap(const struct site *site)
{
	char *before = xstrdup(getenv("PATH"));
	AUTO_FREE char *path = xformat("%s:%s", site->folder, before);

	free(shell(site->folder,
		   "printf '#!/bin/sh\\necho bwrap: No permissions >&2; exit 1' >bwrap; chmod +x bwrap"));
	setenv("PATH", path, true);
	return before;
}

static void restore_path(char **before)
{
	setenv("PATH", *before, true);
	free(*before);
}

TEST(qemu_runs_without_bubblewrap_until_it_is_killed)
{
	AUTO_SITE site = site_make(SANDBOX_BWRAP);
	AUTO(restore_path) __attribute__((unused)) char *path = block_bubblewrap(&site);
	AUTO_FREE char *tools = xformat("%s/to,ols", site.folder);
	AUTO_FREE char *tool = xformat("%s/tool.txt", site.folder);
	AUTO_FREE char *command =
		xformat("echo >>src/a; cd %s; echo *; awk 1 to,ols/one tool.txt", site.folder);
	struct crowd crowd = {.disturb = kill_qemu};
	struct error err;

	assert_int_equal(sandbox_start(&crowd.sandbox, &site.options, &err), -1);
	assert_contains(err.message, "bwrap: No permissions; bubblewrap needs unprivileged user namespaces");
	free(shell(site.folder, "mv tools to,ols"));
	site.options.kind = SANDBOX_MICROVM;
	site.options.mounts = STRINGS(tools, tool);
	assert_ok(sandbox_start(&crowd.sandbox, &site.options, &err), err);
	assert_prints(crowd.sandbox, "to,ols tool.txt\ntool\nsingle\n", command, .env = STRINGS("LANG=C"));
	assert_all_fail(&crowd, ERROR_FATAL);
}

/* Bubblewrap's guest is killed in a job, and QEMU as it boots. A survivor would make the wait endless. */
TEST(nothing_survives_our_sigkill)
{
	for (enum sandbox_kind kind = SANDBOX_MICROVM; kind <= SANDBOX_BWRAP; kind++) {
		AUTO_SITE site = site_make(kind);
		pid_t assay = fork();

		if (assay == 0) {
			struct sandbox *sandbox = NULL;
			struct error err;

			if (sandbox_start(&sandbox, &site.options, &err) == 0)
				sandbox_run(sandbox, &(struct sandbox_job){"sleep 100000"},
					    &(struct sandbox_result){0}, &err);
			_exit(EXIT_FAILURE);
		}
		for (bool running = false; !running; usleep(10000)) {
			assert_int_equal(waitpid(assay, NULL, WNOHANG), 0);
			for (pid_t pid = assay; pid && !running; pid = child_of(pid)) {
				AUTO_FREE char *name = shell("/proc", "cat %d/comm || true", pid);

				running = starts_with(name, "qemu") || starts_with(name, "sleep");
			}
		}
		kill(assay, SIGKILL);
		alarm(TIMEOUT);
		while (wait(NULL) > 0)
			continue;
		alarm(0);
	}
}

TEST(refuses_what_it_cannot_do)
{
	AUTO_SITE site = site_make(SANDBOX_BWRAP);
	AUTO_SANDBOX *sandbox = NULL;
	AUTO_BUF command = {0};
	struct error err;

	for (const char *const *path = STRINGS("/", "relative", "/tmp", "/proc/1", "/opt/../etc"); *path;
	     path++) {
		site.options.mounts = STRINGS(*path);
		assert_int_equal(sandbox_start(&sandbox, &site.options, &err), -1);
		assert_int_equal(err.kind, ERROR_INPUT);
		assert_contains(err.message, "cannot mount");
	}
	AUTO_SCRATCH lasting = shell("/", "f=$(mktemp -p /var/tmp); echo shown >$f; printf $f");

	site.options.mounts = STRINGS("/no/such/toolchain", lasting);
	assert_ok(sandbox_start(&sandbox, &site.options, &err), err);
	assert_prints(sandbox, "shown\n", "cat /var/tmp/*; touch /var/tmp/new");
	buf_printf(&command, "%*s", (int)(127 * KIB), "true");
	assert_prints(sandbox, "", command.data);
	buf_putc(&command, ' ');
	assert_int_equal(
		sandbox_run(sandbox, &(struct sandbox_job){command.data}, &(struct sandbox_result){0}, &err),
		-1);
	assert_contains(err.message, "longer than 127 KiB");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_guest_that_misbehaves_is_lost),
		cmocka_unit_test(a_guest_may_return_only_the_files_that_were_asked_for),
		cmocka_unit_test(a_halt_ends_every_job),
		cmocka_unit_test(qemu_runs_without_bubblewrap_until_it_is_killed),
		cmocka_unit_test(nothing_survives_our_sigkill),
		cmocka_unit_test(refuses_what_it_cannot_do),
	};

	use_lasting_cache();
	setenv("ASSAY_API_KEY", CANARY, true);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
