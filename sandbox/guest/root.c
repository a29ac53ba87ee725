#include "sandbox/guest/root.h"

#include "sandbox/guest/merge.h"
#include "sandbox/guest/mounts.h"
#include "sandbox/guest/workspace.h"
#include "util/file.h"

#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>

static int make_devices(struct error *err)
{
	static const char *const devices[] = {"null", "zero", "full", "random", "urandom", "tty"};
	static const char *const links[][2] = {
		{"/proc/self/fd", JOB_ROOT "/dev/fd"},	     {"/proc/self/fd/0", JOB_ROOT "/dev/stdin"},
		{"/proc/self/fd/1", JOB_ROOT "/dev/stdout"}, {"/proc/self/fd/2", JOB_ROOT "/dev/stderr"},
		{"pts/ptmx", JOB_ROOT "/dev/ptmx"},
	};

	if (mount_new("tmpfs", JOB_ROOT "/dev", 0, "mode=755", err) < 0 ||
	    folder_make(JOB_ROOT "/dev/pts", err) < 0 || folder_make(JOB_ROOT "/dev/shm", err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT(devices); i++) {
		AUTO_FREE char *source = xformat("/dev/%s", devices[i]);
		AUTO_FREE char *target = xformat(JOB_ROOT "%s", source);

		/* Read-only still lets a device be written to, but not its owner change its mode. */
		if (mount_bind(source, target, err) < 0 || mount_make_read_only(target, err) < 0)
			return -1;
	}
	for (size_t i = 0; i < COUNT(links); i++)
		if (symlink(links[i][0], links[i][1]) < 0)
			return error_errno(err, ERROR_FATAL, "cannot make %s", links[i][1]);
	return mount_make_read_only(JOB_ROOT "/dev", err);
}

/* When assay runs as root, commands own these files, for all that they have no capabilities. */
static void find_private_proc(struct strvec *out)
{
	AUTO_STRVEC names = {0};

	folder_list(&names, "/proc");
	EACH(name, &names) {
		AUTO_FREE char *path = xformat("/proc/%s", *name);
		struct stat info;

		if (!isdigit((unsigned char)**name) && lstat(path, &info) == 0 && S_ISREG(info.st_mode) &&
		    (!(info.st_mode & S_IROTH) || streq(*name, "keys")))
			strvec_push(out, *name);
	}
}

int root_prepare(struct guest *guest, struct error *err)
{
	find_private_proc(&guest->private_proc);
	if (file_exists(GUEST_IMAGE)
		    ? merge_with_image(&guest->config, err) < 0
		    : mount_bind(GUEST_VIEW, JOB_ROOT, err) < 0 || mount_make_read_only(JOB_ROOT, err) < 0)
		return -1;
	return make_devices(err);
}

static int mount_proc(const struct guest *guest, struct error *err)
{
	/* The supervisor keeps a writable one, outside the command's root. */
	if (mount_new("proc", "/proc", MS_NODEV | MS_NOEXEC, NULL, err) < 0 ||
	    mount_bind("/proc", JOB_ROOT "/proc", err) < 0 || mount_make_read_only(JOB_ROOT "/proc", err) < 0)
		return -1;
	EACH(name, &guest->private_proc) {
		AUTO_FREE char *path = xformat(JOB_ROOT "/proc/%s", *name);

		if (mount_bind(JOB_ROOT "/dev/null", path, err) < 0)
			return -1;
	}
	return 0;
}

/* Each job gets a copy of its own, so that it can give names to the services that it starts. */
static int copy_hosts(const struct config *config, struct error *err)
{
	AUTO_BUF text = {0};

	if (file_read(&text, JOB_ROOT "/etc/hosts", 8 * MIB, err) < 0 ||
	    mount_new("tmpfs", "/copies", MS_NODEV | MS_NOEXEC, "size=16m", err) < 0 ||
	    file_write("/copies/hosts", buf_span(&text), 0644, err) < 0)
		return -1;
	if (chown("/copies/hosts", (uid_t)config->uid, (gid_t)config->gid) < 0)
		return error_errno(err, ERROR_FATAL, "cannot give /etc/hosts to the command");
	return mount_bind("/copies/hosts", JOB_ROOT "/etc/hosts", err);
}

/* A container has the name already, and its engine may not let it be set. */
static int start_network(const struct guest *guest, struct error *err)
{
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};

	if (ioctl(fd, SIOCSIFFLAGS, &loopback) < 0 ||
	    (!guest->is_container && sethostname(GUEST_HOST_NAME, strlen(GUEST_HOST_NAME)) < 0))
		return error_errno(err, ERROR_FATAL, "cannot start the loopback network");
	return 0;
}

int root_complete(const struct guest *guest, const char *workspace, struct error *err)
{
	for (const struct workspace_area *area = workspace_areas; area->name; area++) {
		AUTO_FREE char *source = xformat("%s/%s", workspace, area->name);
		AUTO_FREE char *target = xformat(JOB_ROOT "%s", area->path);

		if (mount_bind(source, target, err) < 0)
			return -1;
	}
	if (mount_new("devpts", JOB_ROOT "/dev/pts", MS_NOEXEC, "newinstance,ptmxmode=666,max=256", err) <
		    0 ||
	    mount_proc(guest, err) < 0 || copy_hosts(&guest->config, err) < 0)
		return -1;
	return start_network(guest, err);
}
