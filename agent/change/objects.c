#include "agent/change/objects.h"

#include "agent/change/plumbing.h"
#include "util/cache.h"
#include "util/parallel.h"

#include <git2.h>
#include <limits.h>
#include <strings.h>

struct objects {
	struct task start;
	pthread_mutex_t opening, fetching;
	git_odb *database;
	git_repository *wrapper; /* has no folder: it only parses and caches trees */
	struct cache_entry own;
};

void listing_release(struct listing *listing)
{
	EACH(entry, listing)
		free(entry->path);
	free(TAKE(*listing).items);
}

void oids_release(struct oids *oids)
{
	free(TAKE(*oids).items);
}

bool entry_is_file(const struct entry *entry)
{
	return entry->mode == MODE_FILE || entry->mode == MODE_PROGRAM;
}

const char *entry_kind(const struct entry *entry)
{
	switch (entry->mode) {
	case MODE_FOLDER:
		return "a folder";
	case MODE_LINK:
		return "a symbolic link";
	case MODE_SUBMODULE:
		return "a submodule";
	default:
		return "a file";
	}
}

int libgit2_failure(struct error *err, const char *what)
{
	const git_error *last = git_error_last();

	return error_set(err, ERROR_FATAL, "%s: %s", what, last ? last->message : "libgit2 gave no reason");
}

static void initialise_libgit2(void)
{
	git_libgit2_init();
	/* Git does not hash what it reads either; zlib's checksum already catches damage. */
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
}

static void start_libgit2(void *unused)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	(void)unused;
	pthread_once(&once, initialise_libgit2);
}

struct objects *objects_start(void)
{
	struct objects *objects = xalloc(1, sizeof(*objects));

	pthread_mutex_init(&objects->opening, NULL);
	pthread_mutex_init(&objects->fetching, NULL);
	task_start(&objects->start, start_libgit2, NULL);
	return objects;
}

void objects_release(struct objects **objects)
{
	task_wait(&(*objects)->start);
	git_repository_free((*objects)->wrapper);
	git_odb_free((*objects)->database);
	cache_entry_release(&(*objects)->own);
	free(TAKE(*objects));
}

static int open_database(struct repo *repo, struct error *err)
{
	struct objects *objects = repo->objects;
	LOCKED(&objects->opening);

	if (objects->wrapper)
		return 0;
	task_wait(&objects->start);
	if ((!objects->database && git_odb_open(&objects->database, repo->objects_folder) < 0) ||
	    git_repository_wrap_odb(&objects->wrapper, objects->database) < 0)
		return libgit2_failure(err, "cannot open the repository's objects");
	for (struct span rest = span_of(repo->alternates), field; span_next(&rest, ':', &field);) {
		AUTO_FREE char *folder = span_dup(field);

		git_odb_add_disk_alternate(objects->database, folder);
	}
	return 0;
}

int objects_ready(struct repo *repo, struct error *err)
{
	struct objects *objects = repo->objects;

	if (open_database(repo, err) < 0)
		return -1;
	LOCKED(&objects->opening);

	if (!objects->own.path && cache_hold(&objects->own, repo->own_objects) &&
	    git_odb_add_disk_alternate(objects->database, repo->own_objects) < 0)
		return libgit2_failure(err, "cannot open the objects in the cache");
	return 0;
}

static git_oid raw_id(const struct oid *id)
{
	git_oid raw = {0};

	git_oid_fromstr(&raw, id->hex);
	return raw;
}

static bool exists(const struct repo *repo, const struct oid *id)
{
	git_oid raw = raw_id(id);

	return git_odb_exists_ext(repo->objects->database, &raw, GIT_ODB_LOOKUP_NO_REFRESH) == 1 ||
	       streq(id->hex, EMPTY_TREE);
}

bool object_is_here(struct repo *repo, const struct oid *id)
{
	return open_database(repo, &(struct error){0}) == 0 && exists(repo, id);
}

/* The remote that promised a partial clone's missing objects, or NULL. */
static char *find_promisor(const struct repo *repo)
{
	AUTO_STRVEC entries = {0};

	plumbing_config(&entries, repo, "^(remote\\..*\\.promisor|extensions\\.partialclone)$",
			&(struct error){0});
	EACH(entry, &entries) {
		struct span text = span_of(*entry);

		if (span_eat(&text, "extensions.partialclone\n"))
			return span_dup(text);
		if (span_eat(&text, "remote.") && span_ends(text, ".promisor\ntrue"))
			return span_dup(span_head(text, text.len - strlen(".promisor\ntrue")));
	}
	return NULL;
}

int objects_fetch(struct repo *repo, const struct oids *ids, const struct halt *halt, struct error *err)
{
	AUTO_BUF missing = {0};

	if (objects_ready(repo, err) < 0)
		return -1;
	LOCKED(&repo->objects->fetching);

	git_odb_refresh(repo->objects->database);
	EACH(id, ids)
		if (!exists(repo, id))
			buf_printf(&missing, "%s\n", id->hex);
	if (!missing.len)
		return 0;
	AUTO_FREE char *remote = find_promisor(repo);

	if (!remote)
		return error_set(err, ERROR_FATAL,
				 "the object %.40s is missing from the repository; `git fsck` will say more",
				 missing.data);
	/* The command that git itself runs for a missing object, without its housekeeping. */
	struct plumbing call = {
		.arguments =
			STRINGS("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags",
				"--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc",
				"--no-write-commit-graph", "--filter=blob:none", "--stdin", "--", remote),
		.input = buf_span(&missing),
		.halt = halt,
	};

	if (plumbing_output(NULL, repo, &call, err) < 0)
		return error_set(err, err->kind,
				 "this partial clone lacks files that the review needs, and %s; "
				 "try again when '%s' can be reached",
				 err->message, remote);
	git_odb_refresh(repo->objects->database);
	return 0;
}

