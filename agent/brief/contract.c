/* agent/brief/contract.c: the AGENTS.md files that bear on a change. */
#include "agent/brief/context.h"

#include "agent/brief/abridge.h"
#include "agent/brief/imports.h"
#include "agent/change/describe.h"
#include "agent/change/source.h"
#include "project/file_kind.h"
#include "repo/tree.h"
#include "util/path.h"
#include "util/redact.h"
#include "util/regex.h"
#include "util/text.h"

#define HOP_LIMIT 5
/* How much of a long contract is shown: this, and half as much as the diff, up to a limit. */
#define LEAST_ROOM (5 * KIB)
#define MOST_ROOM (24 * KIB)
#define CONTRACT_LIMIT (256 * KIB)
#define CITED_BYTES (4 * KIB)
#define CITED_LOOKUPS 20

/* The contract of one side. */
struct contract {
	struct repo *repo;
	const struct oid *tree;
	const struct observer *observer;
	struct strvec read;  /* no file is given twice, however many links and imports lead to it */
	struct strvec cited; /* the documents that its text names */
	struct rule_lines lines;
	size_t size; /* of the files that have been read */
};

static void contract_release(struct contract *contract)
{
	strvec_release(&contract->read);
	strvec_release(&contract->cited);
	EACH(line, &contract->lines)
		free(line->text);
	array_release(&contract->lines);
}

/* Where `target` leads from the file `from`; NULL if out of the tree. The caller frees it. */
static char *follow(const char *from, struct span target)
{
	AUTO_BUF path = {0};

	if (span_starts(target, "/") || span_starts(target, "~"))
		return NULL;
	buf_add(&path, path_folder(from));
	for (struct span part; span_next(&target, '/', &part);) {
		if (span_is(part, "..") && !path.len)
			return NULL;
		if (span_is(part, ".."))
			buf_set_len(&path, path_folder(path.data).len);
		else if (part.len && !span_is(part, "."))
			buf_printf(&path, "%s%.*s", path.len ? "/" : "", SPAN_ARGS(part));
	}
	return buf_take(&path);
}

/* Follows links within the tree, changing `*path`. Returns 1 if it ends at a file, 0 if not, or -1. */
static int locate(struct entry *entry, char **path, const struct contract *contract, struct error *err)
{
	for (int hop = 0; *path && hop < HOP_LIMIT; hop++) {
		AUTO_BUF target = {0};

		if (tree_find(entry, contract->repo, contract->tree, *path, err) < 0)
			return -1;
		if (entry->mode != MODE_LINK)
			return entry_is_file(entry);
		if (object_read(&target, contract->repo, &entry->id, err) < 0)
			return -1;
		replace(path, follow(*path, buf_span(&target)));
	}
	return 0;
}

/* Whether the text starts as the output of git-crypt, transcrypt, Ansible Vault, age, GnuPG or SOPS does. */
static bool is_ciphertext(struct span text)
{
	static const char *const starts[] = {"U2FsdGVk",
					     "$ANSIBLE_VAULT;",
					     "age-encryption.org/",
					     "-----BEGIN AGE ENCRYPTED",
					     "-----BEGIN PGP MESSAGE",
					     "{\n\t\"data\": \"ENC["};

	for (size_t i = 0; i < COUNT(starts); i++)
		if (span_starts(text, starts[i]))
			return true;
	return span_equal(span_head(text, 9), (struct span){"\0GITCRYPT", 9});
}

/* Appends the file's text, or else returns why it has none, with the remedy. */
static const char *decode(struct buf *out, struct span saved)
{
	if (is_ciphertext(saved))
		return "git holds it encrypted; commit it as plain text if the model may see it";
	if (kind_is_lfs_pointer(saved))
		return "git holds only a Git LFS pointer; commit it as plain text";
	if (text_decode(out, saved, &(struct error){0}) < 0 || span_has(buf_span(out), (struct span){"", 1}))
		return "it is not text; save it as UTF-8";
	return NULL;
}

/*
 * Appends a file's redacted text. One that is not text gets a notice instead, so the code is still reviewed.
 */
