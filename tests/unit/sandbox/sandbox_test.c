/* The same jobs in every kind of sandbox. Under root, some of them run again as an ordinary user. */
#include "tests/unit/sandbox/fixture.h"

#include <grp.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <sys/wait.h>

#define NOBODY 65534
#define CANARY "canary-5e1f0c"

enum variation {
	SPILLING = 1,
	IN_IMAGE = 2,
};

struct world {
	struct site site;
	struct strvec mounts;
	struct sandbox *sandbox;
	struct error err;
};

static void start_sandbox(void *context)
{
	struct world *world = context;

	sandbox_start(&world->sandbox, &world->site.options, &world->err);
}

static int world_make(void **state, enum sandbox_kind kind, unsigned variations)
{
	struct world *world = *state = xalloc(1, sizeof(*world));
	struct task starter = {0};

	world->site = site_make(kind);
	if (variations & IN_IMAGE)
		site_use_image(&world->site);
	strvec_pushf(&world->mounts, "%s/tools/", world->site.folder);
	strvec_pushf(&world->mounts, "%s/tool.txt", world->site.folder);
	strvec_pushf(&world->mounts, "%s/tools/one", world->site.folder);
	strvec_push(&world->mounts, world->site.image ? "/usr/bin/tac" : "/usr/bin");
	world->site.options.mounts = strvec_strings(&world->mounts);
	world->site.options.limits = (struct sandbox_limits){96 * MIB, 32 * MIB, 40};
	world->site.options.spill = variations & SPILLING;
	/* The sandbox must outlive the thread that starts it. */
	task_start(&starter, start_sandbox, world);
	task_wait(&starter);
	if (!world->sandbox)
		print_error("%s\n", world->err.message);
	return world->sandbox ? 0 : -1;
}

static int with_bwrap(void **state)
{
	return world_make(state, SANDBOX_BWRAP, 0);
}

static int with_spill(void **state)
{
	return world_make(state, SANDBOX_BWRAP, SPILLING);
}

static int with_microvm(void **state)
{
	return world_make(state, SANDBOX_MICROVM, 0);
}

static int with_podman(void **state)
{
	return world_make(state, SANDBOX_PODMAN, 0);
}

/* The client speaks to Podman's socket. */
static int with_docker(void **state)
{
	return world_make(state, SANDBOX_DOCKER, SPILLING);
}

static int with_image(void **state)
{
	return world_make(state, SANDBOX_BWRAP, IN_IMAGE);
}

static int world_release(void **state)
{
	struct world *world = *state;

	sandbox_release(&world->sandbox);
	strvec_release(&world->mounts);
	site_release(&world->site);
	free(world);
	return 0;
}

static struct sandbox *sandbox_of(void **state)
{
	return ((struct world *)*state)->sandbox;
}

TEST(reports_output_and_status)
{
	AUTO_SANDBOX_RESULT failed =
		run_job(sandbox_of(state),
			(struct sandbox_job){"printf 'a\\0'; echo b >/dev/stderr; read x || exit 3"});
	AUTO_SANDBOX_RESULT crashed = run_job(sandbox_of(state), (struct sandbox_job){"kill -SEGV $$"});

	assert_int_equal(failed.status, 3);
	assert_true(span_equal(buf_span(&failed.output), (struct span){"a\0b\n", 4}));
	assert_false(failed.timed_out);
	assert_int_equal(crashed.status, 128 + SIGSEGV);
	assert_prints(sandbox_of(state), "/sandbox/repo /sandbox/home unset C x y\n",
		      "echo $PWD $HOME ${NO_COLOR-unset} $LANG $EXTRA",
		      .env = STRINGS("LANG=C", "EXTRA=x y"));
}

TEST(a_job_may_name_hosts_for_itself)
{
	assert_prints(sandbox_of(state), "127.0.0.1\n",
		      "echo '127.0.0.1 db' >>/etc/hosts; getent hosts db | cut -d' ' -f1", .scratch = 77);
	assert_prints(sandbox_of(state), "", "! grep -w db /etc/hosts", .scratch = 77);
}

