#include "project/languages/local.h"

#include "util/path.h"
#include "util/text.h"

char *local_join(const char *folder, const char *path)
{
	AUTO_FREE char *whole = xformat("%s/%s", folder, path);
	AUTO_BUF joined = {0};

	for (struct span rest = span_of(whole), part; span_next(&rest, '/', &part);) {
		if (span_is(part, "..") && joined.len && !streq(path_name(joined.data), ".."))
			buf_set_len(&joined, path_folder(joined.data).len);
		else if (part.len && !span_is(part, "."))
			buf_printf(&joined, "%s%.*s", joined.len ? "/" : "", SPAN_ARGS(part));
	}
	return buf_take(&joined);
}

char *local_route(const char *from, const char *to)
{
	AUTO_FREE char *shared = xstrdup(from);
	AUTO_BUF route = {0};

	while (*shared && !path_is_within(to, shared)) {
		shared[path_folder(shared).len] = '\0';
		buf_puts(&route, route.len ? "/.." : "..");
	}
	const char *rest = to + strlen(shared);

	buf_printf(&route, "%s%s%s", route.len ? "" : ".", *rest && *rest != '/' ? "/" : "", rest);
	return buf_take(&route);
}

void local_add(struct strvec *list, const char *folder, const char *path)
{
	if (!path || *path == '/' || list->len >= LOCAL_LIMIT)
		return;
	AUTO_FREE char *joined = local_join(folder, path);

	if (!strvec_has(list, joined))
		strvec_adopt(list, TAKE(joined));
}

void local_add_glob(struct strvec *globs, const char *glob, bool excludes)
{
	AUTO_FREE char *plain = local_join("", glob + (*glob == '!'));

	if (globs->len < LOCAL_LIMIT)
		strvec_pushf(globs, "%s%s", excludes || *glob == '!' ? "!" : "", plain);
}

static bool is_member(const char *manifest, const struct strvec *globs)
{
	bool listed = false;

	EACH(glob, globs) {
		bool excludes = **glob == '!';
		AUTO_FREE char *pattern = xformat("/%s/%s", *glob + excludes, path_name(manifest));

		if (!path_matches(manifest, pattern))
			continue;
		if (excludes)
			return false;
		listed = true;
	}
	return listed;
}

void local_members(struct strvec *out, const struct fileset *files, const char *top,
		   const struct strvec *globs, const char *manifest)
{
	size_t skipped = *top ? strlen(top) + 1 : 0;

	local_add(out, top, "");
	for (size_t i = 0; globs->len && i < files->paths.len; i++) {
		const char *path = files->paths.items[i];

		if (streq(path_name(path), manifest) && folder_holds(top, path) &&
		    is_member(path + skipped, globs))
			local_add(out, path, "..");
	}
}

bool local_has(const struct fileset *files, const char *folder, const char *name)
{
	AUTO_FREE char *path = local_join(folder, name);

	return fileset_has(files, path);
}

struct span local_read(struct fileset *files, const char *folder, const char *name)
{
	AUTO_FREE char *path = local_join(folder, name);

	return fileset_read(files, path);
}

const cJSON *local_document(struct fileset *files, const char *folder, const char *name)
{
	AUTO_FREE char *path = local_join(folder, name);

	return fileset_document(files, path);
}

void local_add_input(struct stack_draft *draft, const char *folder, const char *path)
{
	AUTO_FREE char *joined = local_join(folder, path);

	if (*joined) {
		strvec_push(&draft->inputs, joined);
		return;
	}
	/* The top of the tree has no name, so its entries stand for it. */
	EACH(file, &draft->tree->paths) {
		AUTO_FREE char *entry = xformat("%.*s", (int)strcspn(*file, "/"), *file);

		local_add(&draft->inputs, "", entry);
	}
}

void local_add_word(struct buf *command, const char *word)
{
	buf_putc(command, ' ');
	text_shell_word(command, word);
}

void local_add_step(struct buf *command, const char *start, const char *folder, const char *step)
{
	AUTO_FREE char *route = local_route(start, folder);

	if (streq(start, folder)) {
		buf_printf(command, "%s && ", step);
		return;
	}
	buf_puts(command, "(cd");
	local_add_word(command, route);
	buf_printf(command, " && %s) && ", step);
}

void local_require(struct stack_draft *draft, const char *tool, const char *prefix, const char *range,
		   const char *folder, const char *manifest)
{
	if (!range || !*range)
		return;
	AUTO_FREE char *whole = xformat("%s%s", prefix, range);
	AUTO_FREE char *source = local_join(folder, manifest);

	declare_version(&draft->declared, tool, whole, source, VERSION_REQUIRED);
}

const char *local_declared(const struct stack_draft *draft, const char *tool, enum version_weight weight)
{
	EACH(version, &draft->declared.versions)
		if (streq(version->tool, tool) && version->weight == weight)
			return version->range;
	return NULL;
}
