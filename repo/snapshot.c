#include "repo/snapshot.h"

#include "repo/checkout.h"
#include "repo/gitdir.h"
#include "util/path.h"

void snapshot_release(struct snapshot *snapshot)
{
	strvec_release(&snapshot->folders);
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
	struct digest seal;

	if (checkout_plan(&checkout, repo, &range->tree[side], halt, observer, err) < 0)
		return -1;
	struct draft_recipe recipe = {store, "files", checkout.key, checkout_write, &checkout, halt};

	if (draft_obtain(&files, &seal, &recipe, err) < 0)
		return -1;
	struct gitdir gitdir = {repo, range, side, &checkout.parts.items->listing, files.path, halt};
	struct digest key = digest_of_all(STRINGS(range->tree[SIDE_BASE].hex, range->tree[SIDE_HEAD].hex,
						  side == SIDE_BASE ? "base" : "head", seal.hex));

	recipe = (struct draft_recipe){store, "git", key, gitdir_write, &gitdir, halt};
	if (draft_obtain(&git, NULL, &recipe, err) < 0)
		return -1;
	add_folder(out, TAKE(git));
	add_folder(out, TAKE(files));
	return 0;
}
