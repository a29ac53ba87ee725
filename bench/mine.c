#include "bench/mine.h"

#include "bench/blame.h"
#include "bench/score.h"
#include "bench/scratch.h"
#include "patch/disk.h"
#include "util/file.h"

#define FIX_FILE "fix.diff"

/* A fix, carried back to the commit that it blames. */
struct backport {
	struct edits tests, fix, both;
	struct oid fixed; /* the tree with the fix alone */
};

static void backport_release(struct backport *backport)
{
	edits_release(&backport->tests);
	edits_release(&backport->fix);
	edits_release(&backport->both);
}

/* A fix and one commit that it blames, built as `bench run` will build them. Must not move. */
struct candidate {
	const struct fix_commit *fix_commit;
	struct cache_entry scratch;
	struct bench_case source;
	struct case_repo case_repo;
	struct scorer scorer;
	struct backport backport;
};

static void candidate_release(struct candidate *candidate)
{
	backport_release(&candidate->backport);
	scorer_release(&candidate->scorer);
	case_repo_release(&candidate->case_repo);
	case_release(&candidate->source);
	cache_discard(&candidate->scratch);
}

static int candidate_open(struct candidate *out, const struct request *user, const char *suspect,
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
	    case_repo_build(&out->case_repo, &out->source, out->scratch.path, err) < 0)
		return -1;
	return scorer_open(&out->scorer, &out->case_repo, user, err);
}

static int carry_back(struct edits *out, struct oid *tree, const struct candidate *candidate, enum side side,
		      const struct strvec *paths, struct error *err)
{
	const struct fix_commit *fix_commit = candidate->fix_commit;
	const struct oid *onto = &candidate->scorer.session.range.tree[side];
	const char *folder = candidate->case_repo.folder;

	if (scratch_pick(tree, folder, onto, &fix_commit->commit, strvec_strings(paths), err) < 0)
		return -1;
	return scratch_edits(out, folder, onto, tree, err);
}

/* Where the new tests do not merge into the old files, the fix's own files may still run there. */
static int copy_tests(struct edits *out, const struct candidate *candidate, struct error *err)
{
	struct repo *repo = candidate->scorer.case_request.repo;
	struct oid tree;

	edits_release(out);
	if (repo_tree_of(repo, &tree, &candidate->fix_commit->commit, err) < 0)
		return -1;
	EACH(path, &candidate->fix_commit->tests) {
		struct edit *edit = PUSH(out);

		edit->path = xstrdup(*path);
		if (repo_read(repo, &edit->after, &tree, *path, err) < 0)
			return -1;
	}
	return 0;
}

static int carry_tests(struct edits *out, const struct candidate *candidate, enum side side,
		       struct error *err)
{
	struct oid tested;

	if (carry_back(out, &tested, candidate, side, &candidate->fix_commit->tests, err) == 0)
		return 0;
	return copy_tests(out, candidate, err);
}

static int backport_make(struct backport *out, const struct candidate *candidate, struct error *err)
{
	if (carry_back(&out->fix, &out->fixed, candidate, SIDE_HEAD, &candidate->fix_commit->code, err) < 0 ||
	    !out->fix.len)
		return error_set(err, ERROR_INPUT, "the fix does not apply there");
	if (carry_tests(&out->tests, candidate, SIDE_HEAD, err) < 0)
		return -1;
	edits_add_all(&out->both, &out->fix);
	edits_add_all(&out->both, &out->tests);
	return 0;
}

/*
 * Whether all that failed on head was seen to pass on base. Other tests may fail there, such as those that
 * head added for what it meant to change. Where the runner names no failure, the whole suite must pass.
 */
static bool passed_before(const struct suite_result *head, const struct suite_result *base)
{
	bool named = false;

	EACH(test, &head->report.tests) {
		if (test->outcome != TEST_FAILED)
			continue;
		if (streq(test->id, TEST_UNNAMED))
			return suite_is_green(base);
		if (!suite_had(base, test->id, TEST_PASSED) || suite_had(base, test->id, TEST_FAILED))
			return false;
		named = true;
	}
	return named || suite_is_green(base);
}

/* A reviewer is not asked for bugs that base has too, and only a pass there shows that it has not. */
static int check_origin(struct candidate *candidate, struct error *err)
{
	AUTO_EDITS tests = {0};
	bool failed = false;

	if (carry_tests(&tests, candidate, SIDE_BASE, err) < 0)
		return -1;
	EACH(suite, &candidate->scorer.session.suites.in_use) {
		AUTO_SUITE_RESULT head = {0};
		AUTO_SUITE_RESULT base = {0};

		if (suite_run(*suite, SIDE_HEAD, &candidate->backport.tests, &head, err) < 0)
			return -1;
		if (suite_is_green(&head))
			continue;
		failed = true;
		if (suite_run(*suite, SIDE_BASE, &tests, &base, err) < 0)
			return -1;
		if (!passed_before(&head, &base))
			return error_set(
				err, ERROR_INPUT,
				"the bug is older than that commit, or the new test cannot pass on its parent");
	}
	return failed ? 0 : error_set(err, ERROR_INPUT, "the new test is flaky");
}

