#include "repo/gitdir.h"

#include "repo/plumbing.h"
#include "util/file.h"
#include "util/libgit2.h"

#include <git2.h>

#define OBJECTS ".git/objects"
#define SIGNATURE "assay <assay@localhost> %zu +0000"
#define EPOCH 946684800
/* About one path in this many starts a new pack. */
#define PACK_SPREAD 1024

/* Sizes and seconds are all that survives the way into a sandbox. */
static const char configuration[] = "[core]\n"
				    "\trepositoryformatversion = 0\n"
				    "\tfilemode = true\n"
				    "\tcheckStat = minimal\n"
				    "\ttrustctime = false\n"
				    "[gc]\n"
				    "\tauto = 0\n";

/* `ids` has a line for each object. The pack is named after them, so that the next commit can link it. */
static int write_pack(const struct gitdir *gitdir, struct draft *draft, struct span ids, struct error *err)
{
	AUTO_FREE char *objects = xformat("%s/" OBJECTS, draft->folder);
	AUTO_FREE char *prefix = xformat("%s/pack/new", objects);
	struct plumbing call = {
		.arguments = STRINGS("-c", "pack.writeReverseIndex=false", "-c", "pack.packSizeLimit=0", "-c",
				     "core.fsync=none", "pack-objects", "--quiet", "--window=0",
				     "--compression=1", "--delta-base-offset", prefix),
		.input = ids,
		.write_to = objects,
		.own_objects = true,
		.halt = gitdir->halt,
	};
	AUTO_FREE char *pack = xformat(OBJECTS "/pack/pack-%s.pack", digest_of(ids).hex);
	AUTO_FREE char *index = xformat(OBJECTS "/pack/pack-%s.idx", digest_of(ids).hex);
	int linked = draft_link(draft, pack, pack) + draft_link(draft, index, index);
	struct oid made;

	if (linked == 2)
		return 0;
	if (plumbing_oid(&made, gitdir->repo, &call, err) < 0)
		return -1;
	for (const char *const *name = STRINGS(pack, index); *name; name++) {
		AUTO_FREE char *from = xformat("%s-%s%s", prefix, made.hex, strrchr(*name, '.'));
		AUTO_FREE char *to = xformat("%s/%s", draft->folder, *name);

		if (rename(from, to) < 0)
			return error_errno(err, ERROR_FATAL, "cannot store %s", to);
	}
	return 0;
}

/* By the path alone (FNV-1a), so that an edit changes its own pack and no other. */
static bool starts_pack(const char *path)
{
	uint32_t hash = 2166136261U;

	for (; *path; path++)
		hash = (hash ^ (unsigned char)*path) * 16777619U;
	return (hash >> 8) % PACK_SPREAD == 0;
}

/* Base's files go in packs that change rarely. Its folders, and all that only head has, go in the last. */
static int write_packs(const struct gitdir *gitdir, struct draft *draft, const struct listing *sides[2],
		       struct error *err)
{
	AUTO_STRVEC known = {0};
	AUTO_BUF files = {0};
	AUTO_BUF rest = {0};

	EACH(entry, sides[SIDE_BASE]) {
		if (files.len && starts_pack(entry->path)) {
			if (write_pack(gitdir, draft, buf_span(&files), err) < 0)
				return -1;
			buf_set_len(&files, 0);
		}
		if (entry->mode != MODE_SUBMODULE)
			buf_printf(entry->mode == MODE_FOLDER ? &rest : &files, "%s\n", entry->id.hex);
		strvec_push(&known, entry->id.hex);
	}
	if (files.len && write_pack(gitdir, draft, buf_span(&files), err) < 0)
		return -1;
	strvec_sort(&known);
	EACH(entry, sides[SIDE_HEAD])
		if (entry->mode != MODE_SUBMODULE && !strvec_sorted_has(&known, entry->id.hex))
			buf_printf(&rest, "%s\n", entry->id.hex);
	buf_printf(&rest, "%s\n%s\n", gitdir->range->tree[SIDE_BASE].hex, gitdir->range->tree[SIDE_HEAD].hex);
	return write_pack(gitdir, draft, buf_span(&rest), err);
}

/* The made-up history, as it is written from its oldest commit on. */
struct history {
	git_odb *database;
	struct oid tip;
	size_t time;
	struct buf tags; /* as the file packed-refs has them */
};

static void history_release(struct history *history)
{
	git_odb_free(history->database);
	buf_release(&history->tags);
}

static int write_object(struct oid *out, const struct history *history, git_object_t type,
			const struct buf *text, struct error *err)
{
	git_oid id;

	if (git_odb_write(&id, history->database, text->data, text->len, type) < 0)
		return libgit2_failure(err, "cannot write the workspace's commits");
	git_oid_fmt(out->hex, &id);
	return 0;
}

