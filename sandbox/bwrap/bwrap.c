#include "sandbox/bwrap/bwrap.h"

#include "sandbox/program.h"
#include "util/file.h"
#include "util/process.h"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <sys/xattr.h>

#define START_SECONDS 60
#define LEAST_LINUX "5.11" /* the first to mount an overlay without privileges */
#define NOT_INSTALLED "bwrap is not installed; install the package bubblewrap"

/* The kernel's settings that keep user namespaces from ordinary users. */
static const struct restriction {
	const char *setting, *forbidding, *allowing;
} restrictions[] = {
	{"kernel/apparmor_restrict_unprivileged_userns", "1", "0"},
	{"kernel/unprivileged_userns_clone", "0", "1"},
	{"user/max_user_namespaces", "0", "16384"},
};

static char *find_bwrap(struct error *err)
{
	char *program = process_find("bwrap");

	if (!program)
		error_format(err, ERROR_FATAL, NOT_INSTALLED);
	return program;
}

int bwrap_check(struct error *err)
{
	AUTO_FREE char *program = find_bwrap(err);

	return program ? 0 : -1;
}

static const struct restriction *restriction_in_force(void)
{
	for (size_t i = 0; i < COUNT(restrictions); i++) {
		AUTO_FREE char *path = xformat("/proc/sys/%s", restrictions[i].setting);
		AUTO_BUF value = {0};

		if (file_read(&value, path, KIB, &(struct error){0}) == 0 &&
		    span_is(span_trim(buf_span(&value)), restrictions[i].forbidding))
			return &restrictions[i];
	}
	return NULL;
}

static bool linux_is_too_old(void)
{
	struct utsname system = {0};

	uname(&system);
	return strverscmp(system.release, LEAST_LINUX) < 0;
}

/* Runs bubblewrap with the host's files in view, and with `rest` as its last arguments. */
static int try(const char *program, const char *const *rest, struct error *err)
{
	AUTO_STRVEC argv = {0};

	strvec_push_all(&argv, STRINGS(program, "--unshare-all", "--unshare-user", "--die-with-parent",
				       "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"));
	strvec_push_all(&argv, rest);
	struct process trial = {.argv = strvec_strings(&argv), .env = (const char *const[]){NULL}};

	return process_output(NULL, &trial, err);
}

char *bwrap_confinement_problem(void)
{
	AUTO_FREE char *program = process_find("bwrap");
	struct error err;

	if (!program)
		return xstrdup(NOT_INSTALLED);
	if (try(program, STRINGS("/bin/true"), &err) == 0)
		return NULL;
	const struct restriction *restriction = restriction_in_force();
	struct buf problem = {0};

	buf_printf(&problem, "%s; bubblewrap needs unprivileged user namespaces", err.message);
	if (restriction)
		buf_printf(&problem, ", which this system restricts: allow them with `sudo sysctl %s=%s`",
			   restriction->setting, restriction->allowing);
	else
		buf_puts(&problem,
			 " in which it may mount: allow those, in the container's settings if this is one");
	return buf_take(&problem);
}

/* AppArmor leaves a process its capabilities and refuses their use, so only using one tells. */
static bool is_denied_capabilities(void)
{
	AUTO_FREE char *program = process_find("bwrap");
	AUTO_FREE char *unshare = process_find("unshare");

	return program && unshare &&
	       try(program,
		   STRINGS("--uid", "0", "--gid", "0", "--cap-add", "ALL", unshare, "--mount", "/bin/true"),
		   &(struct error){0}) < 0;
}

char *bwrap_sandbox_problem(void)
{
	if (linux_is_too_old())
		return xstrdup("the bwrap sandbox needs Linux " LEAST_LINUX "; start a newer kernel");
	char *problem = bwrap_confinement_problem();

	if (problem || !is_denied_capabilities())
		return problem;
	return xstrdup(
		"the programs that bubblewrap starts are denied capabilities, as by AppArmor's profile "
		"bwrap-userns-restrict from Ubuntu 25.04 on; lift that with `sudo apparmor_parser -R "
		"/etc/apparmor.d/bwrap-userns-restrict` and `sudo sysctl "
		"kernel/apparmor_restrict_unprivileged_userns=0`");
}

const char *bwrap_offer(void)
{
	if (bwrap_check(&(struct error){0}) < 0) {
		bool would_work = !linux_is_too_old() && !restriction_in_force();

		return would_work ? "install bubblewrap and use --sandbox bwrap" : NULL;
	}
	AUTO_FREE char *problem = bwrap_sandbox_problem();

	return problem ? NULL : "use --sandbox bwrap";
}

