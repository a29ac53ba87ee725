#include "repo/tree.h"

#include <git2.h>

void listing_release(struct listing *listing)
{
	EACH(entry, listing)
		free(entry->path);
	free(TAKE(*listing).items);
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

int listing_fetch(struct repo *repo, const struct listing *listing, const struct halt *halt,
		  struct error *err)
{
	AUTO_OIDS ids = {0};

	EACH(entry, listing)
		if (entry_is_file(entry) || entry->mode == MODE_LINK)
			*PUSH(&ids) = entry->id;
	return objects_fetch(repo, &ids, halt, err);
}

int tree_fetch(struct repo *repo, const struct oid *tree, struct error *err)
{
	AUTO_LISTING listing = {0};

	return tree_list(&listing, repo, tree, err) < 0 ? -1 : listing_fetch(repo, &listing, NULL, err);
}

static void tree_release(git_tree **tree)
{
	git_tree_free(*tree);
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
		if (object_open_tree(&folder, repo, &at.id, err) < 0)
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

	if (object_open_tree(&tree, repo, &id, err) < 0)
		return -1;
	for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
		const git_tree_entry *item = git_tree_entry_byindex(tree, i);
		struct entry entry = entry_of(item);

		buf_puts(path, git_tree_entry_name(item));
		if (path->len >= TREE_PATH_BYTES)
			return error_set(err, ERROR_FATAL,
					 "the path '%.200s...' reaches the limit of %d bytes; shorten it",
					 path->data, TREE_PATH_BYTES);
		if (!is_safe_name(path->data + prefix))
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

/* A walk over what differs between two trees, which stops when it has no room left. */
struct differences {
	struct repo *repo;
	size_t room;
	struct buf path;
	struct strvec *files; /* may be NULL */
	bool is_head;	      /* a file that both sides have is listed in head's turn */
};

/* What is only in `id`, or is there with other content than in `other`, which may be NULL. */
static int walk_new(struct differences *walk, const struct oid *id, const struct oid *other,
		    struct error *err)
{
	AUTO(tree_release) git_tree *tree = NULL;
	AUTO(tree_release) git_tree *others = NULL;
	size_t prefix = walk->path.len;

	if (object_open_tree(&tree, walk->repo, id, err) < 0 ||
	    (other && object_open_tree(&others, walk->repo, other, err) < 0))
		return -1;
	for (size_t i = 0; i < git_tree_entrycount(tree) && walk->room; i++) {
		const git_tree_entry *item = git_tree_entry_byindex(tree, i);
		const char *name = git_tree_entry_name(item);
		const git_tree_entry *twin = others ? git_tree_entry_byname(others, name) : NULL;
		struct entry entry = entry_of(item), old = twin ? entry_of(twin) : (struct entry){0};

		if (prefix + strlen(name) >= TREE_PATH_BYTES)
			return error_set(err, ERROR_INPUT,
					 "the path of '%.100s' is longer than %d bytes; shorten it", name,
					 TREE_PATH_BYTES);
		if (entry.mode == old.mode && streq(entry.id.hex, old.id.hex))
			continue;
		walk->room--;
		buf_puts(&walk->path, name);
		if (walk->files && entry.mode != MODE_FOLDER && (!old.mode || walk->is_head))
			strvec_push(walk->files, buf_text(&walk->path));
		buf_putc(&walk->path, '/');
		if (entry.mode == MODE_FOLDER &&
		    walk_new(walk, &entry.id, old.mode == MODE_FOLDER ? &old.id : NULL, err) < 0)
			return -1;
		buf_set_len(&walk->path, prefix);
	}
	return 0;
}

static int walk_both(struct strvec *files, struct repo *repo, const struct oid *base, const struct oid *head,
		     size_t limit, struct error *err)
{
	for (size_t side = 0; side < 2; side++) {
		struct differences walk = {repo, limit + 1, .files = files, .is_head = side};
		int status = walk_new(&walk, side ? head : base, side ? base : head, err);

		buf_release(&walk.path);
		if (status < 0 || !walk.room)
			return status < 0 ? -1 : 1;
	}
	return 0;
}

int tree_differs_in_more(struct repo *repo, const struct oid *base, const struct oid *head, size_t limit,
			 struct error *err)
{
	return walk_both(NULL, repo, base, head, limit, err);
}

bool tree_changed_paths(struct strvec *out, struct repo *repo, const struct oid *base, const struct oid *head)
{
	return walk_both(out, repo, base, head, TREE_CHANGE_LIMIT, &(struct error){0}) == 0;
}
