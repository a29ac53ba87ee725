/* agent/brief/contract.c: the AGENTS.md files that bear on a change. */
#include "agent/brief/context.h"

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
#define LARGE_BYTES (32 * KIB)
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
	struct buf text;
	size_t size; /* of the files that have been read */
};

static void contract_release(struct contract *contract)
{
	strvec_release(&contract->read);
	strvec_release(&contract->cited);
	buf_release(&contract->text);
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

/* Appends a file's redacted text. One that is not text gets a notice instead, so the code is still reviewed.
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
	if (decoded.len > LARGE_BYTES)
		observer_notice(contract->observer,
				"%s is large (%zu KiB): it is sent whole, and every request pays for it",
				path, decoded.len / KIB);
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

static void add_file(struct buf *out, const char *path, const char *remark, struct span text)
{
	buf_puts(out, "== ");
	source_print_path(out, path);
	buf_printf(out, "%s\n", remark);
	buf_add(out, text);
	buf_end_line(out);
}

static int expand(struct buf *out, struct contract *contract, const char *wanted, int depth,
		  struct error *err);

/* Most words after an "@" are people, packages and decorators, so only a missing document gets a notice. */
static int add_import(struct buf *out, struct contract *contract, const char *from, const char *target,
		      int depth, struct error *err)
{
	AUTO_FREE char *path = NULL;
	AUTO_BUF text = {0};
	int found = resolve(&path, contract, from, span_of(target), err);

	if (!found && path_is_prose(target) && strchr(target, '.'))
		observer_notice(contract->observer,
				"%s imports %s, which is not a file in base; it is left out", from, target);
	if (found <= 0)
		return found;
	if (expand(&text, contract, path, depth + 1, err) < 0) {
		if (err->kind != ERROR_INPUT)
			return -1;
		observer_notice(contract->observer, "an import in %s is left out: %s", from, err->message);
	}
	if (text.len) {
		add_file(out, path, " (imported by the line above)", buf_span(&text));
		buf_puts(out, "== (the import ends)\n");
	}
	return 0;
}

/* Appends a file, with each file that it imports below the line that names it. Returns as locate does. */
static int expand(struct buf *out, struct contract *contract, const char *wanted, int depth,
		  struct error *err)
{
	AUTO_FREE char *path = xstrdup(wanted);
	AUTO_BUF text = {0};
	struct entry entry;
	int found = locate(&entry, &path, contract, err);

	if (found <= 0 || strvec_has(&contract->read, path))
		return found;
	strvec_push(&contract->read, path);
	if (read_text(&text, contract, &entry, path, err) < 0)
		return -1;
	for (struct span rest = buf_span(&text), line, fence = {0}; span_next_line(&rest, &line);) {
		AUTO_STRVEC targets = {0};

		buf_printf(out, "%.*s\n", SPAN_ARGS(line));
		if (depth < HOP_LIMIT)
			imports_find(&targets, line, &fence);
		EACH(target, &targets)
			if (add_import(out, contract, path, *target, depth, err) < 0)
				return -1;
	}
	return 1;
}

static void note_citations(struct contract *contract, const char *path, struct span text)
{
	AUTO_REGEX *document = regex_of("(?<![\\w./:@-])[\\w./-]{1,200}\\.(?:md|rst)\\b");
	struct span name;

	for (size_t offset = 0;
	     contract->cited.len < CITED_LOOKUPS && regex_next(document, text, &offset, &name) > 0;) {
		char *cited = follow(path, name);

		if (cited)
			strvec_adopt(&contract->cited, cited);
	}
}

/* Adds the short documents that the contract names, each whole, which saves the model a turn to read them. */
static void add_cited(struct contract *contract)
{
	size_t room = CITED_BYTES;

	EACH(cited, &contract->cited) {
		AUTO_BUF text = {0};
		struct entry entry;
		struct error err;
		size_t size;

		if (locate(&entry, cited, contract, &err) <= 0 || strvec_has(&contract->read, *cited) ||
		    object_size(&size, contract->repo, &entry.id, &err) < 0 || size > room ||
		    read_text(&text, contract, &entry, *cited, &err) < 0 || !text.len)
			continue;
		room -= size;
		strvec_push(&contract->read, *cited);
		add_file(&contract->text, *cited, " (named above; as base has it)", buf_span(&text));
	}
}

/* `folder` is empty or ends in a slash. */
static int add_folder(struct contract *contract, const char *folder, struct error *err)
{
	for (const char *const *name = STRINGS("AGENTS.md", "CLAUDE.md"); *name; name++) {
		AUTO_FREE char *path = xformat("%s%s", folder, *name);
		AUTO_BUF text = {0};

		if (expand(&text, contract, path, 0, err) < 0)
			return -1;
		if (!text.len)
			continue;
		add_file(&contract->text, path, "", buf_span(&text));
		note_citations(contract, path, buf_span(&text));
		break;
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

int contract_render(struct buf *out, struct repo *repo, const struct range *range,
		    const struct change *change, size_t part, const struct observer *observer,
		    struct error *err)
{
	AUTO(contract_release) struct contract base = {repo, &range->tree[SIDE_BASE], observer};
	AUTO(contract_release) struct contract head = {repo, &range->tree[SIDE_HEAD]};
	AUTO_STRVEC folders = {0};

	strvec_push(&folders, "");
	EACH(file, &change->files) {
		if (change_part_has(file, part)) {
			add_ancestors(&folders, file->path);
			add_ancestors(&folders, file->old_path);
		}
	}
	strvec_sort(&folders);
	if (gather(&base, &folders, err) < 0)
		return -1;
	if (gather(&head, &folders, &(struct error){0}) < 0 ||
	    !span_equal(buf_span(&base.text), buf_span(&head.text)))
		observer_notice(observer,
				"the change edits AGENTS.md or CLAUDE.md, or a file that they import; "
				"this review follows base's version");
	add_cited(&base);
	buf_add(out, buf_span(&base.text));
	return 0;
}