int listing_fetch(struct repo *repo, const struct listing *listing, const struct halt *halt,
		  struct error *err)
{
	AUTO_OIDS ids = {0};

	EACH(entry, listing)
		if (entry_is_file(entry) || entry->mode == MODE_LINK)
			*PUSH(&ids) = entry->id;
	return objects_fetch(repo, &ids, halt, err);
}

static int require(git_oid *raw, struct repo *repo, const struct oid *id, struct error *err)
{
	*raw = raw_id(id);
	if (open_database(repo, err) < 0)
		return -1;
	return exists(repo, id) ? 0 : objects_fetch(repo, &(struct oids){(struct oid[]){*id}, 1}, NULL, err);
}

int object_size(size_t *out, struct repo *repo, const struct oid *id, struct error *err)
{
	git_oid raw;
	git_object_t type;

	if (require(&raw, repo, id, err) < 0)
		return -1;
	if (git_odb_read_header(out, &type, repo->objects->database, &raw) < 0)
		return libgit2_failure(err, "cannot read a git object");
	return 0;
}

int object_read(struct buf *out, struct repo *repo, const struct oid *id, struct error *err)
{
	git_oid raw;
	git_odb_object *object = NULL;

	if (require(&raw, repo, id, err) < 0)
		return -1;
	if (git_odb_read(&object, repo->objects->database, &raw) < 0)
		return libgit2_failure(err, "cannot read a git object");
	buf_add(out, (struct span){git_odb_object_data(object), git_odb_object_size(object)});
	git_odb_object_free(object);
	return 0;
}

static void tree_release(git_tree **tree)
{
	git_tree_free(*tree);
}

static int tree_open(git_tree **out, struct repo *repo, const struct oid *id, struct error *err)
{
	git_oid raw;

	if (require(&raw, repo, id, err) < 0)
		return -1;
	if (git_tree_lookup(out, repo->objects->wrapper, &raw) < 0)
		return libgit2_failure(err, "cannot read a git tree");
	return 0;
}

static struct entry entry_of(const git_tree_entry *item)
{
	struct entry entry = {.mode = git_tree_entry_filemode(item)};

	git_oid_fmt(entry.id.hex, git_tree_entry_id(item));
	return entry;
}

int tree_find(struct entry *out, struct repo *repo, const struct oid *tree, const char *path,
	      struct error *err)
{
	struct entry at = {.mode = MODE_FOLDER, .id = *tree};

	*out = (struct entry){0};
	for (struct span rest = span_of(path), part; span_next(&rest, '/', &part);) {
		AUTO(tree_release) git_tree *folder = NULL;
		AUTO_FREE char *name = span_dup(part);

		if (at.mode != MODE_FOLDER)
			return 0;
		if (tree_open(&folder, repo, &at.id, err) < 0)
			return -1;
		const git_tree_entry *item = git_tree_entry_byname(folder, name);

		if (!item)
			return 0;
		at = entry_of(item);
	}
	*out = at;
	return 0;
}

static bool is_safe_name(const char *name)
{
	return *name && !strchr(name, '/') && !streq(name, ".") && !streq(name, "..") &&
	       strcasecmp(name, ".git") != 0;
}

static int list_below(struct listing *out, struct repo *repo, struct oid id, struct buf *path,
		      struct error *err)
{
	AUTO(tree_release) git_tree *tree = NULL;
	size_t prefix = path->len;

	if (tree_open(&tree, repo, &id, err) < 0)
		return -1;
	for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
		const git_tree_entry *item = git_tree_entry_byindex(tree, i);
		struct entry entry = entry_of(item);

		buf_puts(path, git_tree_entry_name(item));
		if (!is_safe_name(path->data + prefix) || path->len >= PATH_MAX / 2)
			return error_set(err, ERROR_FATAL,
					 "the tree holds the path '%.200s', which is not safe to check out; "
					 "remove it from the commit",
					 path->data);
		if (out->len == TREE_ENTRY_LIMIT)
			return error_set(err, ERROR_FATAL,
					 "the tree has more than %d paths, which is the limit",
					 TREE_ENTRY_LIMIT);
		entry.path = span_dup(buf_span(path));
		*PUSH(out) = entry;
		buf_putc(path, '/');
		if (entry.mode == MODE_FOLDER && list_below(out, repo, entry.id, path, err) < 0)
			return -1;
		buf_set_len(path, prefix);
	}
	return 0;
}

int tree_list(struct listing *out, struct repo *repo, const struct oid *tree, struct error *err)
{
	AUTO_BUF path = {0};

	return list_below(out, repo, *tree, &path, err);
}
