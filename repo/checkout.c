#include "repo/checkout.h"

#include "repo/conversion.h"
#include "repo/placeholder.h"
#include "util/file.h"

#define CHECKOUT_FORMAT "2" /* changes whenever the same tree would be written differently */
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

	*part = (struct checkout_part){.repo = repo, .prefix = prefix, .tree = *tree};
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

int checkout_plan(struct checkout *out, struct repo *repo, const struct oid *tree, const struct halt *halt,
		  const struct observer *observer, struct error *err)
{
	struct hasher key = hasher_start();
	AUTO_STRVEC missing = {0};

	out->halt = halt;
	hasher_add(&key, span_of(CHECKOUT_FORMAT));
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
	return 0;
}

/* One part that is being written. */
struct writer {
	struct draft *draft;
	const struct checkout_part *part;
	struct attributes *attributes;
	struct placeholders *placeholders;
};

static int write_file(const struct writer *writer, const struct entry *entry, const char *path,
		      struct error *err)
{
	struct file_attributes attributes = attributes_of(writer->attributes, entry->path);
	const char *filter = attributes.values[ATTRIBUTE_FILTER];
	bool filtered = filter && !streq(filter, "false");
	AUTO_BUF label = {0};
	AUTO_BUF bytes = {0};

	conversion_describe(&label, &attributes);
	buf_printf(&label, "%o %s %s", entry->mode, entry->id.hex, path);
	bool linked = draft_link(writer->draft, path, buf_text(&label));

	if ((!linked || filtered) && object_read(&bytes, writer->part->repo, &entry->id, err) < 0)
		return -1;
	if (filtered)
		placeholders_consider(writer->placeholders, path, filter, buf_span(&bytes));
	if (linked)
		return 0;
	conversion_apply(&bytes, &attributes);
	return draft_write(writer->draft, path, buf_span(&bytes), entry->mode == MODE_PROGRAM, err);
}

/*
 * Every call here fails if its path is taken. So each folder on the way to a file is one that we made, and
 * a tree that names a link and a folder alike cannot lead outside.
 */
static int write_entry(const struct writer *writer, const struct entry *entry, struct error *err)
{
	AUTO_FREE char *path = xformat("%s%s", writer->part->prefix, entry->path);
	AUTO_FREE char *target = xformat("%s/%s", writer->draft->folder, path);
	AUTO_BUF link = {0};

	if (entry_is_file(entry))
		return write_file(writer, entry, path, err);
	if (entry->mode == MODE_LINK && object_read(&link, writer->part->repo, &entry->id, err) < 0)
		return -1;
	if ((entry->mode == MODE_LINK ? symlink(buf_text(&link), target) : mkdir(target, 0755)) < 0)
		return error_errno(err, ERROR_FATAL, "cannot check out %s", path);
	return 0;
}

int checkout_write(void *checkout, struct draft *draft, struct error *err)
{
	const struct checkout *plan = checkout;
	AUTO_PLACEHOLDERS placeholders = {0};

	EACH(part, &plan->parts) {
		AUTO_ATTRIBUTES attributes = {part->repo, part->tree};
		struct writer writer = {draft, part, &attributes, &placeholders};

		if (listing_fetch(part->repo, &part->listing, plan->halt, err) < 0)
			return -1;
		EACH(entry, &part->listing)
			if (halt_check(plan->halt, err) < 0 || write_entry(&writer, entry, err) < 0)
				return -1;
	}
	return placeholders_save(&placeholders, draft, err);
}
