#include "agent/change/describe.h"

#include "agent/change/hunks.h"
#include "agent/change/notebook.h"
#include "project/file_kind.h"
#include "util/path.h"

/* One file's two sides. A side that does not exist is empty. */
struct versions {
	const struct entry *entries;
	size_t sizes[2], size_limit;
	bool binary[2], pointer[2];
	struct source sources[2];
};

static void versions_release(struct versions *versions)
{
	source_release(&versions->sources[SIDE_BASE]);
	source_release(&versions->sources[SIDE_HEAD]);
}

static int leave_out(struct changed_file *file, enum treatment treatment, char *reason)
{
	file->treatment = treatment;
	file->reason = reason;
	file->shown.len = 0;
	buf_release(&file->text);
	return 0;
}

/*
 * Whether a reason to leave a file out holds on each side that exists. If head alone counted, a change could
 * hide itself, for example by marking a file as generated.
 */
static bool on_each_side(const struct versions *versions, bool base, bool head)
{
	return (base || !versions->entries[SIDE_BASE].mode) && (head || !versions->entries[SIDE_HEAD].mode);
}

static const char *old_path(const struct changed_file *file)
{
	return file->old_path ? file->old_path : file->path;
}

static bool is_kind(const struct changed_file *file, enum kind kind)
{
	return kind_of(file->path) == kind && kind_of(old_path(file)) == kind;
}

bool describe_is_data(const char *path)
{
	return kind_of(path) == KIND_DATA && !path_is_notebook(path);
}

static bool is_data(const struct changed_file *file)
{
	return describe_is_data(file->path) && describe_is_data(old_path(file));
}

static int load(struct versions *versions, struct repo *repo, enum side side, struct error *err)
{
	const struct entry *entry = &versions->entries[side];
	AUTO_BUF bytes = {0};

	if (entry->mode == MODE_SUBMODULE) {
		buf_printf(&bytes, "submodule at %s\n", entry->id.hex);
	} else if (entry->mode) {
		if (object_size(&versions->sizes[side], repo, &entry->id, err) < 0 ||
		    (versions->sizes[side] <= versions->size_limit &&
		     object_read(&bytes, repo, &entry->id, err) < 0))
			return -1;
	}
	if (entry->mode == MODE_LINK)
		buf_putc(&bytes, '\n');
	versions->binary[side] = kind_is_binary(buf_span(&bytes));
	versions->pointer[side] = kind_is_lfs_pointer(buf_span(&bytes));
	if (!versions->binary[side])
		source_decode(&versions->sources[side], buf_span(&bytes));
	return 0;
}

static void print_form(struct buf *out, struct source_form form)
{
	buf_printf(out, "%s%s", form.utf16 ? "UTF-16 " : form.bom ? "BOM " : "", form.crlf ? "CRLF" : "LF");
}

static void print_header(struct changed_file *file, const struct versions *versions)
{
	const struct entry *base = &versions->entries[SIDE_BASE], *head = &versions->entries[SIDE_HEAD];
	struct source_form was = versions->sources[SIDE_BASE].form, now = versions->sources[SIDE_HEAD].form;
	struct buf *out = &file->text;

	buf_puts(out, "== ");
	source_print_path(out, file->path);
	buf_puts(out, file->old_path ? " (renamed from "
		      : !base->mode  ? " (new"
		      : !head->mode  ? " (deleted"
				     : " (modified");
	if (file->old_path)
		source_print_path(out, file->old_path);
	if (file->status == 'T')
		buf_printf(out, ", was %s, now %s", entry_kind(base), entry_kind(head));
	else if (base->mode == MODE_LINK || head->mode == MODE_LINK)
		buf_puts(out, ", a symbolic link");
	if (head->mode && (base->mode == MODE_PROGRAM) != (head->mode == MODE_PROGRAM))
		buf_puts(out, head->mode == MODE_PROGRAM ? ", now executable" : ", no longer executable");
	if (versions->binary[SIDE_BASE])
		buf_puts(out, ", was binary");
	if (base->mode && head->mode && memcmp(&was, &now, sizeof(was)) != 0) {
		buf_puts(out, ", was saved as ");
		print_form(out, was);
		buf_puts(out, ", now ");
		print_form(out, now);
	}
	buf_puts(out, ")\n");
}

