#include "bench/case_repo.h"

#include "bench/scratch.h"
#include "patch/patch.h"
#include "project/file_kind.h"
#include "util/file.h"
#include "util/text.h"

/* The two sides of a change, and what its author said. */
struct case_change {
	struct oid tree[2];
	struct buf message;
};

static void case_change_release(struct case_change *case_change)
{
	buf_release(&case_change->message);
}

void case_repo_release(struct case_repo *case_repo)
{
	free(case_repo->folder);
	free(case_repo->key);
	RELEASE_ALL(&case_repo->fixes, edits_release);
	*case_repo = (struct case_repo){0};
}

static int apply_file(struct oid *out, const struct case_repo *case_repo, const struct oid *tree,
		      const char *path, struct error *err)
{
	AUTO_BUF diff = {0};
	AUTO_BUF text = {0};

	if (file_read(&diff, path, PATCH_LIMIT, err) < 0)
		return -1;
	if (text_decode(&text, buf_span(&diff), err) < 0 ||
	    scratch_apply(out, case_repo->folder, tree, buf_span(&text), false, err) < 0)
		return error_set(err, err->kind, "%s does not apply: %s", path, err->message);
	return 0;
}

static int case_change_from_files(struct case_change *out, struct case_repo *case_repo, struct error *err)
{
	const struct bench_case *source = case_repo->source;

	if (scratch_make(case_repo->folder, NULL, err) < 0 ||
	    scratch_import(&out->tree[SIDE_BASE], case_repo->folder, source->tree, err) < 0)
		return -1;
	case_repo->key = xformat("bench-%.16s", out->tree[SIDE_BASE].hex);
	buf_puts(&out->message, source->message);
	return apply_file(&out->tree[SIDE_HEAD], case_repo, &out->tree[SIDE_BASE], source->change, err);
}

static int read_messages(struct buf *out, struct repo *repo, const char *commits, struct error *err)
{
	return repo_git(repo, out,
			STRINGS("log", "--no-show-signature", "--encoding=UTF-8", "--reverse", "--format=%B",
				commits, "--"),
			err);
}

static int case_change_from_history(struct case_change *out, struct case_repo *case_repo, struct error *err)
{
	const struct bench_case *source = case_repo->source;
	struct range_request wanted = {.base = source->base, .head = source->head};
	AUTO_REPO *repo = NULL;
	struct range range;

	if (repo_open(&repo, source->repo, err) < 0 || range_resolve(&range, repo, &wanted, err) < 0)
		return -1;
	AUTO_FREE char *commits = xformat("%s..%s", range.commit[SIDE_BASE].hex, range.commit[SIDE_HEAD].hex);

	memcpy(out->tree, range.tree, sizeof(out->tree));
	case_repo->key = xstrdup(repo_key(repo));
	if (scratch_make(case_repo->folder, repo, err) < 0)
		return -1;
	return read_messages(&out->message, repo, commits, err);
}

/* A clone has too little history to relate base to head, so the two are taken as they are. */
static int case_change_from_clone(struct case_change *out, struct case_repo *case_repo, struct error *err)
{
	const struct bench_case *source = case_repo->source;
	struct oid base = oid_of(span_of(source->base)), head = oid_of(span_of(source->head));
	AUTO_REPO *repo = NULL;

	case_repo->key = xformat("bench-%.16s", digest_of(span_of(source->url)).hex);
	if (repo_open(&repo, source->repo, err) < 0 ||
	    repo_tree_of(repo, &out->tree[SIDE_BASE], &base, err) < 0 ||
	    repo_tree_of(repo, &out->tree[SIDE_HEAD], &head, err) < 0 ||
	    scratch_make(case_repo->folder, repo, err) < 0)
		return -1;
	AUTO_FREE char *head_alone = xformat("%s^!", head.hex);

	return read_messages(&out->message, repo, head_alone, err);
}

static int commit_case_change(struct case_repo *case_repo, const struct case_change *case_change,
			      struct error *err)
{
	struct oid *base = &case_repo->commit[SIDE_BASE];

	if (streq(case_change->tree[SIDE_BASE].hex, case_change->tree[SIDE_HEAD].hex))
		return error_set(err, ERROR_INPUT,
				 "base and head are the same, so there is nothing to review");
	if (scratch_commit(base, case_repo->folder, &case_change->tree[SIDE_BASE], NULL, span_of("Start"),
			   err) < 0)
		return -1;
	return scratch_commit(&case_repo->commit[SIDE_HEAD], case_repo->folder, &case_change->tree[SIDE_HEAD],
			      base, buf_span(&case_change->message), err);
}

/*
 * Carries back to `tree` what a later commit did to the product's sources; its tests and notes stay behind. A
 * file whose changes do not merge is taken whole.
 */
