#include "sandbox/microvm/parts.h"

#include "sandbox/microvm/kernel.h"
#include "sandbox/microvm/unpack.h"
#include "util/file.h"
#include "util/path.h"

#define FILE_LIMIT (512 * MIB)

/* Fields of a bzImage, from the x86 boot protocol. */
#define SECTOR 512
#define SETUP_SECTORS_AT 0x1f1
#define MAGIC_AT 0x202
#define PAYLOAD_OFFSET_AT 0x248
#define PAYLOAD_LENGTH_AT 0x24c

/* The type and name of the ELF note that gives a PVH entry point, which QEMU needs to boot a bare kernel. */
#define PVH_NOTE "\x12\0\0\0Xen"

static int save(const char *draft, const char *name, struct span bytes, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", draft, name);

	return file_write(path, bytes, 0644, err);
}

static uint32_t number_at(struct span image, size_t offset)
{
	uint32_t number = 0;

	memcpy(&number, image.data + offset, sizeof(number));
	return number;
}

/* A kernel that unpacks itself takes ten seconds over it under emulation, so that is done here, once. */
static int save_image(const char *draft, struct span image, struct error *err)
{
	AUTO_BUF bare = {0};

	if (image.len < 2 * SECTOR || !span_starts(span_skip(image, MAGIC_AT), "HdrS"))
		return error_set(err, ERROR_FATAL, "its image is not an x86 kernel");
	size_t start =
		((uint8_t)image.data[SETUP_SECTORS_AT] + 1U) * SECTOR + number_at(image, PAYLOAD_OFFSET_AT);
	/* The last four bytes hold the unpacked size. */
	struct span payload = span_head(span_skip(image, start), number_at(image, PAYLOAD_LENGTH_AT) - 4);
	bool boots_bare = unpack_bytes(&bare, payload, err) == 0 && span_starts(buf_span(&bare), "\177ELF") &&
			  span_has(buf_span(&bare), (struct span){PVH_NOTE, sizeof(PVH_NOTE)});

	return save(draft, KERNEL_IMAGE, boots_bare ? buf_span(&bare) : image, err);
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

static int take_from_package(const char *draft, struct archive *files, const char *path, struct buf *built_in,
			     struct error *err)
{
	const struct driver *driver = driver_at(path);
	struct span release = span_of(path);
	AUTO_BUF bytes = {0};

	if (streq(path_name(path), "modules.builtin"))
		return unpack_entry(built_in, files, err);
	if (!driver && !span_eat(&release, "./boot/vmlinuz-"))
		return 0;
	if (unpack_entry(&bytes, files, err) < 0)
		return -1;
	if (driver)
		return save_module(draft, driver, buf_span(&bytes), err);
	AUTO_FREE char *description = xformat("%.*s, from a package", SPAN_ARGS(release));

	if (save(draft, KERNEL_DESCRIPTION, span_of(description), err) < 0)
		return -1;
	return save_image(draft, buf_span(&bytes), err);
}

static int read_package(const char *draft, const char *package, struct buf *built_in, const struct halt *halt,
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

		if (halt_check(halt, err) < 0 ||
		    (path && take_from_package(draft, files, path, built_in, err) < 0))
			return -1;
	}
	return 0;
}

int parts_from_packages(const char *draft, const char *const *packages, const struct halt *halt,
			struct error *err)
{
	AUTO_FREE char *image = xformat("%s/" KERNEL_IMAGE, draft);
	AUTO_BUF built_in = {0};

	for (; *packages; packages++)
		if (read_package(draft, *packages, &built_in, halt, err) < 0)
			return -1;
	if (!file_exists(image))
		return error_set(err, ERROR_FATAL, "it holds no boot/vmlinuz");
	return check_drivers(draft, &built_in, err);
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
