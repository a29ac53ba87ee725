/* agent/brief/contract.c: the AGENTS.md files that bear on a change. */
#include "agent/brief/context.h"

#include "agent/change/source.h"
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

static int read_text(struct buf *out, const struct contract *contract, const struct entry *entry,
		     const char *path, struct error *err)
{
	AUTO_BUF saved = {0};
	AUTO_BUF decoded = {0};
	AUTO_BUF clean = {0};
	size_t size;

	if (object_size(&size, contract->repo, &entry->id, err) < 0)
		return -1;
	if (size + contract->text.len > CONTRACT_LIMIT)
		return error_set(err, ERROR_INPUT,
				 "with %s the review's instructions exceed %zu KiB; shorten them", path,
				 CONTRACT_LIMIT / KIB);
	if (object_read(&saved, contract->repo, &entry->id, err) < 0)
		return -1;
	if (text_decode(&decoded, buf_span(&saved), err) < 0)
		return error_set(err, ERROR_INPUT, "cannot read %s: %s", path, err->message);
	if (span_has(buf_span(&decoded), (struct span){"", 1}))
		return error_set(err, ERROR_INPUT, "cannot read %s: it holds a NUL; save it as UTF-8", path);
	if (decoded.len > LARGE_BYTES)
		observer_notice(contract->observer,
				"%s is large (%zu KiB): it is sent whole, and every request pays for it",
				path, decoded.len / KIB);
	redact(&clean, buf_span(&decoded));
	text_printable(out, span_trim_end(buf_span(&clean)));
	return 0;
}

/* Appends a file, with each line that is just "@other-file" replaced by that file. Returns as locate does. */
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
	for (struct span rest = buf_span(&text), line; span_next_line(&rest, &line);) {
		struct span import = span_trim_end(line);
		AUTO_FREE char *other =
			span_eat(&import, "@") && depth < HOP_LIMIT ? follow(path, import) : NULL;
		int imported = other ? expand(out, contract, other, depth + 1, err) : 0;

		if (imported < 0)
			return -1;
		if (!imported)
			buf_printf(out, "%.*s\n", SPAN_ARGS(line));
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

/* "README.md is the specification" would otherwise cost the model a turn. Each comes whole, or not at all. */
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
		    read_text(&text, contract, &entry, *cited, &err) < 0)
			continue;
		room -= size;
		strvec_push(&contract->read, *cited);
		buf_puts(&contract->text, "== ");
		source_print_path(&contract->text, *cited);
		buf_printf(&contract->text, " (named above; as base has it)\n%s\n", buf_text(&text));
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
		buf_puts(&contract->text, "== ");
		source_print_path(&contract->text, path);
		buf_printf(&contract->text, "\n%s", buf_text(&text));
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
		observer_notice(
			observer,
			"the change edits AGENTS.md or CLAUDE.md; this review follows base's version");
	add_cited(&base);
	buf_add(out, buf_span(&base.text));
	return 0;
}