static int apply_commit(struct oid *out, const struct case_repo *case_repo, const struct oid *tree,
			const char *id, struct error *err)
{
	struct oid commit = oid_of(span_of(id));
	AUTO_STRVEC paths = {0};

	if (scratch_paths(&paths, case_repo->folder, &commit, err) < 0)
		return -1;
	*out = *tree;
	EACH(path, &paths) {
		struct oid before = *out;

		if (kind_of(*path) == KIND_SOURCE && !path_is_test(*path) &&
		    scratch_pick(out, case_repo->folder, &before, &commit, STRINGS(*path), err) < 0 &&
		    scratch_take(out, case_repo->folder, &before, &commit, STRINGS(*path), err) < 0)
			return -1;
	}
	if (streq(out->hex, tree->hex))
		return error_set(err, ERROR_INPUT, "the fix %.12s changes no source outside the tests", id);
	return 0;
}

static int plan_fixes(struct case_repo *case_repo, const struct oid *head, struct error *err)
{
	EACH(bug, &case_repo->source->bugs) {
		struct edits *fix = PUSH(&case_repo->fixes);
		struct oid fixed;

		if (!bug->fix && !bug->fixed_by)
			continue;
		int status = bug->fix ? apply_file(&fixed, case_repo, head, bug->fix, err)
				      : apply_commit(&fixed, case_repo, head, bug->fixed_by, err);

		if (status < 0 || scratch_edits(fix, case_repo->folder, head, &fixed, err) < 0)
			return -1;
	}
	return 0;
}

static void hash_files(struct hasher *hasher, const struct edits *files)
{
	EACH(file, files) {
		hasher_add(hasher, span_of(file->path));
		hasher_add(hasher, buf_span(&file->after.bytes));
	}
}

static struct digest digest_stage(const struct case_repo *case_repo)
{
	const struct bench_case *source = case_repo->source;
	struct hasher hasher = hasher_start();

	hasher_add_all(&hasher,
		       STRINGS(case_repo->commit[SIDE_HEAD].hex, source->setup ? source->setup : "\n",
			       source->test ? source->test : "\n"));
	for (size_t i = 0; i < source->bugs.len; i++) {
		const struct bug *bug = &source->bugs.items[i];

		hasher_add_all(&hasher, STRINGS(bug->name, bug->check_command));
		hash_files(&hasher, &bug->check_files);
		hash_files(&hasher, &case_repo->fixes.items[i]);
	}
	return hasher_finish(&hasher);
}

int case_repo_build(struct case_repo *out, const struct bench_case *source, const char *folder,
		    struct error *err)
{
	AUTO(case_change_release) struct case_change case_change = {0};

	out->source = source;
	out->folder = xstrdup(folder);
	int status = source->url    ? case_change_from_clone(&case_change, out, err)
		     : source->repo ? case_change_from_history(&case_change, out, err)
				    : case_change_from_files(&case_change, out, err);

	if (status < 0 || commit_case_change(out, &case_change, err) < 0 ||
	    plan_fixes(out, &case_change.tree[SIDE_HEAD], err) < 0)
		return error_set(err, err->kind, "%s: %s", source->file, err->message);
	out->digest = digest_stage(out);
	return 0;
}

int case_request_open(struct case_request *out, const struct case_repo *case_repo, const struct request *user,
		      struct error *err)
{
	const struct settings *theirs = user->settings;
	struct settings *ours = &out->settings;

	*ours = (struct settings){
		.base = xstrdup(case_repo->commit[SIDE_BASE].hex),
		.head = xstrdup(case_repo->commit[SIDE_HEAD].hex),
		.base_url = xstrdup(theirs->base_url),
		.dialect = xstrdup(theirs->dialect),
		.key_header = xstrdup(theirs->key_header),
		.price = xstrdup(theirs->price),
		.effort = xstrdup(theirs->effort),
		.deadline = theirs->deadline,
		.max_turns = theirs->max_turns,
		.no_challenge = theirs->no_challenge,
		.no_cache = true,
		.sandbox = theirs->sandbox,
		.image = xstrdup(theirs->image),
		.setup = xstrdup(case_repo->source->setup),
		.test = xstrdup(case_repo->source->test),
		.test_timeout = theirs->test_timeout,
	};
	strvec_push_all(&ours->mounts, strvec_strings(&theirs->mounts));
	strvec_push_all(&ours->hosts, strvec_strings(&theirs->hosts));
	strvec_push_all(&ours->setup_variables, strvec_strings(&theirs->setup_variables));
	/* What the case says wins over the project's .assay, as a flag would. */
	if (ours->setup)
		settings_mark_chosen(ours, "setup");
	if (ours->test)
		settings_mark_chosen(ours, "test");
	if (repo_open_as(&out->repo, case_repo->folder, case_repo->key, err) < 0)
		return -1;
	out->request = (struct request){
		.repo = out->repo,
		.settings = ours,
		.halt = user->halt,
		.observer = user->observer,
		.branch = "change",
		.no_store = true,
	};
	return 0;
}

void case_request_release(struct case_request *case_request)
{
	settings_release(&case_request->settings);
	repo_release(&case_request->repo);
}