static int prove(struct candidate *candidate, struct error *err)
{
	struct suites *suites = &candidate->scorer.session.suites;
	struct backport *backport = &candidate->backport;
	const struct {
		const struct edits *edits;
		bool passes;
		const char *otherwise;
	} steps[] = {
		{NULL, true, "the suite already fails there"},
		{&backport->tests, false, "the new test passes there"},
		{&backport->both, true, "the new test fails there even with the fix"},
		{&backport->fix, true, "the fix breaks the tests that were there"},
	};

	if (!suites->command)
		return error_set(err, ERROR_INPUT, "no test suite was found there; name one with --test");
	if (backport_make(backport, candidate, err) < 0)
		return -1;
	if (edits_find(&backport->tests, CASE_FILE) || edits_find(&backport->tests, FIX_FILE))
		return error_set(err, ERROR_INPUT, "a test has the name of one of the case's own files");
	for (size_t i = 0; i < COUNT(steps); i++) {
		int passed = suites_pass(suites, SIDE_HEAD, steps[i].edits, err);

		if (passed < 0)
			return -1;
		if (passed != steps[i].passes)
			return error_set(err, ERROR_INPUT, "%s", steps[i].otherwise);
	}
	return check_origin(candidate, err);
}

static cJSON *describe(const struct candidate *candidate)
{
	const struct bench_case *source = &candidate->source;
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

	json_add_text(bug, "name", candidate->fix_commit->subject);
	json_add_text(bug, "fixed_by", candidate->fix_commit->commit.hex);
	cJSON *files = json_add_array(bug, "check_files");

	EACH(file, &candidate->backport.tests)
		json_add_text(files, NULL, file->path);
	json_add_text(bug, "check_command", candidate->scorer.session.suites.command);
	json_add_text(bug, "fix", FIX_FILE);
	return json;
}

/* case.json comes last, since it is what makes the folder a case. No file that is there is overwritten. */
static int write_case(const struct candidate *candidate, const char *folder, struct error *err)
{
	AUTO_JSON *json = describe(candidate);
	AUTO_EDITS files = {0};
	AUTO_BUF fix = {0};

	if (scratch_diff(&fix, candidate->case_repo.folder, &candidate->case_repo.commit[SIDE_HEAD],
			 &candidate->backport.fixed, err) < 0 ||
	    folder_make(folder, err) < 0)
		return -1;
	edits_add_all(&files, &candidate->backport.tests);
	edits_put(&files, FIX_FILE, buf_span(&fix));
	json_print_pretty(&edits_put(&files, CASE_FILE, span_of(""))->after.bytes, json);
	EACH(file, &files) {
		content_release(&file->before);
		if (disk_read(&file->before, folder, file->path, err) < 0)
			return -1;
		if (file->before.exists && !content_equal(&file->before, &file->after))
			return error_set(
				err, ERROR_INPUT,
				"%s/%s is not a file that assay wrote; move it away, or choose another --out",
				folder, file->path);
	}
	return disk_apply(folder, &files, err);
}

/* Fails only if mining cannot go on. */
static int try_fix_commit(const struct request *user, const struct fix_commit *fix_commit, const char *folder,
			  struct mine_counts *counts, struct error *err)
{
	AUTO_STRVEC suspects = {0};
	AUTO_STRVEC reasons = {0};
	AUTO_BUF why_not = {0};

	if (fix_commit_blame(&suspects, user->repo, fix_commit, err) < 0)
		strvec_push(&reasons, err->message);
	EACH(suspect, &suspects) {
		AUTO(candidate_release) struct candidate candidate = {.fix_commit = fix_commit};

		observer_progress(user->observer, "trying the test of %.12s on %.12s", fix_commit->commit.hex,
				  *suspect);
		if (candidate_open(&candidate, user, *suspect, err) == 0 && prove(&candidate, err) == 0) {
			if (write_case(&candidate, folder, err) < 0)
				return -1;
			observer_notice(user->observer, "kept %.12s (%s), which blames %.12s",
					fix_commit->commit.hex, fix_commit->subject, *suspect);
			counts->cases++;
			return 0;
		}
		counts->untried += err->kind != ERROR_INPUT;
		strvec_pushf(&reasons, "%.12s: %.*s", *suspect, (int)strcspn(err->message, "\n"),
			     err->message);
	}
	if (halt_check(user->halt, err) < 0)
		return -1;
	strvec_join(&why_not, &reasons, "\n");
	observer_notice(user->observer, "passed over %.12s (%s):\n%s", fix_commit->commit.hex,
			fix_commit->subject,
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
	return settings_add_project(user->settings, buf_span(&file.bytes), PROJECT_FILE, user->observer, err);
}

int mine_run(const struct mine *mine, struct mine_counts *out, struct error *err)
{
	const struct request *user = mine->user;
	AUTO_REMEDIES fix_commits = {0};
	struct oid head;

	observer_progress(user->observer, "looking for fixes that add a test");
	repo_heed(user->repo, user->halt);
	if (repo_resolve(user->repo, &head, user->settings->head ? user->settings->head : "HEAD", err) < 0 ||
	    read_project_file(user, &head, err) < 0 ||
	    sandbox_check((enum sandbox_kind)user->settings->sandbox, err) < 0 ||
	    fix_commits_find(&fix_commits, user->repo, &head, mine->depth, mine->pattern, err) < 0)
		return -1;
	for (; out->fixes < fix_commits.len && out->cases < mine->limit; out->fixes++) {
		const struct fix_commit *fix_commit = &fix_commits.items[out->fixes];
		AUTO_FREE char *folder = xformat("%s/%.12s", mine->out, fix_commit->commit.hex);
		AUTO_FREE char *file = xformat("%s/" CASE_FILE, folder);

		if (file_exists(file))
			out->cases++;
		else if (try_fix_commit(user, fix_commit, folder, out, err) < 0)
			return -1;
	}
	return 0;
}