TEST(lays_folders_over_each_other)
{
	const struct world *world = *state;

	assert_prints(world->sandbox, "head\nold\n?? src/a\n", "cat src/a gone; git status -s src/a",
		      .folders = STRINGS("head", "base", "git"));
	assert_prints(world->sandbox, "src/*\n", "rm -r src && mkdir src && echo src/*");
	assert_prints(world->sandbox, "f\n", "echo >f; echo *", .folders = (const char *const[]){NULL});
	free(shell(world->site.store, "mkdir 'late:r,'; echo late >'late:r,/f'"));
	assert_prints(world->sandbox, "late\n", "cat f", .folders = STRINGS("late:r,"));
	struct sandbox_job missing = {"true", .folders = STRINGS("missing"), .timeout = TIMEOUT};
	struct error err;

	assert_int_equal(sandbox_run(world->sandbox, &missing, &(struct sandbox_result){0}, &err), -1);
	assert_contains(err.message, "missing");
}

TEST(renames_folders_of_the_tree)
{
	/* Unlike mv, Python does not copy what it cannot rename. */
	static const char *const renames[] = {
		"'src', 'new'",
		"'" SANDBOX_REPO "/src/', '" SANDBOX_REPO "/new'",
		"'../src', 'new', src_dir_fd=os.open('nest', 0)",
		"'src', 'nest/deep/moved'); os.rename('nest', 'other'); os.rename('other/deep/moved', 'new'",
	};
	const struct world *world = *state;

	free(shell(
		world->site.store,
		"mkdir -p deep/nest/deep deep/src/in/most; echo c >deep/src/in/most/c; ln -s a deep/src/link"));
	for (size_t i = 0; i < COUNT(renames); i++) {
		AUTO_FREE char *command = xformat(
			"show() { cd $1; stat -c '%%n %%a %%u %%Y' . * in/most/c; cat link b in/most/c; }; before=$(show src)\n"
			"python3 -S -c \"import os; os.rename(%s)\" && [ \"$before\" = \"$(show new)\" -a ! -e src ] && ls -A new",
			renames[i]);

		assert_prints(world->sandbox, "a\nb\nin\nlink\n", command,
			      .folders = STRINGS("head", "deep"));
	}
	assert_prints(world->sandbox, "",
		      "mkdir own; a=$(stat -c %i own); mv own new; [ $a = $(stat -c %i new) ]");
}

TEST(fresh_runs_share_nothing)
{
	const struct world *world = *state;
	const char *litter =
		"for d in . ~ /tmp /var/tmp /dev/shm; do [ -e $d/mark ] && echo old; echo >$d/mark; "
		"done; read -r a <src/a; echo $a $$; echo changed >src/a; sleep 1000 &";
	const char *describe = "echo $$ $HOSTNAME; cut -d' ' -f4- /proc/self/mountinfo";
	AUTO_SANDBOX_RESULT base =
		run_job(world->sandbox, (struct sandbox_job){describe, .folders = STRINGS("base")});

	assert_prints(world->sandbox, "head 2\n", litter);
	assert_prints(world->sandbox, "head 2\n", litter);
	assert_prints(world->sandbox, buf_text(&base.output), describe);
	free(shell(world->site.store, "grep -qx head head/src/a; test ! -e head/mark"));
}

TEST(scratch_workspaces_last)
{
	assert_prints(sandbox_of(state), "", "echo 1 >f; echo 2 >/tmp/f; echo 3 >~/f; sleep 1000 &",
		      .scratch = 1);
	assert_prints(sandbox_of(state), "1\n2\n3\n/proc/1 /proc/2\n", "cat f /tmp/f ~/f; echo /proc/[0-9]*",
		      .scratch = 1);
	assert_prints(sandbox_of(state), "", "! [ -e f -o -e /tmp/f ]", .scratch = 2);
}

static void meet(void *context, size_t index)
{
	AUTO_FREE char *command =
		xformat("echo >/tmp/%zu; until [ -e /tmp/0 -a -e /tmp/1 ]; do sleep 0.02; done", index);
	struct sandbox_job job = {command, .scratch = 3, .timeout = TIMEOUT};
	AUTO_SANDBOX_RESULT result = {0};

	if (sandbox_run(context, &job, &result, &(struct error){0}) < 0 || result.status)
		abort();
}

TEST(jobs_run_side_by_side)
{
	parallel_for(2, 2, meet, sandbox_of(state));
}

struct sleeper {
	struct sandbox *sandbox;
	struct halt halt;
	struct task task;
	struct error err;
};