static int read_text(struct buf *out, struct contract *contract, const struct entry *entry, const char *path,
		     struct error *err)
{
	AUTO_BUF saved = {0};
	AUTO_BUF decoded = {0};
	AUTO_BUF clean = {0};
	size_t size;

	if (object_size(&size, contract->repo, &entry->id, err) < 0 ||
	    (size <= DESCRIBE_FILE_BYTES && object_read(&saved, contract->repo, &entry->id, err) < 0))
		return -1;
	const char *problem = decode(&decoded, buf_span(&saved));

	if (problem) {
		observer_notice(contract->observer, "the review goes without the rules in %s: %s", path,
				problem);
		return 0;
	}
	if (size + contract->size > CONTRACT_LIMIT)
		return error_set(err, ERROR_INPUT,
				 "with %s the review's instructions exceed %zu KiB; shorten them", path,
				 CONTRACT_LIMIT / KIB);
	contract->size += size;
	redact(&clean, buf_span(&decoded));
	text_printable(out, span_trim_end(buf_span(&clean)));
	return 0;
}

/* Finds the file that an import in `from` names, beside it or else from the root. Returns as locate does. */
static int resolve(char **out, const struct contract *contract, const char *from, struct span target,
		   struct error *err)
{
	bool from_root = span_eat(&target, "/");
	struct entry entry;

	for (const char *const *start = STRINGS(from_root ? "" : from, ""); *start; start++) {
		AUTO_FREE char *path = follow(*start, target);
		int found = locate(&entry, &path, contract, err);

		if (found > 0)
			*out = TAKE(path);
		if (found)
			return found;
	}
	return 0;
}

static void add_heading(struct contract *contract, const char *path, const char *remark)
{
	AUTO_BUF text = {0};

	buf_puts(&text, "== ");
	source_print_path(&text, path);
	buf_puts(&text, remark);
	PUSH(&contract->lines)->text = buf_take(&text);
}

static int expand(struct contract *contract, const char *wanted, const char *remark, int depth,
		  struct error *err);

/* Most words after an "@" are people, packages and decorators, so only a missing document gets a notice. */
static int add_import(struct contract *contract, const char *from, const char *target, int depth,
		      struct error *err)
{
	AUTO_FREE char *path = NULL;
	size_t first = contract->lines.len;
	int found = resolve(&path, contract, from, span_of(target), err);

	if (!found && path_is_prose(target) && strchr(target, '.'))
		observer_notice(contract->observer,
				"%s imports %s, which is not a file in base; it is left out", from, target);
	if (found <= 0)
		return found;
	if (expand(contract, path, " (imported by the line above)", depth + 1, err) < 0) {
		if (err->kind != ERROR_INPUT)
			return -1;
		observer_notice(contract->observer, "an import in %s is left out: %s", from, err->message);
	}
	if (contract->lines.len > first)
		PUSH(&contract->lines)->text = xstrdup("== (the import ends)");
	return 0;
}

/* Adds a file, with each file that it imports below the line that names it. Returns as locate does. */
static int expand(struct contract *contract, const char *wanted, const char *remark, int depth,
		  struct error *err)
{
	AUTO_FREE char *path = xstrdup(wanted);
	AUTO_BUF text = {0};
	struct entry entry;
	size_t number = 0;
	int found = locate(&entry, &path, contract, err);

	if (found <= 0 || strvec_has(&contract->read, path))
		return found;
	strvec_push(&contract->read, path);
	const char *kept_path = contract->read.items[contract->read.len - 1];

	if (read_text(&text, contract, &entry, path, err) < 0)
		return -1;
	if (text.len)
		add_heading(contract, wanted, remark);
	for (struct span rest = buf_span(&text), line, fence = {0}; span_next_line(&rest, &line);) {
		AUTO_STRVEC targets = {0};

		*PUSH(&contract->lines) = (struct rule_line){kept_path, ++number, span_dup(line)};
		if (depth < HOP_LIMIT)
			imports_find(&targets, line, &fence);
		EACH(target, &targets)
			if (add_import(contract, path, *target, depth, err) < 0)
				return -1;
	}
	return 1;
}

