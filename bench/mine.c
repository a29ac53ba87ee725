#include "bench/mine.h"

#include "bench/blame.h"
#include "bench/score.h"
#include "bench/scratch.h"
#include "util/file.h"

#define FIX_FILE "fix.diff"

/* A remedy, carried back to one side of the commit that it blames. */
struct graft {
	struct edits tests, fix, both;
	struct oid fixed; /* the tree with the fix alone */
};

#define AUTO_GRAFT AUTO(graft_release) struct graft

static void graft_release(struct graft *graft)
{
	edits_release(&graft->tests);
	edits_release(&graft->fix);
	edits_release(&graft->both);
}

/* A remedy and one commit that it blames, staged as `bench run` will stage them. Must not move. */
struct prospect {
	const struct remedy *remedy;
	struct cache_entry scratch;
	struct bench_case source;
	struct stage stage;
	struct scorer scorer;
	struct graft graft; /* on head */
};

static void prospect_release(struct prospect *prospect)
{
	graft_release(&prospect->graft);
	scorer_release(&prospect->scorer);
	stage_release(&prospect->stage);
	case_release(&prospect->source);
	cache_discard(&prospect->scratch);
}

static int prospect_open(struct prospect *out, const struct request *user, const char *suspect,
			 struct error *err)
{
	AUTO_FREE char *parent = xformat("%s^", suspect);
	const char *root = repo_root(user->repo);
	struct oid base;

	if (repo_resolve(user->repo, &base, parent, err) < 0)
		return error_set(err, err->kind, "it blames the first commit that this clone has");
	out->source = (struct bench_case){
		.file = xformat("%.12s", suspect),
		.repo = xstrdup(root ? root : repo_common_folder(user->repo)),
		.base = xstrdup(base.hex),
		.head = xstrdup(suspect),
		.setup = xstrdup(user->settings->setup),
		.test = xstrdup(user->settings->test),
	};
	if (cache_scratch(&out->scratch, err) < 0 ||
	    stage_build(&out->stage, &out->source, out->scratch.path, err) < 0)
		return -1;
	return scorer_open(&out->scorer, &out->stage, user, err);
}

static int carry_back(struct edits *out, struct oid *tree, const struct prospect *prospect, enum side side,
		      const struct strvec *paths, struct error *err)
{
	const struct remedy *remedy = prospect->remedy;
	const struct oid *onto = &prospect->scorer.session.range.tree[side];
	const char *folder = prospect->stage.folder;
	AUTO_BUF diff = {0};

	if (scratch_diff(&diff, folder, &remedy->parent, &remedy->commit, strvec_strings(paths), err) < 0 ||
	    scratch_apply(tree, folder, onto, buf_span(&diff), true, err) < 0)
		return -1;
	return scratch_edits(out, folder, onto, tree, err);
}

/* Where the new tests do not merge into the old files, the remedy's own files may still run there. */
static int copy_tests(struct edits *out, const struct prospect *prospect, struct error *err)
{
	struct repo *repo = prospect->scorer.visit.repo;
	struct oid tree;

	edits_release(out);
	if (repo_tree_of(repo, &tree, &prospect->remedy->commit, err) < 0)
		return -1;
	EACH(path, &prospect->remedy->tests) {
		struct edit *edit = PUSH(out);

		edit->path = xstrdup(*path);
		if (repo_read(repo, &edit->after, &tree, *path, err) < 0)
			return -1;
	}
	return 0;
}

static int graft_make(struct graft *out, const struct prospect *prospect, enum side side, struct error *err)
{
	struct oid tested;

	if (carry_back(&out->fix, &out->fixed, prospect, side, &prospect->remedy->code, err) < 0 ||
	    !out->fix.len)
		return error_set(err, ERROR_INPUT, "the fix does not apply there");
	if (carry_back(&out->tests, &tested, prospect, side, &prospect->remedy->tests, err) < 0 &&
	    copy_tests(&out->tests, prospect, err) < 0)
		return -1;
	edits_add_all(&out->both, &out->fix);
	edits_add_all(&out->both, &out->tests);
	return 0;
}