static void sleep_long(void *context)
{
	struct sleeper *sleeper = context;
	struct sandbox_job job = {"exec 3>>/tmp/held; flock -s 3; echo >&3; exec sleep 1000", .scratch = 4,
				  .timeout = 1000, .is_long = true, .halt = &sleeper->halt};
	AUTO_SANDBOX_RESULT result = {0};

	sandbox_run(sleeper->sandbox, &job, &result, &sleeper->err);
}

TEST(long_jobs_leave_a_slot_and_can_be_halted)
{
	size_t count = processor_count() + 3;
	AUTO_FREE struct sleeper *sleepers = xalloc(count, sizeof(*sleepers));

	for (size_t i = 0; i < count; i++) {
		sleepers[i].sandbox = sandbox_of(state);
		task_start(&sleepers[i].task, sleep_long, &sleepers[i]);
	}
	assert_prints(sandbox_of(state), "",
		      "touch /tmp/held; until [ $(wc -l </tmp/held) -ge 2 ]; do sleep 0.02; done",
		      .scratch = 4);
	assert_prints(sandbox_of(state), "", "! flock -n /tmp/held true", .scratch = 4);
	for (size_t i = 0; i < count; i++)
		sleepers[i].halt.requested = true;
	for (size_t i = 0; i < count; i++) {
		task_wait(&sleepers[i].task);
		assert_int_equal(sleepers[i].err.kind, ERROR_HALTED);
	}
	assert_prints(sandbox_of(state), "", "flock -n /tmp/held true", .scratch = 4, .is_long = true);
}

TEST(makes_edits)
{
	AUTO_EDITS edits = {0};
	AUTO_BUF large = {0};
	struct error err;

	while (large.len < MIB)
		buf_puts(&large, "0123456789abcdef");
	edits_put(&edits, "src/a", span_of("edited\n"));
	edits_put(&edits, "src/b/large", buf_span(&large));
	edits_put(&edits, "src/b", span_of(""))->after.exists = false;
	edits_put(&edits, "new/run", span_of("echo ran"))->after.executable = true;
	assert_prints(sandbox_of(state), "edited\nran\n1048576\n",
		      "cat src/a; new/run; wc -c <src/b/large; echo >>src/a && echo >new/more",
		      .edits = &edits);
	for (const char *const *path = STRINGS("out/through-a-link", "src", "../above"); *path; path++) {
		AUTO_EDITS bad = {0};
		struct sandbox_job job = {"true", .folders = STRINGS("head"), .edits = &bad,
					  .timeout = TIMEOUT};

		edits_put(&bad, *path, span_of("x"));
		assert_int_equal(sandbox_run(sandbox_of(state), &job, &(struct sandbox_result){0}, &err), -1);
		assert_int_equal(err.kind, ERROR_INPUT);
		assert_contains(err.message, *path);
	}
}

static bool is_kept(void **state, const char *name, struct sandbox_job job)
{
	job.build.name = name;
	job.build.outputs = job.build.outputs ? job.build.outputs : STRINGS("*.o", "cache");
	AUTO_SANDBOX_RESULT result = run_job(sandbox_of(state), job);

	return result.build_size;
}

TEST(later_jobs_get_a_build_and_cannot_change_it)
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
		      .edits = &built, .decoy = &decoy, .backdates_decoy = true, .builds = STRINGS("timed"));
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

TEST(notices_touched_files)
{
	static const char *const rows[][2] = {
		{"read -r x <src/a; read -r x <lib/edited; echo >src/other; mkdir absent", NULL},
		{"echo head >src/a", "src/a"},
		{"echo same >lib/edited", "lib/edited"},
		{"rm src/a", "src/a"},
		{"mv lib away; mv away lib", "lib/edited"},
		{"echo >src/absent; rm src/absent", "src/absent"},
	};
	AUTO_EDITS edits = {0};

	edits_put(&edits, "lib/edited", span_of("same\n"));
	for (size_t i = 0; i < COUNT(rows); i++) {
		struct sandbox_job job = {
			rows[i][0], .edits = &edits,
			.watched = STRINGS("src/a", "lib/edited", "src/absent", "absent/file")};
		AUTO_SANDBOX_RESULT result = run_job(sandbox_of(state), job);

		assert_int_equal(result.status, 0);
		if (!streq(result.touched, rows[i][1]))
			fail_msg("'%s' touched %s", rows[i][0], result.touched ? result.touched : "nothing");
	}
}

