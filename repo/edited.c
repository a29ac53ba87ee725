#include "repo/edited.h"

#include "repo/tree.h"
#include "util/libgit2.h"

#include <git2.h>

static void repository_release(git_repository **repository)
{
	git_repository_free(*repository);
}

static void tree_release(git_tree **tree)
{
	git_tree_free(*tree);
}

/* Removals are made apart from writes, since a folder may take a file's place. */
static int update(git_oid *id, git_repository *writer, const struct edits *edits, bool removing)
{
	AUTO(array_release) ARRAY(git_tree_update) updates = {0};
	AUTO(tree_release) git_tree *tree = NULL;

	if (git_tree_lookup(&tree, writer, id) < 0)
		return -1;
	EACH(edit, edits) {
		const struct content *after = &edit->after;
		git_tree_update change = {removing ? GIT_TREE_UPDATE_REMOVE : GIT_TREE_UPDATE_UPSERT,
					  .filemode = after->executable ? GIT_FILEMODE_BLOB_EXECUTABLE
									: GIT_FILEMODE_BLOB,
					  .path = edit->path};

		if (after->exists == removing)
			continue;
		if (after->exists && git_blob_create_from_buffer(&change.id, writer, buf_text(&after->bytes),
								 after->bytes.len) < 0)
			return -1;
		*PUSH(&updates) = change;
	}
	return updates.len ? git_tree_create_updated(id, writer, tree, updates.len, updates.items) : 0;
}

int edited_store(struct oid *out, struct repo *repo, const struct oid *tree, const struct edits *edits,
		 struct error *err)
{
	AUTO(repository_release) git_repository *writer = NULL;
	git_oid id;

	if (objects_open_writer(&writer, repo, err) < 0)
		return -1;
	if (git_oid_fromstr(&id, tree->hex) < 0 || update(&id, writer, edits, true) < 0 ||
	    update(&id, writer, edits, false) < 0)
		return libgit2_failure(err, "cannot store the edited tree");
	*out = oid_of(span_of(git_oid_tostr_s(&id)));
	return 0;
}