/* Returns 1 if the suite passes with the edits made, 0 if it fails, or -1. */
static int passes(struct prospect *prospect, enum side side, const struct edits *edits, struct error *err)
{
	AUTO_SUITE_RESULT result = {0};

	if (suite_run(&prospect->scorer.session.suite, side, edits, &result, err) < 0)
		return -1;
	return suite_is_green(&result);
}

/* A reviewer is not asked for bugs that base has too. */
static int check_origin(struct prospect *prospect, struct error *err)
{
	AUTO_GRAFT graft = {0};

	if (graft_make(&graft, prospect, SIDE_BASE, err) < 0)
		return 0;
	int before = passes(prospect, SIDE_BASE, &graft.tests, err);
	int after = before == 0 ? passes(prospect, SIDE_BASE, &graft.both, err) : 0;

	if (before < 0 || after < 0)
		return -1;
	return after ? error_set(err, ERROR_INPUT, "the bug is older than that commit") : 0;
}

static int prove(struct prospect *prospect, struct error *err)
{
	struct graft *graft = &prospect->graft;
	const struct {
		const struct edits *edits;
		bool passes;
		const char *otherwise;
	} steps[] = {
		{NULL, true, "the suite already fails there"},
		{&graft->tests, false, "the new test passes there"},
		{&graft->both, true, "the new test fails there even with the fix"},
		{&graft->fix, true, "the fix breaks the tests that were there"},
		{&graft->tests, false, "the new test is flaky"},
	};

	if (!suite_command(&prospect->scorer.session.suite))
		return error_set(err, ERROR_INPUT, "no test suite was found there; name one with --test");
	if (graft_make(graft, prospect, SIDE_HEAD, err) < 0)
		return -1;
	if (edits_find(&graft->tests, CASE_FILE) || edits_find(&graft->tests, FIX_FILE))
		return error_set(err, ERROR_INPUT, "a test has the name of one of the case's own files");
	for (size_t i = 0; i < COUNT(steps); i++) {
		int passed = passes(prospect, SIDE_HEAD, steps[i].edits, err);

		if (passed < 0)
			return -1;
		if (passed != steps[i].passes)
			return error_set(err, ERROR_INPUT, "%s", steps[i].otherwise);
	}
	return check_origin(prospect, err);
}

static cJSON *describe(const struct prospect *prospect)
{
	const struct bench_case *source = &prospect->source;
	cJSON *json = cJSON_CreateObject();

	json_add_number(json, "format", CASE_FORMAT);
	json_add_text(json, "repo", source->repo);
	json_add_text(json, "base", source->base);
	json_add_text(json, "head", source->head);
	if (source->setup)
		json_add_text(json, "setup", source->setup);
	if (source->test)
		json_add_text(json, "test", source->test);
	cJSON *bug = json_add_object(json_add_array(json, "bugs"), NULL);

	json_add_text(bug, "name", prospect->remedy->subject);
	json_add_text(bug, "fixed_by", prospect->remedy->commit.hex);
	cJSON *files = json_add_array(bug, "check_files");

	EACH(file, &prospect->graft.tests)
		json_add_text(files, NULL, file->path);
	json_add_text(bug, "check_command", suite_command(&prospect->scorer.session.suite));
	json_add_text(bug, "fix", FIX_FILE);
	return json;
}