TEST(collects_only_what_the_job_wrote)
{
	static const struct {
		const char *command, *files;
		int scratch;
	} rows[] = {
		{"mkdir -p out.d/a/b; printf 1 >out.d/a/b/r.xml; printf 2 >out.d/r.txt",
		 "out.d/a/b/r.xml=1 "},
		{"mkdir /tmp/r; printf 1 >/tmp/r/a; printf 2 >~/r; printf 3 >/tmp/s",
		 "/sandbox/home/r=2 /tmp/r/a=1 "},
		{"printf 1 >src/a; chmod +x src/b", "src/a=1 "},
		{"printf 2 >>src/edited", "src/edited=12 "},
		{"ln -s /etc/passwd src/link; ln -s /etc /tmp/r; mkfifo src/pipe; rm src/a", ""},
		{"truncate -s 25M src/large; printf 1 >src/small; chmod 0 src/small", "src/small=1 "},
		{"printf 1 >src/first", "src/first=1 ", 4},
		{"printf 2 >src/second", "src/second=2 ", 4},
	};
	AUTO_EDITS edits = {0};

	edits_put(&edits, "src/edited", span_of("1"));
	for (size_t i = 0; i < COUNT(rows); i++) {
		struct sandbox_job job = {rows[i].command, .edits = &edits, .scratch = rows[i].scratch,
					  .collect = STRINGS("./out.d/**/*.xml", "src/*", "/tmp/r",
							     (SANDBOX_HOME "/r"), "/etc/*")};
		AUTO_SANDBOX_RESULT result = run_job(sandbox_of(state), job);
		AUTO_BUF files = {0};

		EACH(file, &result.files)
			buf_printf(&files, "%s=%s ", file->path, buf_text(&file->after.bytes));
		assert_int_equal(result.status, 0);
		assert_string_equal(buf_text(&files), rows[i].files);
	}
}

#define SOCKETS(code) "python3 -S -c \"from _socket import *\n" code "\""
#define LATE_SERVER(family, host)                                                                            \
	SOCKETS("l = socket(" family "); l.bind(('" host "', 0)); a = l.getsockname()\n"                     \
		"assert socket(" family ").connect_ex(a); l.listen(); socket(" family ").connect(a)")

static void assert_denied(void **state, const char *command, unsigned denials)
{
	struct sandbox_job job = {command, .placeholders = STRINGS("src/b")};
	AUTO_SANDBOX_RESULT result = run_job(sandbox_of(state), job);

	if (result.status || result.denials != denials)
		fail_msg("'%s' was denied %u, and printed '%s'", command, result.denials,
			 buf_text(&result.output));
}

TEST(reports_what_it_denied)
{
	static const struct {
		const char *command;
		unsigned denials;
	} rows[] = {
		{"echo Network is unreachable, no space left on device; cat src/a; ls -l src", 0},
		{LATE_SERVER("AF_INET", "127.0.0.1"), 0},
		{"[ -e /proc/net/snmp6 ] || exit 0; " LATE_SERVER("AF_INET6", "::1"), 0},
		{"getent hosts localhost $HOSTNAME; ! getent hosts nowhere.invalid 127.0.0.9", 0},
		{"! getent hosts database.example", DENIED_NETWORK},
		{"! : </dev/tcp/127.0.0.1/5432", DENIED_SERVICE},
		{"! : </dev/tcp/127.0.0.1/5432 && " LATE_SERVER("AF_INET", "127.0.0.1"), DENIED_SERVICE},
		{"echo >/dev/udp/127.0.0.1/8125", DENIED_SERVICE},
		{"! head -c 40M /dev/zero >/tmp/big && sleep 0.5 && rm /tmp/big", DENIED_DISK},
		{"cat src/b", DENIED_CONTENT},
		{"ln -s src/b link; cat link", DENIED_CONTENT},
	};

	for (size_t i = 0; i < COUNT(rows); i++)
		assert_denied(state, rows[i].command, rows[i].denials);
}