static int add_commit(struct history *history, const struct oid *tree, const char *subject, struct error *err)
{
	size_t time = history->time++;
	AUTO_BUF text = {0};

	buf_printf(&text, "tree %s\n", tree->hex);
	if (*history->tip.hex)
		buf_printf(&text, "parent %s\n", history->tip.hex);
	buf_printf(&text, "author " SIGNATURE "\ncommitter " SIGNATURE "\n\n%s\n", time, time, subject);
	return write_object(&history->tip, history, GIT_OBJECT_COMMIT, &text, err);
}

static int add_tag(struct history *history, const struct tag *tag, struct error *err)
{
	struct oid target = history->tip;
	AUTO_BUF text = {0};

	buf_printf(&text, "object %s\ntype commit\ntag %s\ntagger " SIGNATURE "\n\n%s\n", target.hex,
		   tag->name, history->time, tag->name);
	if (tag->annotated && write_object(&target, history, GIT_OBJECT_TAG, &text, err) < 0)
		return -1;
	buf_printf(&history->tags, "%s refs/tags/%s\n", target.hex, tag->name);
	return 0;
}

/* A tag that lies before the side gets a commit of its own, so that the side does not pass for a release. */
static int add_side(struct history *history, const struct gitdir *gitdir, enum side side, struct error *err)
{
	const struct oid *trees = gitdir->range->tree;

	EACH(tag, gitdir->tags)
		if (tag->side == side && tag->distance &&
		    (add_commit(history, &trees[SIDE_BASE], tag->name, err) < 0 ||
		     add_tag(history, tag, err) < 0))
			return -1;
	if (add_commit(history, &trees[side], side_name(side), err) < 0)
		return -1;
	EACH(tag, gitdir->tags)
		if (tag->side == side && !tag->distance && add_tag(history, tag, err) < 0)
			return -1;
	return 0;
}

static int write_commits(const struct gitdir *gitdir, const struct draft *draft, struct error *err)
{
	AUTO_FREE char *objects = xformat("%s/" OBJECTS, draft->folder);
	AUTO(history_release) struct history history = {.time = EPOCH};

	if (git_odb_open(&history.database, objects) < 0)
		return libgit2_failure(err, "cannot open the workspace's objects");
	for (enum side side = SIDE_BASE; side <= SIDE_HEAD; side++) {
		if (add_side(&history, gitdir, side, err) < 0)
			return -1;
		AUTO_FREE char *ref = xformat(".git/refs/heads/%s", side_name(side));
		AUTO_FREE char *line = xformat("%s\n", history.tip.hex);

		if (draft_write(draft, ref, span_of(line), false, err) < 0)
			return -1;
	}
	return draft_write(draft, ".git/packed-refs", buf_span(&history.tags), false, err);
}

static void index_release(git_index **index)
{
	git_index_free(*index);
}

/* With each file's size and time, or else every `git status` in the sandbox would read the whole tree. */
static int write_index(const struct gitdir *gitdir, const struct draft *draft, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/.git/index", draft->folder);
	AUTO(index_release) git_index *index = NULL;

	if (git_index_open(&index, path) < 0)
		return libgit2_failure(err, "cannot make the workspace's index");
	EACH(entry, gitdir->listing) {
		AUTO_FREE char *file = xformat("%s/%s", gitdir->files, entry->path);
		struct stat info = {0};

		if (entry->mode == MODE_FOLDER)
			continue;
		lstat(file, &info);
		git_index_entry item = {.path = entry->path,
					.mode = entry->mode,
					.file_size = (uint32_t)info.st_size,
					.mtime.seconds = (int32_t)info.st_mtime};

		git_oid_fromstr(&item.id, entry->id.hex);
		/* libgit2 refuses a few names that only Windows forbids; git then calls those untracked. */
		git_index_add(index, &item);
	}
	return git_index_write(index) < 0 ? libgit2_failure(err, "cannot write the workspace's index") : 0;
}

int gitdir_write(void *gitdir, struct draft *draft, struct error *err)
{
	const struct gitdir *plan = gitdir;
	enum side other = plan->side == SIDE_BASE ? SIDE_HEAD : SIDE_BASE;
	AUTO_FREE char *packs = xformat("%s/" OBJECTS "/pack", draft->folder);
	AUTO_FREE char *refs = xformat("%s/.git/refs/heads", draft->folder);
	AUTO_FREE char *head = xformat("ref: refs/heads/%s\n", side_name(plan->side));
	AUTO_LISTING listing = {0};
	const struct listing *sides[2] = {&listing, &listing};

	sides[plan->side] = plan->listing;
	if (tree_list(&listing, plan->repo, &plan->range->tree[other], err) < 0 ||
	    listing_fetch(plan->repo, &listing, plan->halt, err) < 0 || folder_make(packs, err) < 0 ||
	    folder_make(refs, err) < 0 || write_commits(plan, draft, err) < 0 ||
	    write_packs(plan, draft, sides, err) < 0 || write_index(plan, draft, err) < 0 ||
	    draft_write(draft, ".git/config", span_of(configuration), false, err) < 0)
		return -1;
	return draft_write(draft, ".git/HEAD", span_of(head), false, err);
}