static void add_file(struct launch *launch, const char *path, const char *mode, struct span bytes)
{
	AUTO_FREE char *fd = xformat("%d", launch_hand_bytes(launch, bytes));

	strvec_push_all(&launch->argv, STRINGS("--perms", mode, "--file", fd, path));
}

static void add_item(struct launch *launch, const struct view_item *item)
{
	switch (item->kind) {
	case VIEW_HOST:
		strvec_push_all(&launch->argv, STRINGS("--ro-bind", item->source, item->path));
		break;
	case VIEW_LINK:
		strvec_push_all(&launch->argv, STRINGS("--symlink", item->source, item->path));
		break;
	case VIEW_TEXT:
		add_file(launch, item->path, "0644", span_of(item->source));
		break;
	case VIEW_FOLDER:
		strvec_push_all(&launch->argv, STRINGS("--dir", item->path));
		break;
	}
}

int bwrap_begin(struct launch *launch, const struct view *view, size_t uid, size_t gid, struct error *err)
{
	AUTO_FREE char *program = find_bwrap(err);
	AUTO_FREE char *user = xformat("%zu", uid);
	AUTO_FREE char *group = xformat("%zu", gid);

	if (!program)
		return -1;
	strvec_push_all(&launch->argv,
			STRINGS(program, "--unshare-all", "--unshare-user", "--die-with-parent", "--as-pid-1",
				"--uid", user, "--gid", group, "--proc", "/proc", "--dev", "/dev"));
	EACH(item, view)
		add_item(launch, item);
	return 0;
}

static bool takes_attributes(int fd)
{
	return fsetxattr(fd, "user.assay", "", 0, 0) == 0;
}

/*
 * An overlay without privileges needs user attributes where it writes, or removing one of the tree's folders
 * fails. Before Linux 6.6 a tmpfs has none, so the changes go to the cache's disk instead.
 */
static int add_spill(struct boot *boot, const struct sandbox_options *options, struct error *err)
{
	AUTO_CLOSE int in_memory = memfd_create("trial", MFD_CLOEXEC);
	struct statfs disk;

	if (!options->spill && takes_attributes(in_memory))
		return 0;
	if (cache_scratch(&boot->spill, err) < 0)
		return -1;
	if (fstatfs(boot->spill.lock, &disk) == 0 && disk.f_type != OVERLAYFS_SUPER_MAGIC &&
	    disk.f_type != NFS_SUPER_MAGIC && disk.f_type != FUSE_SUPER_MAGIC &&
	    takes_attributes(boot->spill.lock))
		strvec_push_all(&boot->launch.argv, STRINGS("--bind", boot->spill.path, GUEST_SPILL));
	else if (!takes_attributes(in_memory))
		observer_notice(
			options->observer,
			"commands cannot remove the project's folders in this sandbox; that takes Linux 6.6, "
			"or XDG_CACHE_HOME on a plain local disk, or --sandbox microvm");
	return 0;
}

int bwrap_boot(struct boot *out, const struct boot_plan *plan, struct error *err)
{
	AUTO_BOOT boot = boot_prepare(plan, host_memory() * 3 / 4);
	struct strvec *argv = &boot.launch.argv;

	/* The guest is root of its own user namespace, where it may mount. Commands give that up. */
	if (bwrap_begin(&boot.launch, &plan->view, 0, 0, err) < 0 || add_spill(&boot, plan->options, err) < 0)
		return -1;
	for (size_t i = 0; i < plan->layers.len; i++) {
		strvec_push(argv, plan->layer_use == LAYER_BUILD ? "--bind" : "--ro-bind");
		strvec_push(argv, plan->layers.items[i]);
		strvec_pushf(argv, GUEST_LAYERS "/%zu", i);
	}
	add_file(&boot.launch, GUEST_PROGRAM, "0500", guest_program());
	strvec_push_all(argv, STRINGS("--cap-add", "ALL", GUEST_PROGRAM));
	/* Root's commands have no RLIMIT_NPROC, so their supervisor must be able to outrun a fork bomb. */
	boot.launch.urgent = true;
	if (boot_finish(&boot, plan, START_SECONDS, err) < 0) {
		if (err->kind == ERROR_HALTED)
			return -1;
		AUTO_FREE char *problem = bwrap_sandbox_problem();

		if (problem)
			return error_set(err, ERROR_FATAL, "%s; or use --sandbox microvm", problem);
		return error_set(err, ERROR_FATAL,
				 "the bwrap sandbox did not start: %s; use --sandbox microvm", err->message);
	}
	*out = TAKE(boot);
	return 0;
}