/* The host's own addresses have no route in the sandbox. The port at each is one that the test holds. */
TEST(reports_a_missing_route)
{
	struct ifaddrs *all = NULL;
	size_t tried = 0;

	assert_int_equal(getifaddrs(&all), 0);
	for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
		int family = each->ifa_addr ? each->ifa_addr->sa_family : AF_UNSPEC;
		socklen_t size = family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
		char host[NI_MAXHOST], port[NI_MAXSERV];

		if ((family != AF_INET && family != AF_INET6) || each->ifa_flags & IFF_LOOPBACK)
			continue;
		for (const char *const *kind = STRINGS("tcp", "udp"); *kind; kind++) {
			AUTO_CLOSE int held =
				socket(family, (**kind == 't' ? SOCK_STREAM : SOCK_DGRAM) | SOCK_CLOEXEC, 0);
			struct sockaddr_storage bound;

			if (bind(held, each->ifa_addr, size) < 0 ||
			    getsockname(held, (struct sockaddr *)&bound, &size) < 0 ||
			    getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port,
					sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV) ||
			    strchr(host, '%'))
				continue;
			AUTO_FREE char *command = xformat("! : </dev/%s/%s/%s", *kind, host, port);

			assert_denied(state, command, DENIED_NETWORK);
			tried++;
		}
	}
	freeifaddrs(all);
	if (!tried)
		skip();
}

TEST(sees_only_what_it_is_shown)
{
	const struct world *world = *state;
	AUTO_SERVER *server = server_start();
	AUTO_FREE char *command = xformat(
		"exec 2>/dev/null; cd %s; cat tools/one tool.txt; echo *; id -un; grep ^CapEff /proc/self/status\n"
		"for f in tools/one tools/new tool.txt /new /usr/new /etc/passwd /dev/new /proc/self/comm; do\n"
		"  : >>$f && echo wrote $f; done\n"
		"for f in /etc/shadow /etc/ssl/private /etc/machine-id /share /dev/v*; do [ -e $f ] && echo $f; done\n"
		"grep -l " CANARY " /proc/*/environ\n"
		": </dev/tcp/127.0.0.1/%u || echo unreachable",
		world->site.folder, server->port);

	assert_prints(world->sandbox,
		      "tool\nsingle\ntool.txt tools\nsandbox\nCapEff:\t0000000000000000\nunreachable\n",
		      command);
	assert_int_equal(server->connections, 0);
}

TEST(has_the_image_and_not_the_host)
{
	assert_prints(
		sandbox_of(state), "ID=assay-test\nb\na\n/run/* /sys/*\n",
		"cat /etc/os-release; printf 'a\\nb\\n' | tac; echo /run/* /sys/*\n"
		"! type -P cc && ! { echo >/opt/python/new || echo >>/usr/bin/tac || echo >/etc/new; } 2>/dev/null");
}

TEST(has_what_tools_need)
{
	assert_prints(
		sandbox_of(state), "ok\n",
		"awk 'BEGIN {}' && python3 -S -c \"import _socket as s, os; os.openpty(); os.urandom(1)\n"
		"l = s.socket(); l.bind(('localhost', 0)); l.listen(); s.socket().connect(l.getsockname())\n"
		"print('ok')\"");
}

TEST(keeps_both_ends_of_long_output)
{
	assert_prints(sandbox_of(state), "first\n[assay: 300000 bytes of output left out]\nlast\n",
		      "printf first; head -c 300000 /dev/zero; echo last", .output_limit = 10);
}

TEST(stops_a_job_at_each_limit)
{
	static const struct {
		const char *command, *remark;
		double timeout;
	} rows[] = {
		{"trap '' TERM; sleep 1000", "stopped: it ran for more than 0.3 s]\n", 0.3},
		{"head -c 140M /dev/zero; sleep 1000", "stopped: it printed more than 128 MiB]\n"},
		{"(head -c 120M /dev/zero; sleep 1000) | tail",
		 "stopped: it used more than 96 MiB of memory]\n"},
		{"mkfifo p; f() { [ $1 = 0 ] || { f $(($1 - 1)) & f $(($1 - 1)) & }; read <p; }; f 6",
		 "stopped: it started more than 40 processes and threads]\n"},
		{"head -c 40M /dev/zero >big && sleep 1000", "filled the workspace's disk]\n"},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		struct sandbox_job job = {rows[i].command, .timeout = rows[i].timeout, .output_limit = KIB};
		AUTO_SANDBOX_RESULT result = run_job(sandbox_of(state), job);

		if (!span_ends(buf_span(&result.output), rows[i].remark))
			fail_msg("'%s' printed '%s'", rows[i].command, buf_text(&result.output));
		assert_int_not_equal(result.status, 0);
		assert_int_equal(result.timed_out, rows[i].timeout > 0);
		assert_int_equal(result.denials, strstr(rows[i].remark, "disk") ? DENIED_DISK : 0);
	}
	assert_prints(sandbox_of(state), "unlimited\n",
		      "ulimit -v; ! prlimit --pid 1 --nofile=0 2>/dev/null");
}

