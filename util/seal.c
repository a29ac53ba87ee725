#include "util/seal.h"

#include "util/file.h"
#include "util/walk.h"

#define FORMAT "seal 1 "
#define NAMES 16 /* how many names an entry may try */

static struct digest measure(const struct seal *seal, const char *folder)
{
	AUTO_WALK *walk = walk_start(folder, WALK_SORTED);
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, span_of(seal->label));
	for (const FTSENT *file; (file = walk_next(walk));) {
		const char *path = file->fts_path + strlen(folder);
		const struct stat *info = file->fts_statp;
		bool has_content = file->fts_info == FTS_F || (seal->strict && file->fts_info == FTS_SL);
		bool has_mode = seal->strict && (has_content || file->fts_info == FTS_D);
		int64_t facts[] = {
			file->fts_info,
			has_mode ? info->st_mode : 0,
			has_content ? info->st_size : 0,
			has_content ? info->st_mtim.tv_sec : 0,
			has_content && seal->strict ? info->st_mtim.tv_nsec : 0,
		};

		if (file->fts_info == FTS_DP || (*path && streq(path + 1, seal->file)))
			continue;
		hasher_add(&hasher, span_of(path));
		hasher_add(&hasher, (struct span){(const char *)facts, sizeof(facts)});
	}
	return hasher_finish(&hasher);
}

bool seal_check(struct digest *out, const struct seal *seal, const char *folder)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, seal->file);
	AUTO_BUF text = {0};

	if (file_read(&text, path, KIB, &(struct error){0}) < 0)
		return false;
	struct span stored = span_trim(buf_span(&text));

	*out = measure(seal, folder);
	return span_eat(&stored, FORMAT) && span_is(stored, out->hex);
}

bool seal_hold(struct cache_entry *out, const char *path, const struct seal *seal)
{
	if (cache_hold(out, path) && !seal_check(&(struct digest){0}, seal, path))
		cache_entry_release(out);
	return out->path;
}

/* Where only whole seconds count, a write in the second of the build would go unseen without this. */
static void backdate_top_files(const char *folder)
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

struct sealing {
	const struct seal_recipe *recipe;
	struct digest *digest;
	bool done;
};

static int build_and_seal(void *context, const char *draft, struct error *err)
{
	struct sealing *sealing = context;
	const struct seal_recipe *recipe = sealing->recipe;

	if (recipe->build(recipe->context, draft, err) < 0)
		return -1;
	if (!recipe->seal.strict)
		backdate_top_files(draft);
	*sealing->digest = measure(&recipe->seal, draft);
	sealing->done = true;
	AUTO_FREE char *path = xformat("%s/%s", draft, recipe->seal.file);
	AUTO_FREE char *text = xformat(FORMAT "%s\n", sealing->digest->hex);

	return file_write(path, span_of(text), 0644, err);
}

int seal_obtain(struct cache_entry *out, struct digest *digest, const char *path,
		const struct seal_recipe *recipe, struct error *err)
{
	struct digest unwanted;
	struct sealing sealing = {recipe, digest ? digest : &unwanted};

	/* Each name is tried twice: as it is found, and again once a damaged entry has been discarded. */
	for (int attempt = 0; attempt < 2 * NAMES; attempt++) {
		AUTO_FREE char *name = attempt < 2 ? xstrdup(path) : xformat("%s-%d", path, attempt / 2);

		if (cache_obtain(out, name, build_and_seal, &sealing, recipe->halt, err) < 0)
			return -1;
		if (sealing.done || seal_check(sealing.digest, &recipe->seal, name))
			return 0;
		cache_discard(out);
	}
	return error_set(err, ERROR_FATAL, "something keeps changing %s; remove it", path);
}
