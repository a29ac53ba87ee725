#include "repo/objects.h"

#include "repo/plumbing.h"
#include "util/cache.h"
#include "util/libgit2.h"
#include "util/parallel.h"

#include <git2.h>
#include <git2/sys/mempack.h>

/* Above that of every backend on disk, so that whatever libgit2 writes goes to memory. */
#define MEMORY_PRIORITY 1000

struct objects {
	struct task start;
	pthread_mutex_t opening, fetching;
	git_odb *database;
	git_repository *wrapper; /* has no folder: it only parses and caches trees */
	struct cache_entry own;
};

static void start_libgit2(void *unused)
{
	(void)unused;
	libgit2_start();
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
	git_odb_backend *memory = NULL;
	LOCKED(&objects->opening);

	if (objects->wrapper)
		return 0;
	task_wait(&objects->start);
	if ((!objects->database && git_odb_open(&objects->database, repo->objects_folder) < 0) ||
	    git_mempack_new(&memory) < 0 ||
	    git_odb_add_backend(objects->database, memory, MEMORY_PRIORITY) < 0 ||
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

static int leave_empty(void *context, const char *draft, struct error *err)
{
	(void)context, (void)draft, (void)err;
	return 0;
}

int objects_make_own(struct repo *repo, struct error *err)
{
	AUTO_CACHE_ENTRY made = {0};

	return cache_obtain(&made, repo->own_objects, leave_empty, NULL, NULL, err) < 0
		       ? -1
		       : objects_ready(repo, err);
}

int objects_writer(git_repository **out, struct repo *repo, struct error *err)
{
	if (open_database(repo, err) < 0)
		return -1;
	*out = repo->objects->wrapper;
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

int object_open_tree(git_tree **out, struct repo *repo, const struct oid *id, struct error *err)
{
	git_oid raw;

	if (require(&raw, repo, id, err) < 0)
		return -1;
	if (git_tree_lookup(out, repo->objects->wrapper, &raw) < 0)
		return libgit2_failure(err, "cannot read a git tree");
	return 0;
}
