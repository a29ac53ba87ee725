#include "repo/snapshot.h"

#include "repo/checkout.h"
#include "repo/conversion.h"
#include "repo/gitdir.h"
#include "repo/placeholder.h"
#include "util/path.h"

void snapshot_release(struct snapshot *snapshot)
{
	strvec_release(&snapshot->folders);
	strvec_release(&snapshot->placeholders);
	RELEASE_ALL(&snapshot->held, cache_entry_release);
	*snapshot = (struct snapshot){0};
}

char *snapshot_store(const struct repo *repo)
{
	return cache_path("trees/%s", repo_key(repo));
}

static void add_folder(struct snapshot *snapshot, struct cache_entry entry)
{
	strvec_push(&snapshot->folders, path_name(entry.path));
	*PUSH(&snapshot->held) = entry;
}

/* The files are an entry apart from .git, since they serve again when the other side changes. */
int snapshot_obtain(struct snapshot *out, struct repo *repo, const struct range *range, enum side side,
		    const struct halt *halt, const struct observer *observer, struct error *err)
{
	AUTO_FREE char *store = snapshot_store(repo);
	AUTO_CHECKOUT checkout = {0};
	AUTO_CACHE_ENTRY files = {0};
	AUTO_CACHE_ENTRY git = {0};
	AUTO_PLACEHOLDERS placeholders = {0};
	AUTO_TAGS tags = {0};
	struct digest seal;

	if (checkout_plan(&checkout, repo, &range->tree[side], halt, observer, err) < 0)
		return -1;
	struct draft_recipe recipe = {store, "files", checkout.key, checkout_write, &checkout, halt};

	if (draft_obtain(&files, &seal, &recipe, err) < 0 ||
	    placeholders_load(&placeholders, files.path, err) < 0 ||
	    tags_find(&tags, repo, range, halt, err) < 0)
		return -1;
	struct gitdir gitdir = {repo, range, side, &checkout.parts.items->listing, files.path, &tags, halt};
	struct digest key = digest_of_all(STRINGS(range->tree[SIDE_BASE].hex, range->tree[SIDE_HEAD].hex,
						  side_name(side), seal.hex, tags_digest(&tags).hex));

	recipe = (struct draft_recipe){store, "git", key, gitdir_write, &gitdir, halt};
	if (draft_obtain(&git, NULL, &recipe, err) < 0)
		return -1;
	placeholders_notice(&placeholders, observer);
	strvec_push_all(&out->placeholders, strvec_strings(&placeholders.pointers));
	strvec_push_all(&out->placeholders, strvec_strings(&placeholders.ciphertexts));
	out->key = digest_of_all(STRINGS(checkout.key.hex, tags_digest(&tags).hex));
	add_folder(out, TAKE(git));
	add_folder(out, TAKE(files));
	return 0;
}

static bool has_file(const struct attributes *side, const char *path)
{
	struct entry entry;

	return tree_find(&entry, side->repo, &side->tree, path, &(struct error){0}) == 0 &&
	       entry_is_file(&entry);
}

void snapshot_convert(struct edits *out, const struct edits *edits, struct repo *repo,
		      const struct range *range, enum side side)
{
	AUTO_ATTRIBUTES own = {repo, range->tree[side]};
	AUTO_ATTRIBUTES other = {repo, range->tree[side == SIDE_BASE ? SIDE_HEAD : SIDE_BASE]};

	edits_add_all(out, edits);
	EACH(edit, out) {
		struct attributes *tree = has_file(&own, edit->path) ? &own : &other;

		if (edit->after.exists && has_file(tree, edit->path)) {
			struct file_attributes attributes = attributes_of(tree, edit->path);

			conversion_apply(&edit->after.bytes, &attributes);
		}
	}
}