/* With a copy of the cached kernel, since an ordinary user may not be able to reach the checkout. */
static int run_as_nobody(void)
{
	AUTO_SCRATCH cache = scratch_make();
	int status = 0;

	free(shell(cache, "mkdir assay; cp -a \"$XDG_CACHE_HOME/assay/kernel\" assay; chown -R %d:%d .",
		   NOBODY, NOBODY));
	pid_t child = fork();

	if (child == 0) {
		setenv("XDG_CACHE_HOME", cache, true);
		setenv("HOME", cache, true);
		setenv("GCOV_PREFIX", cache, true);
		if (chdir(cache) == 0 && setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 &&
		    setuid(NOBODY) == 0)
			execl("/proc/self/exe", "sandbox_test", "again", NULL);
		_exit(EXIT_FAILURE);
	}
	return waitpid(child, &status, 0) < 0 || status;
}

int main(int count, char **arguments)
{
	const struct CMUnitTest all[] = {
		cmocka_unit_test(reports_output_and_status),
		cmocka_unit_test(lays_folders_over_each_other),
		cmocka_unit_test(a_job_may_name_hosts_for_itself),
		cmocka_unit_test(fresh_runs_share_nothing),
		cmocka_unit_test(scratch_workspaces_last),
		cmocka_unit_test(jobs_run_side_by_side),
		cmocka_unit_test(long_jobs_leave_a_slot_and_can_be_halted),
		cmocka_unit_test(makes_edits),
		cmocka_unit_test(later_jobs_get_a_build_and_cannot_change_it),
		cmocka_unit_test(a_build_that_cannot_stand_in_for_its_command_is_not_kept),
		cmocka_unit_test(an_edit_is_older_than_the_output_only_if_that_was_made_from_it),
		cmocka_unit_test(builds_stay_within_their_room),
		cmocka_unit_test(notices_touched_files),
		cmocka_unit_test(sees_only_what_it_is_shown),
		cmocka_unit_test(has_what_tools_need),
		cmocka_unit_test(keeps_both_ends_of_long_output),
		cmocka_unit_test(stops_a_job_at_each_limit),
		cmocka_unit_test(collects_only_what_the_job_wrote),
		cmocka_unit_test(reports_what_it_denied),
		cmocka_unit_test(reports_a_missing_route),
		cmocka_unit_test(renames_folders_of_the_tree),
	};
	const struct CMUnitTest of_image[] = {
		cmocka_unit_test(has_the_image_and_not_the_host),
		cmocka_unit_test(a_job_may_name_hosts_for_itself),
		cmocka_unit_test(sees_only_what_it_is_shown),
		cmocka_unit_test(has_what_tools_need),
	};
	const struct CMUnitTest ownership[] = {
		cmocka_unit_test(collects_only_what_the_job_wrote),
		cmocka_unit_test(lays_folders_over_each_other),
		cmocka_unit_test(makes_edits),
		cmocka_unit_test(sees_only_what_it_is_shown),
	};

	setenv("ASSAY_API_KEY", CANARY, true);
	if (count > 1 && streq(arguments[1], "again"))
		return cmocka_run_group_tests_name("bwrap as nobody", all, with_bwrap, world_release) ||
		       cmocka_run_group_tests_name("spilling as nobody", ownership, with_spill,
						   world_release) ||
		       (wants_slow_tests() && (cmocka_run_group_tests_name("all spilling as nobody", all,
									   with_spill, world_release) ||
					       cmocka_run_group_tests_name("microvm as nobody", ownership,
									   with_microvm, world_release)));
	use_lasting_cache();
	return cmocka_run_group_tests_name("image", of_image, with_image, world_release) ||
	       cmocka_run_group_tests_name("podman's image", of_image, with_podman, world_release) ||
	       cmocka_run_group_tests_name("podman", all, with_podman, world_release) ||
	       (is_installed(SANDBOX_DOCKER) &&
		cmocka_run_group_tests_name("docker", all, with_docker, world_release)) ||
	       cmocka_run_group_tests_name("bwrap", all, with_bwrap, world_release) ||
	       cmocka_run_group_tests_name("spilling", all, with_spill, world_release) ||
	       cmocka_run_group_tests_name("microvm", all, with_microvm, world_release) ||
	       (geteuid() == 0 && run_as_nobody());
}
