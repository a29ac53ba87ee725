#include "sandbox/microvm/initramfs.h"

#include "sandbox/microvm/kernel.h"
#include "sandbox/program.h"
#include "util/archive.h"
#include "util/file.h"
#include "util/path.h"
#include "util/walk.h"

#define FILE_LIMIT (512 * MIB)
#define FREE_SLOTS 23 /* for exports and layers: the serial ports take one of at least 24 virtio slots */

struct packer {
	struct archive *archive;
	struct strvec folders; /* made so far */
	struct strvec *exports;
	size_t export_limit;
};

/* `content` is a link's target, or a file's bytes. Writing to memory cannot fail. */
static void pack(struct packer *packer, const char *path, mode_t mode, struct span content)
{
	AUTO_FREE char *parent = span_dup(path_folder(path));
	AUTO_FREE char *target = S_ISLNK(mode) ? span_dup(content) : NULL;
	struct archive_entry *entry = archive_entry_new();

	if (*parent && !strvec_has(&packer->folders, parent))
		pack(packer, parent, S_IFDIR | 0755, span_of(""));
	if (S_ISDIR(mode))
		strvec_push(&packer->folders, path);
	archive_entry_set_pathname(entry, path + 1);
	archive_entry_set_mode(entry, mode);
	archive_entry_set_nlink(entry, 1);
	archive_entry_set_symlink(entry, target);
	archive_entry_set_size(entry, S_ISREG(mode) ? (la_int64_t)content.len : 0);
	archive_write_header(packer->archive, entry);
	if (S_ISREG(mode))
		archive_write_data(packer->archive, content.data, content.len);
	archive_entry_free(entry);
}

static int pack_copy(struct packer *packer, const char *path, const char *source, struct error *err)
{
	AUTO_BUF bytes = {0};

	if (file_read(&bytes, source, FILE_LIMIT, err) < 0)
		return error_set(err, ERROR_FATAL, "%s", err->message);
	pack(packer, path, S_IFREG | (access(source, X_OK) == 0 ? 0755 : 0644), buf_span(&bytes));
	return 0;
}

static int pack_tree(struct packer *packer, const struct view_item *item, struct error *err)
{
	AUTO_WALK *walk = walk_start(item->source, WALK_FOLLOW_ROOT);
	int result = 0;

	if (!walk)
		return error_errno(err, ERROR_FATAL, "cannot read %s", item->source);
	for (const FTSENT *file; result == 0 && (file = walk_next(walk));) {
		AUTO_FREE char *path = xformat("%s%s", item->path, file->fts_path + strlen(item->source));
		char target[PATH_MAX] = "";

		if (file->fts_info == FTS_D)
			pack(packer, path, S_IFDIR | 0755, span_of(""));
		else if (file->fts_info == FTS_F)
			result = pack_copy(packer, path, file->fts_path, err);
		else if (readlink(file->fts_path, target, sizeof(target) - 1) > 0)
			pack(packer, path, S_IFLNK | 0777, span_of(target));
	}
	return result;
}

static void pack_export(struct packer *packer, const char *path, const char *source)
{
	AUTO_FREE char *tag = xformat(GUEST_EXPORTS "/%zu", packer->exports->len);

	pack(packer, path, S_IFDIR | 0755, span_of(""));
	pack(packer, tag, S_IFLNK | 0777, span_of(path));
	strvec_push(packer->exports, source);
}

static int pack_item(struct packer *packer, const struct view_item *item, struct error *err)
{
	struct stat info;

	if (item->kind != VIEW_HOST) {
		pack(packer, item->path, view_item_mode(item), span_of(item->source));
		return 0;
	}
	/* A file cannot be exported alone, and /etc has many small folders. */
	if (stat(item->source, &info) < 0 || !S_ISDIR(info.st_mode) ||
	    starts_with(item->path, GUEST_VIEW "/etc/"))
		return pack_tree(packer, item, err);
	if (packer->exports->len == packer->export_limit)
		return error_set(
			err, ERROR_INPUT,
			"without bubblewrap the microVM can show only %zu folders; mount fewer, or install bubblewrap",
			packer->export_limit);
	pack_export(packer, item->path, item->source);
	return 0;
}

static int pack_drivers(struct packer *packer, const char *kernel, bool has_disk, struct error *err)
{
	for (const struct driver *driver = kernel_drivers; driver->name; driver++) {
		AUTO_FREE char *source = xformat("%s/%s.ko", kernel, driver->name);
		AUTO_FREE char *path = xformat(GUEST_MODULES "/%02td", driver - kernel_drivers);

		if ((has_disk || !driver->for_disk) && file_exists(source) &&
		    pack_copy(packer, path, source, err) < 0)
			return -1;
	}
	return 0;
}

static void packer_release(struct packer *packer)
{
	archive_release(&packer->archive);
	strvec_release(&packer->folders);
}

int initramfs_make(struct buf *out, struct strvec *exports, const char *kernel, const struct boot_plan *plan,
		   bool confined, struct error *err)
{
	AUTO(packer_release)
	struct packer packer = {.archive = archive_write_new(),
				.exports = exports,
				.export_limit = FREE_SLOTS - plan->layers.len};

	archive_write_set_format_cpio_newc(packer.archive);
	archive_open_buf(packer.archive, out);
	pack(&packer, GUEST_PROGRAM, S_IFREG | 0500, guest_program());
	if (pack_drivers(&packer, kernel, plan->layers.len, err) < 0)
		return -1;
	if (confined) {
		pack_export(&packer, GUEST_SHARE, GUEST_SHARE);
		return 0;
	}
	EACH(item, &plan->view)
		if (pack_item(&packer, item, err) < 0)
			return -1;
	return 0;
}