/* case.json comes last, since it is what makes the folder a case. */
static int write_case(const struct prospect *prospect, const char *folder, struct error *err)
{
	AUTO_FREE char *fix_path = xformat("%s/" FIX_FILE, folder);
	AUTO_FREE char *case_path = xformat("%s/" CASE_FILE, folder);
	AUTO_JSON *json = describe(prospect);
	AUTO_BUF fix = {0};

	EACH(file, &prospect->graft.tests) {
		AUTO_FREE char *path = xformat("%s/%s", folder, file->path);

		if (file_write(path, buf_span(&file->after.bytes), file->after.executable ? 0755 : 0644,
			       err) < 0)
			return -1;
	}
	if (scratch_diff(&fix, prospect->stage.folder, &prospect->stage.commit[SIDE_HEAD],
			 &prospect->graft.fixed, NULL, err) < 0 ||
	    file_write(fix_path, buf_span(&fix), 0644, err) < 0)
		return -1;
	return json_save(case_path, json, err);
}

/* Fails only if mining cannot go on. */
static int try_remedy(const struct request *user, const struct remedy *remedy, const char *folder,
		      struct yield *yield, struct error *err)
{
	AUTO_STRVEC suspects = {0};
	AUTO_STRVEC reasons = {0};
	AUTO_BUF why_not = {0};

	if (remedy_blame(&suspects, user->repo, remedy, err) < 0)
		strvec_push(&reasons, err->message);
	EACH(suspect, &suspects) {
		AUTO(prospect_release) struct prospect prospect = {.remedy = remedy};

		observer_progress(user->observer, "trying the test of %.12s on %.12s", remedy->commit.hex,
				  *suspect);
		if (prospect_open(&prospect, user, *suspect, err) == 0 && prove(&prospect, err) == 0) {
			if (write_case(&prospect, folder, err) < 0)
				return -1;
			observer_notice(user->observer, "kept %.12s (%s), which blames %.12s",
					remedy->commit.hex, remedy->subject, *suspect);
			yield->cases++;
			return 0;
		}
		yield->untried += err->kind != ERROR_INPUT;
		strvec_pushf(&reasons, "%.12s: %.*s", *suspect, (int)strcspn(err->message, "\n"),
			     err->message);
	}
	if (halt_check(user->halt, err) < 0)
		return -1;
	strvec_join(&why_not, &reasons, "; ");
	observer_notice(user->observer, "passed over %.12s (%s): %s", remedy->commit.hex, remedy->subject,
			reasons.len ? buf_text(&why_not) : "it changes no line that was there before");
	return 0;
}

/* Old commits may have no .assay, so today's says how they are tested. */
static int read_project_file(const struct request *user, const struct oid *head, struct error *err)
{
	AUTO_CONTENT file = {0};
	struct oid tree;

	if (repo_tree_of(user->repo, &tree, head, err) < 0 ||
	    repo_read(user->repo, &file, &tree, PROJECT_FILE, err) < 0)
		return -1;
	if (!file.exists)
		return 0;
	return settings_add_project(user->settings, buf_span(&file.bytes), user->observer, err);
}

int mine_run(const struct mine *mine, struct yield *out, struct error *err)
{
	const struct request *user = mine->user;
	AUTO_REMEDIES remedies = {0};
	struct oid head;

	observer_progress(user->observer, "looking for fixes that add a test");
	repo_heed(user->repo, user->halt);
	if (repo_resolve(user->repo, &head, user->settings->head ? user->settings->head : "HEAD", err) < 0 ||
	    read_project_file(user, &head, err) < 0 ||
	    sandbox_check((enum sandbox_kind)user->settings->sandbox, err) < 0 ||
	    remedies_find(&remedies, user->repo, &head, mine->depth, mine->pattern, err) < 0)
		return -1;
	for (; out->fixes < remedies.len && out->cases < mine->limit; out->fixes++) {
		const struct remedy *remedy = &remedies.items[out->fixes];
		AUTO_FREE char *folder = xformat("%s/%.12s", mine->out, remedy->commit.hex);
		AUTO_FREE char *file = xformat("%s/" CASE_FILE, folder);

		if (file_exists(file))
			out->cases++;
		else if (try_remedy(user, remedy, folder, out, err) < 0)
			return -1;
	}
	return 0;
}
