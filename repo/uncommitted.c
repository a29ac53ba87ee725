#include "repo/uncommitted.h"

#include "repo/plumbing.h"
#include "repo/tree.h"
#include "util/cache.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define WORKTREE_FILE_LIMIT (64 * MIB)
#define LEFT_OUT "Left-out: "
#define SIGNATURE "assay <> 946684800 +0000"

/* A copy of the index and an empty object folder, for git to write to. */
struct staging {
	struct repo *repo;
	struct cache_entry scratch;
	char *objects;
	struct strvec options, env;
	struct strvec filters; /* the names of those that the user has configured */
	struct buf trailers;
};

static void staging_release(struct staging *staging)
{
	cache_discard(&staging->scratch);
	free(staging->objects);
	strvec_release(&staging->options);
	strvec_release(&staging->env);
	strvec_release(&staging->filters);
	buf_release(&staging->trailers);
}

static int run(struct buf *out, const struct staging *staging, const char *const *arguments,
	       struct span input, struct error *err)
{
	AUTO_STRVEC all = {0};

	strvec_push_all(&all, strvec_strings(&staging->options));
	strvec_push_all(&all, arguments);
	struct plumbing call = {
		.arguments = strvec_strings(&all),
		.env = strvec_strings(&staging->env),
		.input = input,
		.write_to = staging->objects,
	};

	return plumbing_output(out, staging->repo, &call, err);
}

/* With its time, by which git tells the files that may have changed in the instant it was written. */
static int copy_index(const char *from, const char *to, struct error *err)
{
	AUTO_BUF bytes = {0};
	struct stat info;

	if (stat(from, &info) < 0)
		return 0;
	if (file_read(&bytes, from, 1024 * MIB, err) < 0 || file_write(to, buf_span(&bytes), 0600, err) < 0)
		return -1;
	utimensat(AT_FDCWD, to, (struct timespec[]){info.st_mtim, info.st_mtim}, 0);
	return 0;
}

/* A filter is a program, often one in the tree under review, so none may run. */
static int disable_filters(struct staging *staging, struct error *err)
{
	AUTO_STRVEC entries = {0};

	if (plumbing_config(&entries, staging->repo, "^filter\\..*\\.(clean|process)$", err) < 0)
		return -1;
	strvec_push(&staging->env, "ASSAY_NOTHING=");
	EACH(entry, &entries) {
		char *name = *entry + strlen("filter.");

		name[strcspn(name, "\n")] = '\0';
		*strrchr(name, '.') = '\0';
		strvec_push(&staging->filters, name);
		for (const char *const *key = STRINGS("clean", "process", "required"); *key; key++)
			strvec_pushf(&staging->options, "--config-env=filter.%s.%s=ASSAY_NOTHING", name,
				     *key);
	}
	return 0;
}

static int staging_start(struct staging *staging, struct error *err)
{
	if (cache_scratch(&staging->scratch, err) < 0)
		return -1;
	AUTO_FREE char *index = xformat("%s/index", staging->scratch.path);

	staging->objects = xformat("%s/objects", staging->scratch.path);
	strvec_pushf(&staging->env, "GIT_INDEX_FILE=%s", index);
	/* A split index would put its shared half in the user's folder. */
	strvec_push_all(&staging->options, STRINGS("-c", "core.splitIndex=false", "-c", "core.safecrlf=false",
						   "-c", "core.bigFileThreshold=1g"));
	if (folder_make(staging->objects, err) < 0 || copy_index(staging->repo->index_file, index, err) < 0)
		return -1;
	return disable_filters(staging, err);
}

/* Why the file on disk cannot stand for what git would commit, or NULL. The caller frees it. */
static char *reason_to_omit(const struct staging *staging, struct span path, struct span filter)
{
	AUTO_FREE char *file = xformat("%s/%.*s", staging->repo->root, SPAN_ARGS(path));
	AUTO_FREE char *name = span_dup(filter);
	struct stat info;

	if (span_ends(path, "/"))
		return xstrdup("another git repository");
	if (lstat(file, &info) < 0 || !S_ISREG(info.st_mode))
		return NULL;
	if (strvec_has(&staging->filters, name))
		return xformat(
			"git's '%s' filter is not run on the work tree; stage the file to have it read",
			name);
	if ((size_t)info.st_size > WORKTREE_FILE_LIMIT)
		return xformat("larger than %zu MiB", WORKTREE_FILE_LIMIT / MIB);
	return NULL;
}

/* A tracked file whose folder has become a link: what the link leads to is not that file. */
static bool is_beyond_link(const struct staging *staging, struct span path)
{
	AUTO_FREE char *file = xformat("%s/%.*s", staging->repo->root, SPAN_ARGS(path));
	AUTO_FREE char *folder = span_dup(path_folder(file));
	AUTO_FREE char *real = realpath(folder, NULL);

	return span_has(path, span_of("/")) && !streq(real, folder);
}

