#include "repo/edited.h"

#include "repo/tree.h"
#include "util/libgit2.h"

#include <git2.h>

/* git_blob_create_from_buffer would write without the database's lock. */
static int write_blob(git_oid *id, git_repository *writer, struct span bytes)
{
	git_odb *database = NULL;
	int status = git_repository_odb(&database, writer) < 0
			     ? -1
			     : git_odb_write(id, database, bytes.data, bytes.len, GIT_OBJECT_BLOB);

	git_odb_free(database);
	return status;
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
		if (after->exists && write_blob(&change.id, writer, buf_span(&after->bytes)) < 0)
			return -1;
		*PUSH(&updates) = change;
	}
	return updates.len ? git_tree_create_updated(id, writer, tree, updates.len, updates.items) : 0;
}

int edited_store(struct oid *out, struct repo *repo, const struct oid *tree, const struct edits *edits,
		 struct error *err)
{
	git_repository *writer = NULL;
	git_oid id;

	if (objects_writer(&writer, repo, err) < 0)
		return -1;
	if (git_oid_fromstr(&id, tree->hex) < 0 || update(&id, writer, edits, true) < 0 ||
	    update(&id, writer, edits, false) < 0)
		return libgit2_failure(err, "cannot store the edited tree");
	*out = oid_of(span_of(git_oid_tostr_s(&id)));
	return 0;
}
