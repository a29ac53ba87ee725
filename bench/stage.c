#include "bench/stage.h"

#include "bench/scratch.h"
#include "patch/patch.h"
#include "util/file.h"
#include "util/text.h"

/* The two sides of a change, and what its author said. */
struct story {
	struct oid tree[2];
	struct buf message;
};

static void story_release(struct story *story)
{
	buf_release(&story->message);
}

void stage_release(struct stage *stage)
{
	free(stage->folder);
	free(stage->key);
	EACH(fix, &stage->fixes)
		edits_release(fix);
	free(stage->fixes.items);
	*stage = (struct stage){0};
}

static int apply_file(struct oid *out, const struct stage *stage, const struct oid *tree, const char *path,
		      struct error *err)
{
	AUTO_BUF diff = {0};
	AUTO_BUF text = {0};

	if (file_read(&diff, path, PATCH_LIMIT, err) < 0)
		return -1;
	if (text_decode(&text, buf_span(&diff), err) < 0 ||
	    scratch_apply(out, stage->folder, tree, buf_span(&text), false, err) < 0)
		return error_set(err, err->kind, "%s does not apply: %s", path, err->message);
	return 0;
}

static int story_from_files(struct story *out, struct stage *stage, struct error *err)
{
	const struct bench_case *source = stage->source;

	if (scratch_make(stage->folder, NULL, err) < 0 ||
	    scratch_import(&out->tree[SIDE_BASE], stage->folder, source->tree, err) < 0)
		return -1;
	stage->key = xformat("bench-%.16s", out->tree[SIDE_BASE].hex);
	buf_puts(&out->message, source->message);
	return apply_file(&out->tree[SIDE_HEAD], stage, &out->tree[SIDE_BASE], source->change, err);
}

static int story_from_history(struct story *out, struct stage *stage, struct error *err)
{
	const struct bench_case *source = stage->source;
	struct range_request wanted = {.base = source->base, .head = source->head};
	AUTO_REPO *repo = NULL;
	struct range range;

	if (repo_open(&repo, source->repo, err) < 0 || range_resolve(&range, repo, &wanted, err) < 0)
		return -1;
	AUTO_FREE char *commits = xformat("%s..%s", range.commit[SIDE_BASE].hex, range.commit[SIDE_HEAD].hex);

	memcpy(out->tree, range.tree, sizeof(out->tree));
	stage->key = xstrdup(repo_key(repo));
	if (scratch_make(stage->folder, repo, err) < 0)
		return -1;
	return repo_git(repo, &out->message,
			STRINGS("log", "--no-show-signature", "--encoding=UTF-8", "--reverse", "--format=%B",
				commits, "--"),
			err);
}

static int commit_story(struct stage *stage, const struct story *story, struct error *err)
{
	struct oid *base = &stage->commit[SIDE_BASE];

	if (streq(story->tree[SIDE_BASE].hex, story->tree[SIDE_HEAD].hex))
		return error_set(err, ERROR_INPUT,
				 "base and head are the same, so there is nothing to review");
	if (scratch_commit(base, stage->folder, &story->tree[SIDE_BASE], NULL, span_of("Start"), err) < 0)
		return -1;
	return scratch_commit(&stage->commit[SIDE_HEAD], stage->folder, &story->tree[SIDE_HEAD], base,
			      buf_span(&story->message), err);
}

static int plan_fixes(struct stage *stage, const struct oid *head, struct error *err)
{
	EACH(bug, &stage->source->bugs) {
		struct edits *fix = PUSH(&stage->fixes);
		struct oid fixed;

		if (bug->fix && (apply_file(&fixed, stage, head, bug->fix, err) < 0 ||
				 scratch_edits(fix, stage->folder, head, &fixed, err) < 0))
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

static struct digest digest_stage(const struct stage *stage)
{
	const struct bench_case *source = stage->source;
	struct hasher hasher = hasher_start();

	hasher_add_all(&hasher, STRINGS(stage->commit[SIDE_HEAD].hex, source->setup ? source->setup : "\n",
					source->test ? source->test : "\n"));
	for (size_t i = 0; i < source->bugs.len; i++) {
		const struct bug *bug = &source->bugs.items[i];

		hasher_add_all(&hasher, STRINGS(bug->name, bug->check_command));
		hash_files(&hasher, &bug->check_files);
		hash_files(&hasher, &stage->fixes.items[i]);
	}
	return hasher_finish(&hasher);
}

int stage_build(struct stage *out, const struct bench_case *source, const char *folder, struct error *err)
{
	AUTO(story_release) struct story story = {0};

	out->source = source;
	out->folder = xstrdup(folder);
	int status = source->repo ? story_from_history(&story, out, err) : story_from_files(&story, out, err);

	if (status < 0 || commit_story(out, &story, err) < 0 ||
	    plan_fixes(out, &story.tree[SIDE_HEAD], err) < 0)
		return error_set(err, err->kind, "%s: %s", source->file, err->message);
	out->digest = digest_stage(out);
	return 0;
}

int visit_open(struct visit *out, const struct stage *stage, const struct request *user, struct error *err)
{
	const struct settings *theirs = user->settings;
	struct settings *ours = &out->settings;

	*ours = (struct settings){
		.base = xstrdup(stage->commit[SIDE_BASE].hex),
		.head = xstrdup(stage->commit[SIDE_HEAD].hex),
		.base_url = xstrdup(theirs->base_url),
		.dialect = xstrdup(theirs->dialect),
		.effort = xstrdup(theirs->effort),
		.deadline = theirs->deadline,
		.max_turns = theirs->max_turns,
		.no_challenge = theirs->no_challenge,
		.no_cache = true,
		.sandbox = theirs->sandbox,
		.setup = xstrdup(stage->source->setup),
		.test = xstrdup(stage->source->test),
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
	if (repo_open_as(&out->repo, stage->folder, stage->key, err) < 0)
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

void visit_release(struct visit *visit)
{
	settings_release(&visit->settings);
	repo_release(&visit->repo);
}
