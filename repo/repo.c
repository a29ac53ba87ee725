#include "repo/plumbing.h"
#include "repo/tree.h"

#include "util/cache.h"
#include "util/hash.h"

/* What discovery prints, a line each. The root comes last, since git fails there if there is none. */
enum {
	FOUND_FORMAT,
	FOUND_SHALLOW,
	FOUND_GIT_FOLDER,
	FOUND_COMMON_FOLDER,
	FOUND_OBJECTS,
	FOUND_INDEX,
	FOUND_ROOT,
	FOUND_COUNT,
};

/* The variables that place a repository, and what discovery says of each. */
static const struct {
	const char *name;
	size_t found;
} locators[] = {
	{"GIT_DIR", FOUND_GIT_FOLDER},		 {"GIT_WORK_TREE", FOUND_ROOT},
	{"GIT_COMMON_DIR", FOUND_COMMON_FOLDER}, {"GIT_OBJECT_DIRECTORY", FOUND_OBJECTS},
	{"GIT_INDEX_FILE", FOUND_INDEX},
};

static int explain_refusal(const struct process_result *result, const char *folder, struct error *err)
{
	struct span said = plumbing_complaint(result);

	if (span_starts(said, "not a git repository"))
		return error_set(err, ERROR_INPUT, "%s is not in a git repository; run assay inside one",
				 folder ? folder : "this folder");
	if (span_has(buf_span(&result->errors), span_of("safe.directory")))
		return error_set(
			err, ERROR_INPUT,
			"the repository belongs to another user (%.*s); if you trust it, name it with "
			"`git config --global --add safe.directory PATH`",
			SPAN_ARGS(said));
	return error_set(err, ERROR_INPUT, "git cannot open the repository: %.*s", SPAN_ARGS(said));
}

static int discover(struct strvec *found, const char *folder, struct error *err)
{
	AUTO_STRVEC env = {0};
	AUTO_PROCESS_RESULT result = {0};

	strvec_push(&env, "LC_ALL=C");
	plumbing_environment(&env);
	for (size_t i = 0; !folder && i < COUNT(locators); i++)
		if (getenv(locators[i].name))
			strvec_pushf(&env, "%s=%s", locators[i].name, getenv(locators[i].name));
	struct process process = {
		.argv = STRINGS("-C", folder ? folder : ".", "rev-parse", "--path-format=absolute",
				"--show-object-format", "--is-shallow-repository", "--git-dir",
				"--git-common-dir", "--git-path", "objects", "--git-path", "index",
				"--show-toplevel"),
		.env = strvec_strings(&env),
	};

	if (plumbing_spawn(&result, process, err) < 0)
		return -1;
	for (struct span rest = buf_span(&result.out), line; span_next(&rest, '\n', &line);)
		strvec_adopt(found, span_dup(line));
	if (found->len < FOUND_ROOT)
		return explain_refusal(&result, folder, err);
	if (starts_with(found->items[FOUND_FORMAT], "--"))
		return error_set(err, ERROR_INPUT, "this git is too old; install git 2.31 or later");
	if (found->len > FOUND_COUNT)
		return error_set(err, ERROR_INPUT, "the repository's path holds a line break; rename it");
	if (!streq(found->items[FOUND_FORMAT], "sha1"))
		return error_set(err, ERROR_INPUT,
				 "this repository names its objects with SHA-256, which libgit2 cannot read; "
				 "review a SHA-1 copy, made with `git fast-export` and `git fast-import`");
	return 0;
}

