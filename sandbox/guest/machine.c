#include "sandbox/guest/machine.h"

#include "sandbox/guest/mounts.h"
#include "util/file.h"
#include "util/path.h"

#include <linux/random.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#define PORT_WAIT_SECONDS 20
#define NANOSECONDS 1000000000

static bool load_module(const char *name)
{
	AUTO_FREE char *path = xformat(GUEST_MODULES "/%s", name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return syscall(SYS_finit_module, fd, "", 0) == 0 && unlink(path) == 0;
}

/* Kernels differ in which module needs which, so those that fail are tried again while others load. */
static void load_modules(void)
{
	for (bool progress = true; progress;) {
		AUTO_STRVEC names = {0};

		progress = false;
		folder_list(&names, GUEST_MODULES);
		EACH(name, &names)
			progress |= load_module(*name);
	}
}

/* A port appears some time after its driver, and reads as closed until QEMU has said that it is not. */
static int open_port(int *out, int number, struct error *err)
{
	double deadline = clock_seconds() + PORT_WAIT_SECONDS;
	struct pollfd port = {.fd = -1, .events = POLLOUT};

	while (clock_seconds() < deadline) {
		AUTO_STRVEC names = {0};
		AUTO_FREE char *suffix = xformat("p%d", number);

		folder_list(&names, "/dev");
		EACH(name, &names) {
			AUTO_FREE char *path = xformat("/dev/%s", *name);

			if (port.fd < 0 && starts_with(*name, "vport") && ends_with(*name, suffix))
				port.fd = open(path, O_RDWR | O_CLOEXEC);
		}
		if (poll(&port, 1, 0) > 0 && port.revents == POLLOUT) {
			*out = port.fd;
			return 0;
		}
		poll(NULL, 0, 5);
	}
	return error_set(err, ERROR_FATAL, "virtio port %d did not open", number);
}

int machine_boot(struct guest *guest, struct error *err)
{
	if (mount_new("devtmpfs", "/dev", 0, NULL, err) < 0 ||
	    mount_new("sysfs", "/sys", MS_RDONLY | MS_NODEV | MS_NOEXEC, NULL, err) < 0 ||
	    mount_new("proc", "/proc", MS_NODEV | MS_NOEXEC, NULL, err) < 0)
		return -1;
	load_modules();
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){65536, 524288});
	setpriority(PRIO_PROCESS, 0, -NZERO);
	/* Some distributions' kernels keep user namespaces from ordinary users. */
	setting_write(AT_FDCWD, "/proc/sys/kernel/unprivileged_userns_clone", "1");
	setting_write(AT_FDCWD, "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0");
	return open_port(&guest->channel, 1, err) < 0 ? -1 : open_port(&guest->relay, 2, err);
}

static int seed_random(struct span seed, struct error *err)
{
	AUTO_CLOSE int fd = open("/dev/urandom", O_WRONLY | O_CLOEXEC);
	AUTO_FREE struct rand_pool_info *pool = xalloc(1, sizeof(*pool) + seed.len);

	pool->buf_size = (int)seed.len;
	pool->entropy_count = pool->buf_size * CHAR_BIT;
	memcpy(pool->buf, seed.data, seed.len);
	if (ioctl(fd, RNDADDENTROPY, pool) < 0 || ioctl(fd, RNDRESEEDCRNG) < 0)
		return error_errno(err, ERROR_FATAL, "cannot seed the random numbers");
	return 0;
}

static int mount_exports(struct error *err)
{
	AUTO_STRVEC tags = {0};

	folder_list(&tags, GUEST_EXPORTS);
	EACH(tag, &tags) {
		AUTO_FREE char *link = xformat(GUEST_EXPORTS "/%s", *tag);

		if (mount(*tag, link, "9p", MS_RDONLY | MS_NOSUID | MS_NODEV,
			  "trans=virtio,version=9p2000.L,cache=loose,msize=512000,access=any") < 0)
			return error_errno(err, ERROR_FATAL, "cannot mount the host's folders");
	}
	return 0;
}

/* A disk's serial number is the number of the layer on it. */
static int mount_layer(const struct config *config, size_t disk, struct error *err)
{
	unsigned long flags = MS_NOSUID | MS_NODEV | MS_NOATIME;
	AUTO_FREE char *device = xformat("/dev/vd%c", 'a' + (int)disk);
	AUTO_FREE char *attribute = xformat("/sys/block/%s/serial", path_name(device));
	AUTO_BUF serial = {0};

	if (file_read(&serial, attribute, 4 * KIB, err) < 0)
		return -1;
	AUTO_FREE char *target = xformat(GUEST_LAYERS "/%s", buf_text(&serial));

	if (config->layer_use == LAYER_READ)
		flags |= MS_RDONLY;
	if (folder_make(target, err) < 0)
		return -1;
	if (mount(device, target, "ext4", flags, "noinit_itable") < 0)
		return error_errno(err, ERROR_FATAL, "cannot mount the set-up layer");
	return 0;
}

int machine_configure(const struct config *config, struct error *err)
{
	if (seed_random(buf_span(&config->seed), err) < 0 || mount_exports(err) < 0)
		return -1;
	for (size_t disk = 0; disk < config->layer_count; disk++)
		if (mount_layer(config, disk, err) < 0)
			return -1;
	/*
	 * The host keeps only the console's first words, and warnings about jobs must not crowd out a panic.
	 */
	setting_write(AT_FDCWD, "/proc/sys/kernel/printk", "1");
	return 0;
}

void machine_catch_up(size_t now_ns)
{
	struct timespec ours, theirs = {(time_t)(now_ns / NANOSECONDS), (long)(now_ns % NANOSECONDS)};

	clock_gettime(CLOCK_REALTIME, &ours);
	if ((size_t)ours.tv_sec * NANOSECONDS + (size_t)ours.tv_nsec < now_ns)
		clock_settime(CLOCK_REALTIME, &theirs);
}
