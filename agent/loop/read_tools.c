/* agent/loop/read_tools.c: `read` and `search`. */
#include "agent/brief/search.h"
#include "agent/loop/tools.h"
#include "util/path.h"
#include "util/redact.h"
#include "util/text.h"

#define READ_LIMIT (24 * KIB)
#define SEARCH_LIMIT (8 * KIB)
#define LINE_LIMIT 1000

static int choose_tree(const struct oid **out, const struct loop *loop, const cJSON *arguments,
		       struct error *err)
{
	const char *name = json_text(arguments, "tree");

	if (json_get(arguments, "tree") && !streq(name, "head") && !streq(name, "base"))
		return error_set(err, ERROR_INPUT, "'tree' must be \"head\" or \"base\"");
	*out = &loop->referee->range->tree[streq(name, "base") ? SIDE_BASE : SIDE_HEAD];
	return 0;
}

static int list_folder(struct buf *out, struct repo *repo, const struct oid *tree, const char *folder,
		       struct error *err)
{
	AUTO_FREE char *prefix = xformat("%s%s", folder, *folder ? "/" : "");
	AUTO_STRVEC paths = {0};
	struct span previous = {0};

	if (repo_list(repo, &paths, tree, err) < 0)
		return -1;
	EACH(path, &paths) {
		struct span rest = span_of(*path), name;

		if (!span_eat(&rest, prefix) || !span_next(&rest, '/', &name) || span_equal(name, previous))
			continue;
		if (out->len > SEARCH_LIMIT) {
			buf_puts(out, "[and more]\n");
			break;
		}
		buf_printf(out, "%.*s%s\n", SPAN_ARGS(name), rest.len ? "/" : "");
		previous = name;
	}
	return 0;
}

static int add_numbered(struct buf *out, struct span bytes, int first, int last, struct error *err)
{
	AUTO_BUF text = {0};
	int number = 0;

	/* Whole, since a secret may show as one only beside the lines around it. */
	redact(&text, bytes);
	for (struct span rest = buf_span(&text), line; number < last && span_next_line(&rest, &line);) {
		if (++number < first)
			continue;
		if (out->len > READ_LIMIT) {
			buf_printf(out, "[read on with first: %d]\n", number);
			break;
		}
		buf_printf(out, "%d|", number);
		buf_add(out, text_head(line, LINE_LIMIT));
		buf_puts(out, line.len > LINE_LIMIT ? " [line cut]\n" : "\n");
	}
	return out->len ? 0 : error_set(err, ERROR_INPUT, "the file has %d lines", number);
}

int tool_read(struct buf *out, const struct loop *loop, const cJSON *arguments, struct error *err)
{
	struct repo *repo = loop->referee->repo;
	int first = 1, last = INT_MAX;
	const struct oid *tree;
	const char *given;
	AUTO_FREE char *path = NULL;
	AUTO_CONTENT file = {0};
	struct error unreadable;

	if (json_need_text(&given, arguments, "path", err) < 0 ||
	    choose_tree(&tree, loop, arguments, err) < 0 ||
	    (json_get(arguments, "first") && json_need_int(&first, arguments, "first", err) < 0) ||
	    (json_get(arguments, "last") && json_need_int(&last, arguments, "last", err) < 0))
		return -1;
	if (last < MAX(first, 1))
		return error_set(err, ERROR_INPUT, "cannot read lines %d to %d: need 1 <= first <= last",
				 first, last);
	if (!given[strspn(given, "./")] && !strstr(given, ".."))
		return list_folder(out, repo, tree, "", err);
	if (path_confine(&path, span_of(given), err) < 0)
		return -1;
	int status = repo_read(repo, &file, tree, path, &unreadable);

	if (file.exists)
		return add_numbered(out, buf_span(&file.bytes), first, last, err);
	if (list_folder(out, repo, tree, path, err) < 0)
		return -1;
	if (out->len)
		return 0;
	return error_set(err, ERROR_INPUT, "cannot read %s: %s", path,
			 status < 0 ? unreadable.message
				    : "that tree has no such file; `search` or list its folder");
}

int tool_search(struct buf *out, const struct loop *loop, const cJSON *arguments, struct error *err)
{
	struct search search = {
		.glob = json_text(arguments, "glob"), .limit = SEARCH_LIMIT, .halt = loop->halt};
	const struct oid *tree;

	if (search.glob && !*search.glob)
		search.glob = NULL;
	if (json_need_text(&search.pattern, arguments, "pattern", err) < 0 ||
	    choose_tree(&tree, loop, arguments, err) < 0)
		return -1;
	return search_tree(out, loop->referee->repo, tree, &search, err);
}
