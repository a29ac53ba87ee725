#include "agent/change/change.h"

#include "agent/change/describe.h"
#include "agent/change/learn.h"
#include "agent/change/names.h"
#include "agent/change/parts.h"
#include "project/file_kind.h"
#include "repo/plumbing.h"
#include "repo/uncommitted.h"
#include "util/path.h"
#include "util/redact.h"
#include "util/text.h"

#define RENAME_LIMIT "-l2000"
#define COMMIT_LIMIT 50
#define MESSAGE_BYTES (2 * KIB)
#define MESSAGES_BYTES (8 * KIB)

/* For each changed file, its entries by side. */
struct pairs {
	struct pair {
		struct entry entries[2];
	} * items;
	size_t len;
};

void change_release(struct change *change)
{
	EACH(file, &change->files) {
		free(file->path);
		free(file->old_path);
		free(file->reason);
		free(file->shown.items);
		buf_release(&file->text);
		names_release(file);
	}
	free(change->files.items);
	buf_release(&change->messages);
	strvec_release(&change->skip);
	*change = (struct change){0};
}

/* `fields` is ":mode mode id id status". */
static char parse_pair(struct pair *pair, struct span fields)
{
	struct span field;

	span_eat(&fields, ":");
	for (size_t side = 0; side < 2 && span_next(&fields, ' ', &field); side++)
		pair->entries[side].mode = (unsigned)strtoul(field.data, NULL, 8);
	for (size_t side = 0; side < 2 && span_next(&fields, ' ', &field); side++)
		pair->entries[side].id = oid_of(field);
	return *fields.data;
}

/* Git, not libgit2, which walks both trees whole where git steps over the folders that are the same. */
static int list_files(struct change *change, struct pairs *pairs, struct repo *repo,
		      const struct range *range, struct error *err)
{
	AUTO_BUF raw = {0};
	struct plumbing call = {
		.arguments = STRINGS("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--find-renames",
				     RENAME_LIMIT, "--ignore-submodules=none", range->tree[SIDE_BASE].hex,
				     range->tree[SIDE_HEAD].hex, "--"),
		.env = STRINGS("GIT_INDEX_FILE="), /* it would read the index for nothing */
		.own_objects = true,
	};
	int too_many = tree_differs_in_more(repo, &range->tree[SIDE_BASE], &range->tree[SIDE_HEAD],
					    TREE_CHANGE_LIMIT, err);

	if (too_many > 0)
		return error_set(err, ERROR_TOO_LARGE,
				 "the change is too large: it touches more than %d paths; "
				 "check the base (%s), or review it in pieces with --base and --head",
				 TREE_CHANGE_LIMIT, range->how);
	if (too_many < 0 || plumbing_output(&raw, repo, &call, err) < 0)
		return -1;
	struct span rest = buf_span(&raw), fields, path;

	while (span_next(&rest, '\0', &fields) && span_next(&rest, '\0', &path)) {
		struct changed_file *file = PUSH(&change->files);

		file->status = parse_pair(PUSH(pairs), fields);
		if (file->status == 'R') {
			file->old_path = span_dup(path);
			span_next(&rest, '\0', &path);
		}
		file->path = span_dup(path);
	}
	return 0;
}

static int fetch_blobs(struct repo *repo, const struct pairs *pairs, struct error *err)
{
	AUTO_OIDS ids = {0};

	EACH(pair, pairs)
		for (size_t side = 0; side < COUNT(pair->entries); side++)
			if (pair->entries[side].mode && pair->entries[side].mode != MODE_SUBMODULE)
				*PUSH(&ids) = pair->entries[side].id;
	return objects_fetch(repo, &ids, NULL, err);
}

static void learn_from(const struct change *change, const struct pairs *pairs, struct repo *repo,
		       const struct range *range)
{
	AUTO_LISTING changed = {0};

	for (size_t i = 0; i < pairs->len; i++)
		for (size_t side = 0; side < COUNT(pairs->items[i].entries); side++) {
			struct entry entry = pairs->items[i].entries[side];

			entry.path = xstrdup(change->files.items[i].path);
			*PUSH(&changed) = entry;
		}
	if (changed.len)
		learn_first_secrets(repo, &changed, &range->tree[SIDE_HEAD]);
}

