#include "sandbox/seal.h"

#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#define SEAL_FILE "seal.json"
#define SEAL_FORMAT 1

static struct digest fingerprint(const char *folder, const char *label)
{
	AUTO_WALK *walk = walk_start(folder, WALK_SORTED);
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, span_of(label));
	for (const FTSENT *file; (file = walk_next(walk));) {
		if (file->fts_level == 0 || (file->fts_level == 1 && streq(file->fts_name, SEAL_FILE)))
			continue;
		int64_t facts[3] = {file->fts_info};

		if (file->fts_info == FTS_F) {
			facts[1] = file->fts_statp->st_size;
			facts[2] = file->fts_statp->st_mtime;
		}
		hasher_add(&hasher, span_of(file->fts_name));
		hasher_add(&hasher, (struct span){(const char *)facts, sizeof(facts)});
	}
	return hasher_finish(&hasher);
}

/* An archive keeps whole seconds only. Dated a second back, a file differs in time after any later write. */
static void backdate_files(const char *folder)
{
	AUTO_STRVEC names = {0};

	folder_list(&names, folder);
	EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", folder, *name);
		struct stat info;

		if (lstat(path, &info) == 0 && S_ISREG(info.st_mode))
			utimensat(AT_FDCWD, path,
				  (struct timespec[]){{0, UTIME_OMIT}, {info.st_mtime - 1, 0}}, 0);
	}
}

static int build_and_seal(void *context, const char *draft, struct error *err)
{
	const struct seal_maker *maker = context;
	AUTO_FREE char *path = xformat("%s/" SEAL_FILE, draft);
	AUTO_JSON *seal = cJSON_CreateObject();

	if (maker->build(maker->context, draft, err) < 0)
		return -1;
	backdate_files(draft);
	json_add_number(seal, "format", SEAL_FORMAT);
	json_add_text(seal, "fingerprint", fingerprint(draft, maker->label).hex);
	return json_save(path, seal, err);
}

/* 1 if it is whole, 0 if it is damaged, -1 if it is not ours to judge. */
static int inspect(const char *folder, const char *label, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" SEAL_FILE, folder);
	AUTO_BUF text = {0};
	AUTO_JSON *seal = NULL;

	if (file_read(&text, path, KIB, err) < 0 || json_parse(&seal, buf_span(&text), err) < 0)
		return 0;
	if (json_int(seal, "format", 0) > SEAL_FORMAT)
		return error_set(err, ERROR_FATAL, "a newer assay made %s; upgrade, or delete that folder",
				 folder);
	return streq(json_text(seal, "fingerprint"), fingerprint(folder, label).hex);
}

/* Unlike cache_discard, this does not yield to other holders: they have no use for the entry either. */
static int bury(const struct cache_entry *entry, struct error *err)
{
	AUTO(cache_discard) struct cache_entry grave = {0};
	struct stat held, named;

	if (cache_scratch(&grave, err) < 0)
		return -1;
	AUTO_FREE char *buried = xformat("%s/damaged", grave.path);
	bool replaced =
		fstat(entry->lock, &held) < 0 || stat(entry->path, &named) < 0 || held.st_ino != named.st_ino;

	if (!replaced && rename(entry->path, buried) < 0 && errno != ENOENT)
		return error_errno(err, ERROR_FATAL, "cannot remove the damaged %s", entry->path);
	return 0;
}

int seal_obtain(struct cache_entry *out, const char *path, const struct seal_maker *maker, struct error *err)
{
	AUTO_CACHE_ENTRY entry = {0};

	if (cache_hold(&entry, path)) {
		int whole = inspect(path, maker->label, err);

		if (whole < 0)
			return -1;
		if (whole) {
			*out = TAKE(entry);
			return 0;
		}
		if (bury(&entry, err) < 0)
			return -1;
	}
	return cache_obtain(out, path, build_and_seal, (void *)maker, maker->halt, err);
}