static void note_citations(struct contract *contract, const char *path, size_t first)
{
	AUTO_REGEX *document = regex_of("(?<![\\w./:@-])[\\w./-]{1,200}\\.(?:md|rst)\\b");
	struct span name;

	for (size_t i = first; i < contract->lines.len; i++) {
		const struct rule_line *line = &contract->lines.items[i];

		for (size_t offset = 0; line->path && contract->cited.len < CITED_LOOKUPS &&
					regex_next(document, span_of(line->text), &offset, &name) > 0;) {
			char *cited = follow(path, name);

			if (cited)
				strvec_adopt(&contract->cited, cited);
		}
	}
}

/* Adds the short documents that the contract names, each whole, which saves the model a turn to read them. */
static void add_cited(struct contract *contract, size_t room)
{
	EACH(cited, &contract->cited) {
		struct entry entry;
		struct error err;
		size_t size;

		if (locate(&entry, cited, contract, &err) > 0 && !strvec_has(&contract->read, *cited) &&
		    object_size(&size, contract->repo, &entry.id, &err) == 0 && size <= room &&
		    expand(contract, *cited, " (named above; as base has it)", HOP_LIMIT, &err) > 0)
			room -= size;
	}
}

/* `folder` is empty or ends in a slash. */
static int add_folder(struct contract *contract, const char *folder, struct error *err)
{
	size_t first = contract->lines.len;

	for (const char *const *name = STRINGS("AGENTS.md", "CLAUDE.md");
	     *name && contract->lines.len == first; name++) {
		AUTO_FREE char *path = xformat("%s%s", folder, *name);

		if (expand(contract, path, "", 0, err) < 0)
			return -1;
		note_citations(contract, path, first);
	}
	return 0;
}

static int gather(struct contract *contract, const struct strvec *folders, struct error *err)
{
	for (size_t i = 0; i < folders->len; i++)
		if ((!i || !streq(folders->items[i], folders->items[i - 1])) &&
		    add_folder(contract, folders->items[i], err) < 0)
			return -1;
	return 0;
}

static void add_ancestors(struct strvec *folders, const char *path)
{
	for (size_t len = 1; path && path[len]; len++)
		if (path[len - 1] == '/')
			strvec_adopt(folders, span_dup((struct span){path, len}));
}

static bool is_the_same(const struct rule_lines *a, const struct rule_lines *b)
{
	for (size_t i = 0; i < MIN(a->len, b->len); i++)
		if (!streq(a->items[i].text, b->items[i].text))
			return false;
	return a->len == b->len;
}

int contract_render(struct buf *out, struct repo *repo, const struct range *range,
		    const struct change *change, size_t part, const struct observer *observer,
		    struct error *err)
{
	AUTO(contract_release) struct contract base = {repo, &range->tree[SIDE_BASE], observer};
	AUTO(contract_release) struct contract head = {repo, &range->tree[SIDE_HEAD]};
	AUTO_STRVEC folders = {0};
	size_t room = LEAST_ROOM;

	strvec_push(&folders, "");
	EACH(file, &change->files) {
		if (change_part_has(file, part)) {
			room += file->text.len / 2;
			add_ancestors(&folders, file->path);
			add_ancestors(&folders, file->old_path);
		}
	}
	strvec_sort(&folders);
	if (gather(&base, &folders, err) < 0)
		return -1;
	if (gather(&head, &folders, &(struct error){0}) < 0 || !is_the_same(&base.lines, &head.lines))
		observer_notice(observer,
				"the change edits AGENTS.md or CLAUDE.md, or a file that they import; "
				"this review follows base's version");
	room = MIN(room, MOST_ROOM);
	/* What the contract only names must not take the place of what it says. */
	add_cited(&base, MIN(room - MIN(room, base.size), CITED_BYTES));
	if (abridge(out, &base.lines, change, part, room))
		observer_notice(
			observer,
			"the rules in AGENTS.md or CLAUDE.md are long, so the model is shown those that "
			"bear most on the change, and where to read the rest");
	return 0;
}
