#include "sandbox/microvm/parts.h"

#include "sandbox/microvm/kernel.h"
#include "sandbox/microvm/unpack.h"
#include "util/file.h"
#include "util/path.h"
#include "util/processor.h"
#include "util/regex.h"

#define FILE_LIMIT (512 * MIB)

/* Where a package may keep the image, and any file of a kernel's. The second names the kernel's release. */
#define IMAGE_PATH "/(?:boot/vmlinuz-[^/]+|lib/modules/[^/]+/vmlinuz(?:\\.unsigned)?)$"
#define RELEASE_IN_PATH "/(?:boot/vmlinuz-|lib/modules/)([^/]+)"

/* What has been learnt from the packages that were read so far. */
struct kernel_parts {
	const char *draft;
	char *release;
	struct buf built_in; /* the text of modules.builtin */
};

static void kernel_parts_release(struct kernel_parts *parts)
{
	free(parts->release);
	buf_release(&parts->built_in);
}

static int save(const char *draft, const char *name, struct span bytes, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", draft, name);

	return file_write(path, bytes, 0644, err);
}

/* A kernel that unpacks itself takes ten seconds over it under emulation, so that is done here, once. */
static int save_image(const char *draft, struct span image, struct error *err)
{
	AUTO_BUF bare = {0};

	if (unpack_bytes(&bare, processor_kernel_payload(image), err) == 0 &&
	    processor_kernel_boots(buf_span(&bare)))
		image = buf_span(&bare);
	else if (!processor_kernel_boots(image))
		return error_set(err, ERROR_FATAL, "its image is not a kernel for " PROCESSOR_NAME);
	return save(draft, KERNEL_IMAGE, image, err);
}

/* The driver whose module is at `path`, compressed or not; or NULL. */
static const struct driver *driver_at(const char *path)
{
	for (const struct driver *driver = kernel_drivers; driver->name; driver++) {
		struct span name = span_of(path_name(path));

		if (span_eat(&name, driver->name) && span_eat(&name, ".ko") &&
		    (!name.len || *name.data == '.'))
			return driver;
	}
	return NULL;
}

static int save_module(const char *draft, const struct driver *driver, struct span bytes, struct error *err)
{
	AUTO_FREE char *name = xformat("%s.ko", driver->name);
	AUTO_BUF module = {0};

	return unpack_bytes(&module, bytes, err) < 0 ? -1 : save(draft, name, buf_span(&module), err);
}

static int check_drivers(const char *draft, const struct buf *built_in, struct error *err)
{
	for (const struct driver *driver = kernel_drivers; driver->name; driver++) {
		AUTO_FREE char *module = xformat("%s/%s.ko", draft, driver->name);
		AUTO_FREE char *line = xformat("/%s.ko\n", driver->name);

		if (driver->essential && !file_exists(module) && !strstr(buf_text(built_in), line))
			return error_set(err, ERROR_FATAL, "it lacks the %s driver", driver->name);
	}
	return 0;
}

/* A module loads only into the kernel that it was built with. */
static int check_release(struct kernel_parts *parts, const char *path, struct error *err)
{
	AUTO_FREE char *release = regex_first(span_of(path), RELEASE_IN_PATH);

	if (!parts->release)
		parts->release = TAKE(release);
	else if (release && !streq(release, parts->release))
		return error_set(err, ERROR_FATAL,
				 "it holds parts of both %s and %s; keep the packages of one", parts->release,
				 release);
	return 0;
}

static int take_from_package(struct kernel_parts *parts, struct archive *files, const char *path,
			     struct error *err)
{
	const struct driver *driver = driver_at(path);
	bool is_list = streq(path_name(path), "modules.builtin");
	bool is_image = strstr(path, "vmlinuz") && regex_test(span_of(path), IMAGE_PATH);
	AUTO_BUF bytes = {0};

	if (!driver && !is_list && !is_image)
		return 0;
	if (check_release(parts, path, err) < 0 ||
	    unpack_entry(is_list ? &parts->built_in : &bytes, files, err) < 0)
		return -1;
	if (driver)
		return save_module(parts->draft, driver, buf_span(&bytes), err);
	return is_image ? save_image(parts->draft, buf_span(&bytes), err) : 0;
}

static int read_package(struct kernel_parts *parts, const char *package, const struct halt *halt,
			struct error *err)
{
	AUTO_BUF bytes = {0};
	AUTO_ARCHIVE *files = NULL;
	struct archive_entry *entry = NULL;

	if (file_read(&bytes, package, FILE_LIMIT, err) < 0 ||
	    unpack_package(&files, buf_span(&bytes), err) < 0)
		return error_set(err, ERROR_FATAL, "%s", err->message);
	for (int status; (status = archive_read_next_header(files, &entry)) != ARCHIVE_EOF;) {
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return unpack_failed(files, err);
		const char *path = archive_entry_pathname(entry);

		/* A link has no size, and only gives another name to a file that comes by itself. */
		if (halt_check(halt, err) < 0 ||
		    (path && archive_entry_size(entry) && take_from_package(parts, files, path, err) < 0))
			return -1;
	}
	return 0;
}

void parts_list_packages(struct strvec *out, const char *packages)
{
	AUTO_STRVEC names = {0};
	struct stat info;

	if (stat(packages, &info) < 0 || !S_ISDIR(info.st_mode))
		strvec_push(out, packages);
	folder_list(&names, packages);
	EACH(name, &names)
		if (ends_with(*name, ".deb"))
			strvec_pushf(out, "%s/%s", packages, *name);
}

int parts_from_packages(const char *draft, const char *packages, const struct halt *halt, struct error *err)
{
	AUTO(kernel_parts_release) struct kernel_parts parts = {draft};
	AUTO_FREE char *image = xformat("%s/" KERNEL_IMAGE, draft);
	AUTO_STRVEC files = {0};

	parts_list_packages(&files, packages);
	EACH(file, &files)
		if (read_package(&parts, *file, halt, err) < 0)
			return -1;
	if (!file_exists(image))
		return error_set(err, ERROR_FATAL, "it holds no vmlinuz");
	AUTO_FREE char *description = xformat("%s, from a package", parts.release);

	if (check_drivers(draft, &parts.built_in, err) < 0)
		return -1;
	return save(draft, KERNEL_DESCRIPTION, span_of(description), err);
}

static int read_from(struct buf *out, const char *folder, const char *name, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, name);

	return file_read(out, path, FILE_LIMIT, err);
}

int parts_from_host(const char *draft, const char *image, const char *modules, struct error *err)
{
	AUTO_FREE char *description = xformat("%s, the host's own", path_name(modules));
	AUTO_BUF listing = {0};
	AUTO_BUF built_in = {0};
	AUTO_BUF kernel = {0};

	if (file_read(&kernel, image, FILE_LIMIT, err) < 0 ||
	    read_from(&listing, modules, "modules.dep", err) < 0 ||
	    read_from(&built_in, modules, "modules.builtin", err) < 0)
		return -1;
	for (struct span rest = buf_span(&listing), line, field; span_next_line(&rest, &line);) {
		AUTO_FREE char *path = span_next(&line, ':', &field) ? span_dup(field) : xstrdup("");
		const struct driver *driver = driver_at(path);
		AUTO_BUF module = {0};

		if (driver && (read_from(&module, modules, path, err) < 0 ||
			       save_module(draft, driver, buf_span(&module), err) < 0))
			return -1;
	}
	if (check_drivers(draft, &built_in, err) < 0 ||
	    save(draft, KERNEL_DESCRIPTION, span_of(description), err) < 0)
		return -1;
	return save_image(draft, buf_span(&kernel), err);
}