/* Git runs at the root, so what was relative to our folder must become absolute. */
static void inherit_location(struct repo *repo, const struct strvec *found)
{
	bool placed = getenv("GIT_DIR") || getenv("GIT_WORK_TREE");

	for (size_t i = 0; i < COUNT(locators); i++) {
		size_t line = locators[i].found;
		bool implied = placed && (line == FOUND_GIT_FOLDER || line == FOUND_ROOT);

		if ((implied || getenv(locators[i].name)) && line < found->len)
			strvec_pushf(&repo->env, "%s=%s", locators[i].name, found->items[line]);
	}
	repo->alternates = xstrdup(getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES"));
}

int repo_open_as(struct repo **out, const char *folder, const char *key, struct error *err)
{
	AUTO_REPO *repo = xalloc(1, sizeof(*repo));
	AUTO_STRVEC found = {0};

	repo->objects = objects_start();
	if (discover(&found, folder, err) < 0)
		return -1;
	repo->root = xstrdup(found.items[FOUND_ROOT]);
	repo->common_folder = xstrdup(found.items[FOUND_COMMON_FOLDER]);
	repo->objects_folder = xstrdup(found.items[FOUND_OBJECTS]);
	repo->index_file = xstrdup(found.items[FOUND_INDEX]);
	repo->shallow = streq(found.items[FOUND_SHALLOW], "true");
	repo->key = key ? xstrdup(key) : xformat("%.16s", digest_of(span_of(repo->common_folder)).hex);
	repo->own_objects = cache_path("objects/%s/uncommitted", repo->key);
	plumbing_environment(&repo->env);
	if (!folder)
		inherit_location(repo, &found);
	*out = TAKE(repo);
	return 0;
}

int repo_open(struct repo **out, const char *folder, struct error *err)
{
	return repo_open_as(out, folder, NULL, err);
}

void repo_release(struct repo **repo)
{
	if (!*repo)
		return;
	objects_release(&(*repo)->objects);
	strvec_release(&(*repo)->env);
	free((*repo)->root);
	free((*repo)->common_folder);
	free((*repo)->objects_folder);
	free((*repo)->index_file);
	free((*repo)->key);
	free((*repo)->own_objects);
	free((*repo)->alternates);
	free(TAKE(*repo));
}

void repo_heed(struct repo *repo, const struct halt *halt)
{
	repo->halt = halt;
}

const char *repo_root(const struct repo *repo)
{
	return repo->root;
}

const char *repo_common_folder(const struct repo *repo)
{
	return repo->common_folder;
}

const char *repo_objects_folder(const struct repo *repo)
{
	return repo->objects_folder;
}

const char *repo_key(const struct repo *repo)
{
	return repo->key;
}

int repo_git(struct repo *repo, struct buf *out, const char *const *arguments, struct error *err)
{
	static const char *const readers[] = {"cat-file", "diff",	"diff-tree", "for-each-ref", "log",
					      "ls-tree",  "merge-base", "rev-list",  "rev-parse",    "show"};
	/* Git does not store an object that it can already see, so a writer must never see the cache's. */
	struct plumbing call = {
		.arguments = arguments,
		.own_objects = name_index(readers, COUNT(readers), arguments[0]) >= 0,
		.hooks = true,
	};

	return plumbing_output(out, repo, &call, err);
}

/* Two steps where a suffix would be read as part of the name, as in ":/fix the parser". */
static int verify(struct repo *repo, struct oid *out, const char *revision, struct error *err)
{
	AUTO_FREE char *commit = xformat("%s%s", revision, *revision == ':' ? "" : "^{commit}");
	struct plumbing call = {
		.arguments = STRINGS("rev-parse", "--verify", "--quiet", "--end-of-options", commit),
		.own_objects = true,
	};

	if (plumbing_oid(out, repo, &call, err) < 0)
		return -1;
	if (*out->hex == '^')
		return error_set(err, ERROR_INPUT, "not a commit");
	return *revision == ':' ? verify(repo, out, out->hex, err) : 0;
}

int repo_resolve(struct repo *repo, struct oid *out, const char *revision, struct error *err)
{
	if (verify(repo, out, revision, err) == 0)
		return 0;
	if (err->kind == ERROR_HALTED)
		return -1;
	if (streq(revision, "HEAD"))
		return error_set(
			err, ERROR_INPUT,
			"this branch has no commit yet; commit first, or use --staged or --worktree");
	return error_set(
		err, ERROR_INPUT, "'%s' names no commit here; %s", revision,
		repo->shallow ? "this clone is shallow, so fetch it first: `git fetch --unshallow`, "
				"or `git fetch origin BRANCH:refs/remotes/origin/BRANCH` for another branch"
			      : "check the spelling, or `git fetch` it first");
}

int repo_tree_of(struct repo *repo, struct oid *out, const struct oid *commit, struct error *err)
{
	AUTO_BUF text = {0};
	struct span id;

	if (streq(commit->hex, EMPTY_TREE)) {
		*out = *commit;
		return 0;
	}
	if (object_read(&text, repo, commit, err) < 0)
		return -1;
	struct span header = buf_span(&text);

	if (!span_eat(&header, "tree ") || !span_next(&header, '\n', &id))
		return error_set(err, ERROR_INPUT, "%s is not a commit", commit->hex);
	*out = oid_of(id);
	return 0;
}

/* Fails if what should be a folder on the way to `path` is something else. */
static int check_parents(struct repo *repo, const struct oid *tree, const char *path, struct error *err)
{
	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		AUTO_FREE char *folder = span_dup((struct span){path, (size_t)(slash - path)});
		struct entry entry = {0};

		if (tree_find(&entry, repo, tree, folder, err) < 0)
			return -1;
		if (!entry.mode)
			break;
		if (entry.mode != MODE_FOLDER)
			return error_set(err, ERROR_INPUT, "%s leads through %s, which is %s", path, folder,
					 entry_kind(&entry));
	}
	return 0;
}

int repo_read(struct repo *repo, struct content *out, const struct oid *tree, const char *path,
	      struct error *err)
{
	struct entry entry = {0};

	if (tree_find(&entry, repo, tree, path, err) < 0)
		return -1;
	if (!entry.mode)
		return check_parents(repo, tree, path, err);
	if (!entry_is_file(&entry))
		return error_set(err, ERROR_INPUT, "%s is %s, not a file", path, entry_kind(&entry));
	/* A partial clone would otherwise fetch file after file, and a review needs the whole tree anyway. */
	if ((!object_is_here(repo, &entry.id) && tree_fetch(repo, tree, err) < 0) ||
	    object_read(&out->bytes, repo, &entry.id, err) < 0)
		return -1;
	out->exists = true;
	out->executable = entry.mode == MODE_PROGRAM;
	return 0;
}

int repo_list(struct repo *repo, struct strvec *out, const struct oid *tree, struct error *err)
{
	AUTO_LISTING listing = {0};

	if (tree_list(&listing, repo, tree, err) < 0)
		return -1;
	EACH(entry, &listing)
		if (entry_is_file(entry) || entry->mode == MODE_LINK)
			strvec_adopt(out, TAKE(entry->path));
	strvec_sort(out);
	return 0;
}