static int refuse_size(const struct range *range, struct error *err)
{
	return error_set(
		err, ERROR_TOO_LARGE,
		"the change is too large: its diff needs more than %d conversations of %zu KiB; check the "
		"base (%s), review it in pieces with --base and --head, or leave files out with assay.skip",
		CHANGE_PART_LIMIT, CHANGE_PART_BYTES / KIB, range->how);
}

static int describe_files(struct change *change, const struct pairs *pairs, struct repo *repo,
			  const struct range *range, struct error *err)
{
	struct describer describer = {
		.repo = repo,
		.skip = strvec_strings(&change->skip),
		.attributes = {.repo = repo, .tree = range->tree[SIDE_BASE]},
	};
	size_t total = 0;
	int status = 0;

	for (size_t i = 0; i < pairs->len && status == 0; i++) {
		status = describe_file(&change->files.items[i], &describer, pairs->items[i].entries, err);
		total += change->files.items[i].text.len;
		if (total > CHANGE_PART_LIMIT * CHANGE_PART_BYTES)
			status = refuse_size(range, err);
	}
	attributes_release(&describer.attributes);
	return status;
}

/* Edits in the work tree that head does not hold must not pass for reviewed. */
static int add_left_out(struct change *change, struct repo *repo, const struct range *range,
			struct error *err)
{
	AUTO_STRVEC lines = {0};
	size_t listed = change->files.len;

	if (uncommitted_left_out(&lines, repo, &range->commit[SIDE_HEAD], err) < 0)
		return -1;
	EACH(line, &lines) {
		char *reason = *line, *path = strsep(&reason, "\t");
		size_t at = 0;

		while (at < listed && !streq(change->files.items[at].path, path))
			at++;
		struct changed_file *file = at < listed ? &change->files.items[at] : PUSH(&change->files);
		bool is_source = kind_of(path) == KIND_SOURCE &&
				 !path_matches_any(path, strvec_strings(&change->skip));

		if (!file->path)
			*file = (struct changed_file){.path = xstrdup(path), .status = 'M'};
		file->treatment = is_source ? FILE_UNSEEN : FILE_SUMMARISED;
		replace(&file->reason, xstrdup(reason));
		buf_release(&file->text);
	}
	return 0;
}

static int read_messages(struct buf *out, struct repo *repo, const struct range *range, struct error *err)
{
	AUTO_FREE char *most = xformat("--max-count=%d", COMMIT_LIMIT);
	AUTO_BUF log = {0};
	AUTO_BUF all = {0};

	if (repo_git(repo, &log,
		     STRINGS("log", "-z", "--format=%B", "--encoding=UTF-8", "--no-show-signature",
			     "--no-notes", "--reverse", most, range->uncommitted ? "--skip=1" : "--skip=0",
			     range->commit[SIDE_HEAD].hex, "--not", range->commit[SIDE_BASE].hex, "--"),
		     err) < 0)
		return -1;
	for (struct span rest = buf_span(&log), message; span_next(&rest, '\0', &message);) {
		AUTO_BUF clean = {0};

		redact(&clean, span_trim(message));
		buf_puts(&all, all.len ? "---\n" : "");
		text_clip(&all, buf_span(&clean), MESSAGE_BYTES);
		buf_end_line(&all);
	}
	text_clip(out, buf_span(&all), MESSAGES_BYTES);
	return 0;
}

int change_load(struct change *out, struct repo *repo, const struct range *range, const char *const *skip,
		struct error *err)
{
	AUTO_CHANGE change = {0};
	AUTO(array_release) struct pairs pairs = {0};

	strvec_push_all(&change.skip, skip);
	if (list_files(&change, &pairs, repo, range, err) < 0 || fetch_blobs(repo, &pairs, err) < 0)
		return -1;
	learn_from(&change, &pairs, repo, range);
	if (read_messages(&change.messages, repo, range, err) < 0 ||
	    describe_files(&change, &pairs, repo, range, err) < 0 ||
	    (range->uncommitted && add_left_out(&change, repo, range, err) < 0))
		return -1;
	parts_assign(&change);
	if (change.parts > CHANGE_PART_LIMIT)
		return refuse_size(range, err);
	*out = TAKE(change);
	return 0;
}
