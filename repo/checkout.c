#include "repo/checkout.h"

#include "util/file.h"

#define SUBMODULE_LIMIT 500
#define NAMED_IN_NOTICE 5

void checkout_release(struct checkout *checkout)
{
	EACH(part, &checkout->parts) {
		if (part != checkout->parts.items)
			repo_release(&part->repo);
		free(part->prefix);
		listing_release(&part->listing);
	}
	free(checkout->parts.items);
	*checkout = (struct checkout){0};
}

/* `marker` shows that the folder is a repository itself, and not merely inside one. */
static bool open_at(struct repo **out, struct oid *tree, const char *folder, const char *marker,
		    const struct oid *commit)
{
	AUTO_FREE char *sign = xformat("%s/%s", folder, marker);
	AUTO_FREE char *real = realpath(folder, NULL);
	AUTO_REPO *repo = NULL;
	struct error ignored;

	if (!streq(real, folder) || !file_exists(sign) || repo_open(&repo, folder, &ignored) < 0 ||
	    !object_is_here(repo, commit) || repo_tree_of(repo, tree, commit, &ignored) < 0)
		return false;
	*out = TAKE(repo);
	return true;
}

/* In the work tree or else, as in a linked worktree, where git keeps the submodule under its path. */
static bool open_submodule(struct repo **out, struct oid *tree, const struct repo *parent,
			   const struct entry *entry)
{
	AUTO_FREE char *checked_out =
		repo_root(parent) ? xformat("%s/%s", repo_root(parent), entry->path) : NULL;
	AUTO_FREE char *stored = xformat("%s/modules/%s", repo_common_folder(parent), entry->path);

	return (checked_out && open_at(out, tree, checked_out, ".git", &entry->id)) ||
	       open_at(out, tree, stored, "HEAD", &entry->id);
}

static int add_part(struct checkout *checkout, struct hasher *key, struct repo *repo, char *prefix,
		    const struct oid *tree, struct error *err)
{
	struct checkout_part *part = PUSH(&checkout->parts);

	*part = (struct checkout_part){.repo = repo, .prefix = prefix};
	hasher_add_all(key, STRINGS(prefix, tree->hex));
	return tree_list(&part->listing, repo, tree, err);
}

static void notice_missing(const struct observer *observer, const struct strvec *missing)
{
	AUTO_BUF names = {0};

	if (!missing->len)
		return;
	strvec_join(&names, &(struct strvec){missing->items, MIN(missing->len, NAMED_IN_NOTICE)}, ", ");
	observer_notice(observer,
			"the sandbox lacks the contents of %zu submodule%s (%s%s); "
			"`git submodule update --init --recursive` fetches what is missing",
			missing->len, plural(missing->len), buf_text(&names),
			missing->len > NAMED_IN_NOTICE ? ", ..." : "");
}

static void notice_lfs(const struct observer *observer, struct repo *repo, const struct oid *tree)
{
	AUTO_CONTENT attributes = {0};

	if (repo_read(repo, &attributes, tree, ".gitattributes", &(struct error){0}) == 0 &&
	    span_has(buf_span(&attributes.bytes), span_of("filter=lfs")))
		observer_notice(
			observer,
			"files kept in Git LFS are only pointers in the sandbox, so tests that read them fail there");
}

int checkout_plan(struct checkout *out, struct repo *repo, const struct oid *tree, const struct halt *halt,
		  const struct observer *observer, struct error *err)
{
	struct hasher key = hasher_start();
	AUTO_STRVEC missing = {0};

	out->halt = halt;
	if (add_part(out, &key, repo, xstrdup(""), tree, err) < 0)
		return -1;
	for (size_t i = 0; i < out->parts.len; i++) {
		struct checkout_part parent = out->parts.items[i];

		EACH(entry, &parent.listing) {
			struct repo *submodule = NULL;
			struct oid contents;

			if (entry->mode != MODE_SUBMODULE)
				continue;
			if (out->parts.len > SUBMODULE_LIMIT ||
			    !open_submodule(&submodule, &contents, parent.repo, entry))
				strvec_pushf(&missing, "%s%s", parent.prefix, entry->path);
			else if (add_part(out, &key, submodule, xformat("%s%s/", parent.prefix, entry->path),
					  &contents, err) < 0)
				return -1;
		}
	}
	out->key = hasher_finish(&key);
	notice_missing(observer, &missing);
	notice_lfs(observer, repo, tree);
	return 0;
}

/*
 * Every call here fails if its path is taken. So each folder on the way to a file is one that we made, and
 * a tree that names a link and a folder alike cannot lead outside.
 */
static int write_entry(struct draft *draft, const struct checkout_part *part, const struct entry *entry,
		       struct error *err)
{
	AUTO_FREE char *path = xformat("%s%s", part->prefix, entry->path);
	AUTO_FREE char *target = xformat("%s/%s", draft->folder, path);
	AUTO_FREE char *label = xformat("%o %s %s", entry->mode, entry->id.hex, path);
	AUTO_BUF bytes = {0};

	if (entry->mode == MODE_FOLDER || entry->mode == MODE_SUBMODULE)
		return mkdir(target, 0755) < 0 ? error_errno(err, ERROR_FATAL, "cannot check out %s", path)
					       : 0;
	if (entry_is_file(entry) && draft_link(draft, path, label))
		return 0;
	if (object_read(&bytes, part->repo, &entry->id, err) < 0)
		return -1;
	if (entry_is_file(entry))
		return draft_write(draft, path, buf_span(&bytes), entry->mode == MODE_PROGRAM, err);
	return symlink(buf_text(&bytes), target) < 0
		       ? error_errno(err, ERROR_FATAL, "cannot check out %s", path)
		       : 0;
}

int checkout_write(void *checkout, struct draft *draft, struct error *err)
{
	const struct checkout *plan = checkout;

	EACH(part, &plan->parts) {
		if (listing_fetch(part->repo, &part->listing, plan->halt, err) < 0)
			return -1;
		EACH(entry, &part->listing)
			if (halt_check(plan->halt, err) < 0 || write_entry(draft, part, entry, err) < 0)
				return -1;
	}
	return 0;
}