static char *submodule_reason(const struct entry entries[2])
{
	const char *base = entries[SIDE_BASE].id.hex, *head = entries[SIDE_HEAD].id.hex;

	if (!entries[SIDE_BASE].mode)
		return xformat("a submodule, added at %s", head);
	if (!entries[SIDE_HEAD].mode)
		return xformat("a submodule, removed at %s", base);
	return xformat("a submodule, moved from %s to %s", base, head);
}

static bool is_in_lfs(const struct versions *versions)
{
	return on_each_side(versions, versions->pointer[SIDE_BASE], versions->pointer[SIDE_HEAD]);
}

/* Why text need not be read line by line, or NULL. */
static const char *reason_to_summarise(const struct changed_file *file, struct describer *describer,
				       const struct versions *versions)
{
	const struct source *sources = versions->sources;

	if (is_kind(file, KIND_LOCK))
		return "a lock file";
	if (is_in_lfs(versions))
		return "a Git LFS pointer; its data is not read";
	/* Notebooks are often marked as generated just to keep them out of GitHub's count of languages. */
	if (path_is_notebook(file->path))
		return NULL;
	if (is_kind(file, KIND_GENERATED) ||
	    on_each_side(versions, kind_says_generated(buf_span(&sources[SIDE_BASE].plain)),
			 kind_says_generated(buf_span(&sources[SIDE_HEAD].plain))))
		return "generated";
	if (attributes_say_generated(&describer->attributes, file->path) &&
	    attributes_say_generated(&describer->attributes, old_path(file)))
		return "generated, says .gitattributes";
	return NULL;
}

static int too_large(struct changed_file *file, const char *what, size_t limit)
{
	if (is_data(file) || file->status == 'D')
		return leave_out(file, FILE_SUMMARISED,
				 xformat("data, with %s of over %zu KiB", what, limit / KIB));
	return leave_out(
		file, FILE_UNSEEN,
		xformat("too large, with %s of over %zu KiB; if it needs no review, add it to assay.skip",
			what, limit / KIB));
}

static int describe_text(struct changed_file *file, struct describer *describer, struct versions *versions)
{
	AUTO_DIFFERENCES differences = {0};
	size_t limit = is_data(file) ? DESCRIBE_DATA_BYTES : DESCRIBE_DIFF_BYTES;
	size_t changed_bytes = 0;

	diff_lines(&differences, buf_span(&versions->sources[SIDE_BASE].plain),
		   buf_span(&versions->sources[SIDE_HEAD].plain));
	EACH(difference, &differences) {
		file->removed += difference->old_count;
		file->added += difference->new_count;
		changed_bytes += difference->removed.len + difference->added.len;
	}
	const char *reason = reason_to_summarise(file, describer, versions);

	if (reason)
		return leave_out(file, FILE_SUMMARISED, xstrdup(reason));
	if (changed_bytes > limit && file->status != 'D')
		return too_large(file, "a diff", limit);
	if (!source_redact(&versions->sources[SIDE_BASE]) || !source_redact(&versions->sources[SIDE_HEAD]))
		return leave_out(file, FILE_UNSEEN, xstrdup("it could not be searched for secrets"));
	print_header(file, versions);
	if (versions->sources[SIDE_HEAD].numbers.len)
		buf_puts(&file->text, NOTEBOOK_LEGEND);
	hunks_render(file, &differences, versions->sources);
	for (struct span rest = buf_span(&file->text), line; span_next(&rest, '\n', &line);)
		if (line.len > CHANGE_PART_BYTES / 2)
			return too_large(file, "a line", CHANGE_PART_BYTES / 2);
	return file->text.len > DESCRIBE_DIFF_BYTES ? too_large(file, "a diff", DESCRIBE_DIFF_BYTES) : 0;
}

