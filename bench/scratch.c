#include "bench/scratch.h"

#include "repo/plumbing.h"
#include "util/file.h"

static const char *const neutral_environment[] = {
	"LC_ALL=C",
	"GIT_CONFIG_NOSYSTEM=1",
	"GIT_ATTR_NOSYSTEM=1",
	"GIT_LITERAL_PATHSPECS=1",
	"GIT_AUTHOR_NAME=Developer",
	"GIT_AUTHOR_EMAIL=developer@example.com",
	"GIT_AUTHOR_DATE=2025-01-06T09:00:00Z",
	"GIT_COMMITTER_NAME=Developer",
	"GIT_COMMITTER_EMAIL=developer@example.com",
	"GIT_COMMITTER_DATE=2025-01-06T09:00:00Z",
	NULL,
};

/* With no HOME, git finds none of the user's files. `call` needs only `argv`. */
static int git(struct buf *out, const char *folder, struct process call, struct error *err)
{
	AUTO_STRVEC env = {0};
	AUTO_PROCESS_RESULT result = {0};

	strvec_push_all(&env, neutral_environment);
	strvec_pushf(&env, "GIT_DIR=%s", folder);
	strvec_pushf(&env, "PATH=%s", getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
	call.env = strvec_strings(&env);
	call.folder = call.folder ? call.folder : folder;
	if (plumbing_spawn(&result, call, err) < 0)
		return -1;
	if (result.status)
		return error_set(err, ERROR_INPUT, "%.*s", SPAN_ARGS(plumbing_complaint(&result)));
	if (out)
		buf_add(out, buf_span(&result.out));
	return 0;
}

static int git_oid(struct oid *out, const char *folder, struct process call, struct error *err)
{
	AUTO_BUF printed = {0};

	if (git(&printed, folder, call, err) < 0)
		return -1;
	*out = oid_of(buf_span(&printed));
	return 0;
}

int scratch_make(const char *folder, const struct repo *source, struct error *err)
{
	AUTO_FREE char *alternates = xformat("%s/objects/info/alternates", folder);
	struct process init = {.argv = STRINGS("init", "--bare", "--template=", "--initial-branch=main")};

	if (folder_make(folder, err) < 0 || git(NULL, folder, init, err) < 0)
		return -1;
	return source ? file_write(alternates, span_of(repo_objects_folder(source)), 0644, err) : 0;
}

int scratch_import(struct oid *out, const char *folder, const char *files, struct error *err)
{
	struct process add = {.argv = STRINGS("--work-tree=.", "add", "--all"), .folder = files};

	if (git(NULL, folder, add, err) < 0)
		return -1;
	return git_oid(out, folder, (struct process){.argv = STRINGS("write-tree")}, err);
}

int scratch_apply(struct oid *out, const char *folder, const struct oid *tree, struct span diff, bool merge,
		  struct error *err)
{
	struct process apply = {
		.argv = STRINGS("apply", "--cached", "--whitespace=nowarn", merge ? "--3way" : NULL),
		.input = diff,
	};

	if (git(NULL, folder, (struct process){.argv = STRINGS("read-tree", tree->hex)}, err) < 0 ||
	    git(NULL, folder, apply, err) < 0)
		return -1;
	return git_oid(out, folder, (struct process){.argv = STRINGS("write-tree")}, err);
}

int scratch_commit(struct oid *out, const char *folder, const struct oid *tree, const struct oid *parent,
		   struct span message, struct error *err)
{
	AUTO_FREE char *text = xformat("%.*s\n", SPAN_ARGS(span_trim(message)));
	struct process commit = {
		.argv = STRINGS("commit-tree", tree->hex, parent ? "-p" : NULL, parent ? parent->hex : NULL),
		.input = span_of(text),
	};

	return git_oid(out, folder, commit, err);
}

int scratch_diff(struct buf *out, const char *folder, const struct oid *from, const struct oid *to,
		 struct error *err)
{
	struct process diff = {
		.argv = STRINGS("diff-tree", "-r", "--binary", "--full-index", from->hex, to->hex)};

	return git(out, folder, diff, err);
}

int scratch_paths(struct strvec *out, const char *folder, const struct oid *commit, struct error *err)
{
	AUTO_FREE char *parent = xformat("%s^", commit->hex);
	struct process list = {.argv = STRINGS("diff-tree", "-r", "-z", "--name-only", parent, commit->hex)};
	AUTO_BUF names = {0};

	if (git(&names, folder, list, err) < 0)
		return -1;
	for (struct span rest = buf_span(&names), name; span_next(&rest, '\0', &name);)
		strvec_adopt(out, span_dup(name));
	return 0;
}

/* Merges into `tree` what differs in these `paths` between two revisions. */
static int merge_paths(struct oid *out, const char *folder, const struct oid *tree, const char *from,
		       const struct oid *to, const char *const *paths, struct error *err)
{
	AUTO_STRVEC arguments = {0};
	AUTO_BUF diff = {0};

	strvec_push_all(&arguments,
			STRINGS("diff-tree", "-r", "--binary", "--full-index", from, to->hex, "--"));
	strvec_push_all(&arguments, paths);
	if (git(&diff, folder, (struct process){.argv = strvec_strings(&arguments)}, err) < 0)
		return -1;
	return scratch_apply(out, folder, tree, buf_span(&diff), true, err);
}

int scratch_pick(struct oid *out, const char *folder, const struct oid *tree, const struct oid *commit,
		 const char *const *paths, struct error *err)
{
	AUTO_FREE char *parent = xformat("%s^", commit->hex);

	return merge_paths(out, folder, tree, parent, commit, paths, err);
}

int scratch_take(struct oid *out, const char *folder, const struct oid *tree, const struct oid *commit,
		 const char *const *paths, struct error *err)
{
	return merge_paths(out, folder, tree, tree->hex, commit, paths, err);
}

int scratch_edits(struct edits *out, const char *folder, const struct oid *from, const struct oid *to,
		  struct error *err)
{
	struct process list = {.argv = STRINGS("diff-tree", "-r", "-z", "--name-only", from->hex, to->hex)};
	AUTO_BUF names = {0};
	AUTO_REPO *repo = NULL;

	if (git(&names, folder, list, err) < 0 || repo_open(&repo, folder, err) < 0)
		return -1;
	for (struct span rest = buf_span(&names), name; span_next(&rest, '\0', &name);) {
		struct edit *edit = PUSH(out);

		edit->path = span_dup(name);
		if (repo_read(repo, &edit->before, from, edit->path, err) < 0 ||
		    repo_read(repo, &edit->after, to, edit->path, err) < 0)
			return -1;
	}
	return 0;
}