static int add_worktree(struct staging *staging, struct error *err)
{
	AUTO_BUF paths = {0};
	AUTO_BUF attributes = {0};
	AUTO_BUF wanted = {0};
	AUTO_BUF gone = {0};

	/* Tracked paths first: a file must go before a folder can take its name. */
	if (run(&paths, staging, STRINGS("ls-files", "-z", "--modified", "--deduplicate"), span_of(""), err) <
		    0 ||
	    run(&paths, staging, STRINGS("ls-files", "-z", "--others", "--exclude-standard"), span_of(""),
		err) < 0 ||
	    run(&attributes, staging, STRINGS("check-attr", "-z", "--stdin", "filter"), buf_span(&paths),
		err) < 0)
		return -1;
	size_t count = 0;

	for (size_t i = 0; i < paths.len; i++)
		count += !paths.data[i];
	if (count > TREE_CHANGE_LIMIT)
		return error_set(
			err, ERROR_INPUT,
			"the change is too large: %zu files are edited or untracked, and the limit is %d; add build output to .gitignore",
			count, TREE_CHANGE_LIMIT);
	struct span rest = buf_span(&attributes), path, attribute, filter;

	while (span_next(&rest, '\0', &path) && span_next(&rest, '\0', &attribute) &&
	       span_next(&rest, '\0', &filter)) {
		bool is_gone = is_beyond_link(staging, path);
		AUTO_FREE char *reason = is_gone ? NULL : reason_to_omit(staging, path, filter);

		if (reason) {
			buf_puts(&staging->trailers, LEFT_OUT);
			text_one_line(&staging->trailers, path);
			buf_printf(&staging->trailers, "\t%s\n", reason);
		} else {
			buf_add(is_gone ? &gone : &wanted, (struct span){path.data, path.len + 1});
		}
	}
	if (gone.len && run(NULL, staging, STRINGS("update-index", "--force-remove", "-z", "--stdin"),
			    buf_span(&gone), err) < 0)
		return -1;
	return run(NULL, staging, STRINGS("update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
		   buf_span(&wanted), err);
}

static int write_commit(struct oid *out, const struct staging *staging, const struct oid *parent,
			struct error *err)
{
	AUTO_BUF text = {0};
	AUTO_BUF printed = {0};

	buf_puts(&text, "tree ");
	if (run(&text, staging, STRINGS("write-tree", "--missing-ok"), span_of(""), err) < 0) {
		if (run(&printed, staging, STRINGS("ls-files", "--unmerged"), span_of(""),
			&(struct error){0}) == 0 &&
		    printed.len)
			return error_set(
				err, ERROR_INPUT,
				"the index has unmerged files; resolve them and `git add` them first");
		return -1;
	}
	if (parent)
		buf_printf(&text, "parent %s\n", parent->hex);
	buf_printf(&text, "author " SIGNATURE "\ncommitter " SIGNATURE "\n\nUncommitted changes\n\n%s",
		   buf_text(&staging->trailers));
	if (run(&printed, staging, STRINGS("hash-object", "-w", "-t", "commit", "--stdin"), buf_span(&text),
		err) < 0)
		return -1;
	*out = oid_of(buf_span(&printed));
	return 0;
}

/* Each object is written afresh and replaces its namesake, so damage to the cache does not last. */
static int keep_objects(const struct staging *staging, struct error *err)
{
	AUTO_STRVEC folders = {0};

	if (objects_make_own(staging->repo, err) < 0)
		return -1;
	folder_list(&folders, staging->objects);
	EACH(folder, &folders) {
		AUTO_FREE char *from = xformat("%s/%s", staging->objects, *folder);
		AUTO_FREE char *to = xformat("%s/%s", staging->repo->own_objects, *folder);
		AUTO_STRVEC names = {0};

		if (folder_make(to, err) < 0)
			return -1;
		folder_list(&names, from);
		EACH(name, &names) {
			AUTO_FREE char *old = xformat("%s/%s", from, *name);
			AUTO_FREE char *new = xformat("%s/%s", to, *name);

			if (rename(old, new) < 0)
				return error_errno(err, ERROR_FATAL, "cannot store %s", new);
		}
	}
	return 0;
}

int uncommitted_store(struct oid *out, struct repo *repo, const struct oid *parent, bool worktree,
		      struct error *err)
{
	AUTO(staging_release) struct staging staging = {.repo = repo};

	if (!repo->root)
		return error_set(err, ERROR_INPUT, "there is no work tree here; name a commit with --head");
	if (staging_start(&staging, err) < 0 || (worktree && add_worktree(&staging, err) < 0) ||
	    write_commit(out, &staging, parent, err) < 0)
		return -1;
	return keep_objects(&staging, err);
}

int uncommitted_list(struct strvec *edited, struct strvec *untracked, struct repo *repo, bool unstaged,
		     struct error *err)
{
	AUTO(staging_release) struct staging staging = {.repo = repo};
	AUTO_BUF status = {0};

	if (staging_start(&staging, err) < 0 ||
	    run(&status, &staging,
		STRINGS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
			"--ignore-submodules=dirty"),
		span_of(""), err) < 0)
		return -1;
	/* Each entry is "XY path", where X tells of the index and Y of the work tree. */
	for (struct span rest = buf_span(&status), entry; span_next(&rest, '\0', &entry);)
		if (entry.len > 3 && (!unstaged || entry.data[1] != ' '))
			strvec_adopt(*entry.data == '?' ? untracked : edited, span_dup(span_skip(entry, 3)));
	return 0;
}

int uncommitted_left_out(struct strvec *out, struct repo *repo, const struct oid *commit, struct error *err)
{
	AUTO_BUF text = {0};

	if (object_read(&text, repo, commit, err) < 0)
		return -1;
	for (struct span rest = buf_span(&text), line; span_next_line(&rest, &line);)
		if (span_eat(&line, LEFT_OUT))
			strvec_adopt(out, span_dup(line));
	return 0;
}