static int describe_notebook(struct changed_file *file, struct describer *describer,
			     struct versions *versions)
{
	struct source *base = &versions->sources[SIDE_BASE], *head = &versions->sources[SIDE_HEAD];
	struct error problem;

	/* If base's cannot be read, all of head's code is shown as new. */
	if (path_is_notebook(old_path(file)) && notebook_extract(base, &problem) < 0)
		buf_release(&base->plain);
	if (notebook_extract(head, &problem) < 0)
		return leave_out(
			file, FILE_UNSEEN,
			xformat("not a notebook that can be read: %s; mend it, or add it to assay.skip",
				problem.message));
	if (!file->old_path && span_equal(buf_span(&base->plain), buf_span(&head->plain)))
		return leave_out(
			file, FILE_SUMMARISED,
			xstrdup("a notebook in which no code changed, only outputs, prose or metadata"));
	return describe_text(file, describer, versions);
}

/*
 * A file may be source if its name says so or if it was text before, so adding binary bytes cannot hide it.
 */
static bool may_be_source(const struct changed_file *file, const struct versions *versions)
{
	enum kind was = kind_of(old_path(file));
	bool was_text = versions->sources[SIDE_BASE].plain.len && !versions->pointer[SIDE_BASE] &&
			entry_is_file(&versions->entries[SIDE_BASE]);

	return kind_of(file->path) == KIND_SOURCE || path_is_notebook(file->path) ||
	       (was_text && (was == KIND_SOURCE || was == KIND_OTHER));
}

int describe_file(struct changed_file *file, struct describer *describer, const struct entry entries[2],
		  struct error *err)
{
	AUTO(versions_release)
	struct versions versions = {.entries = entries,
				    .size_limit = path_is_notebook(file->path) ? NOTEBOOK_BYTES
									       : DESCRIBE_FILE_BYTES};
	enum side last = entries[SIDE_HEAD].mode ? SIDE_HEAD : SIDE_BASE;

	if (path_matches_any(file->path, describer->skip) &&
	    path_matches_any(old_path(file), describer->skip))
		return leave_out(file, FILE_SUMMARISED, xstrdup("skipped, as the settings ask"));
	if (path_is_dismissal(file->path) && path_is_dismissal(old_path(file)))
		return leave_out(file, FILE_SUMMARISED, xstrdup("a shared dismissal"));
	if (on_each_side(&versions, entries[SIDE_BASE].mode == MODE_SUBMODULE,
			 entries[SIDE_HEAD].mode == MODE_SUBMODULE))
		return leave_out(file, FILE_SUMMARISED, submodule_reason(entries));
	if (streq(entries[SIDE_BASE].id.hex, entries[SIDE_HEAD].id.hex)) {
		print_header(file, &versions);
		return 0;
	}
	if (load(&versions, describer->repo, SIDE_BASE, err) < 0 ||
	    load(&versions, describer->repo, SIDE_HEAD, err) < 0)
		return -1;
	bool is_source = last == SIDE_HEAD && may_be_source(file, &versions);

	if (MAX(versions.sizes[SIDE_BASE], versions.sizes[SIDE_HEAD]) > versions.size_limit)
		return is_source ? too_large(file, "a size", versions.size_limit)
				 : leave_out(file, FILE_SUMMARISED,
					     xformat("larger than %zu MiB", versions.size_limit / MIB));
	if (versions.binary[last] && is_source)
		return leave_out(
			file, FILE_UNSEEN,
			xstrdup("binary where text belongs; save it as UTF-8, or add it to assay.skip"));
	if (versions.binary[last])
		return leave_out(file, FILE_SUMMARISED, xformat("binary, %zu bytes", versions.sizes[last]));
	if (path_is_notebook(file->path) && !is_in_lfs(&versions) && entries[last].mode != MODE_LINK)
		return describe_notebook(file, describer, &versions);
	return describe_text(file, describer, &versions);
}
