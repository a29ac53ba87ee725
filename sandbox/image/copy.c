#include "sandbox/image/copy.h"

#include "util/archive.h"
#include "util/path.h"
#include "util/walk.h"

#include <fnmatch.h>
#include <sys/mman.h>

#define COPY_NAME "localhost/assay-image"

/* Every image keeps these from its users, and no project needs them. */
static bool is_private_to_system(const char *path)
{
	static const char *const patterns[] = {"/etc/shadow*", "/etc/gshadow*", "/root/.*"};
	static const char *const folders[] = {"/var/cache",    "/var/log", "/var/lib/apt",
					      "/var/lib/dpkg", "/run",	   "/tmp"};

	for (size_t i = 0; i < COUNT(patterns); i++)
		if (fnmatch(patterns[i], path, FNM_PATHNAME) == 0)
			return true;
	for (size_t i = 0; i < COUNT(folders); i++)
		if (path_is_within(path, folders[i]))
			return true;
	return false;
}

bool image_hides_files(const char *root)
{
	AUTO_WALK *walk = walk_start(root, 0);
	size_t closed = 0; /* of the folders above the current file */

	for (const FTSENT *file; (file = walk_next(walk));) {
		const struct stat *info = file->fts_statp;
		mode_t needed = S_IROTH | (info->st_mode & S_IXUSR ? S_IXOTH : 0);
		bool is_closed = file->fts_level > 0 && (info->st_mode & needed) != needed;

		if (file->fts_info == FTS_D)
			closed += is_closed;
		else if (file->fts_info == FTS_DP)
			closed -= is_closed;
		else if ((closed || is_closed) && info->st_size &&
			 !is_private_to_system(file->fts_path + strlen(root)))
			return true;
	}
	return false;
}

static bool add_content(struct archive *tar, const char *path, size_t size)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		return false;
	bool is_written = archive_write_data(tar, bytes, size) == (la_ssize_t)size;

	munmap(bytes, size);
	return is_written;
}

static bool add_file(struct archive *tar, struct archive_entry_linkresolver *links, const FTSENT *file,
		     const char *name)
{
	struct archive_entry *entry = archive_entry_new(), *unused = NULL;
	char target[PATH_MAX] = "";

	archive_entry_copy_stat(entry, file->fts_statp);
	archive_entry_set_pathname(entry, name);
	archive_entry_set_uid(entry, 0);
	archive_entry_set_gid(entry, 0);
	archive_entry_set_perm(entry, streq(name, "tmp")		   ? 01777
				      : file->fts_statp->st_mode & S_IXUSR ? 0755
									   : 0644);
	if (readlink(file->fts_path, target, sizeof(target) - 1) > 0)
		archive_entry_set_symlink(entry, target);
	archive_entry_linkify(links, &entry, &unused);
	size_t size = file->fts_info == FTS_F ? (size_t)archive_entry_size(entry) : 0;
	bool is_added = archive_write_header(tar, entry) >= ARCHIVE_WARN &&
			(!size || add_content(tar, file->fts_path, size));

	archive_entry_free(entry);
	return is_added;
}

static int write_tar(const char *path, const char *root, const struct halt *halt, struct error *err)
{
	AUTO_ARCHIVE *tar = archive_write_new();
	AUTO_WALK *walk = walk_start(root, WALK_SORTED);
	struct archive_entry_linkresolver *links = archive_entry_linkresolver_new();
	bool is_well = archive_write_set_format_gnutar(tar) == ARCHIVE_OK &&
		       archive_write_open_filename(tar, path) == ARCHIVE_OK;

	archive_entry_linkresolver_set_strategy(links, archive_format(tar));
	for (const FTSENT *file; is_well && halt_check(halt, err) == 0 && (file = walk_next(walk));)
		if (file->fts_level > 0 && file->fts_info != FTS_DP)
			is_well = add_file(tar, links, file, file->fts_path + strlen(root) + 1);
	archive_entry_linkresolver_free(links);
	if (!is_well || archive_write_close(tar) != ARCHIVE_OK)
		return error_set(err, ERROR_FATAL, "cannot write %s: %s", path, archive_complaint(tar));
	return halt_check(halt, err);
}

int image_copy_to(const struct engine *engine, struct image *image, const struct sandbox_options *options,
		  struct error *err)
{
	AUTO(cache_discard) struct cache_entry scratch = {0};
	const struct halt *halt = options->halt;

	replace(&image->in_engine, xformat(COPY_NAME ":%s", image->digest.hex));
	if (engine_ask(NULL, engine, STRINGS("image", "inspect", image->in_engine), halt, err) == 0)
		return 0;
	if (engine_check_afresh(engine, halt, err) < 0 || cache_scratch(&scratch, err) < 0)
		return -1;
	AUTO_FREE char *tar = xformat("%s/root.tar", scratch.path);

	observer_progress(options->observer, "giving %s a copy of the image, as %s (once)", engine->title,
			  image->in_engine);
	if (write_tar(tar, image->root, halt, err) < 0)
		return -1;
	return engine_ask(NULL, engine, STRINGS("import", tar, image->in_engine), halt, err);
}
