/* cli/post.c: `assay post`. */
#include "cli/command.h"
#include "cli/console.h"
#include "cli/github/publish.h"
#include "cli/stored.h"
#include "report/markup.h"

static int find_repository(const char **out, const struct invocation *invocation, struct error *err)
{
	const char *given = invocation_option(invocation, "repo");

	*out = given ? given : github_variable("GITHUB_REPOSITORY");
	if (!*out)
		return error_set(err, ERROR_INPUT,
				 "name the repository with --repo OWNER/NAME, or in GITHUB_REPOSITORY");
	return github_check_repository(*out, err);
}

static int find_number(int *out, const struct invocation *invocation, struct error *err)
{
	const char *given = invocation_option(invocation, "pr"), *path = github_variable("GITHUB_EVENT_PATH");
	AUTO_JSON *event = NULL;

	if (given)
		return github_parse_number(out, given, err);
	if (path && github_read_event(&event, path, err) < 0)
		return error_set(err, ERROR_INPUT, "cannot use GITHUB_EVENT_PATH (%s); give --pr NUMBER",
				 err->message);
	*out = json_int(json_get(event, "pull_request"), "number", 0);
	if (*out <= 0)
		return error_set(err, ERROR_INPUT, "%sname the pull request with --pr NUMBER",
				 path ? "this workflow's event has no pull request; " : "");
	return 0;
}

static int open_github(struct github *github, const struct invocation *invocation, struct error *err)
{
	github->unsent = invocation_option(invocation, "dry-run") ? cJSON_CreateArray() : NULL;
	github->halt = invocation->halt;
	github->observer = invocation->observer;
	if (github_open(github, err) < 0)
		return -1;
	if (!github->token && !github->unsent)
		return error_set(err, ERROR_INPUT,
				 "set GITHUB_TOKEN to a token that may write to pull requests");
	return 0;
}

static int find_review(struct record *out, struct repo *repo, const struct invocation *invocation,
		       struct error *err)
{
	if (stored_run(out, repo, invocation_operand(invocation, 0), err) < 0)
		return -1;
	if (out->kind != RUN_REVIEW)
		return error_set(err, ERROR_INPUT, "%s is a run of `assay %s`; only a review can be posted",
				 out->id, run_kind_names[out->kind]);
	return 0;
}

static void tell(const struct github *github, const struct publication *done)
{
	AUTO_BUF text = {0};

	if (github->unsent)
		markup_json(&text, github->unsent);
	else
		buf_printf(&text, "%s#%d: %zu new finding%s, %zu marked as fixed; the summary %s.\n",
			   done->repository, done->number, done->reported, plural(done->reported),
			   done->fixed, done->summarised ? "is updated" : "was up to date");
	console_write(buf_span(&text));
}

static int run(const struct invocation *invocation)
{
	AUTO_REPO *repo = NULL;
	AUTO_RECORD record = {0};
	AUTO_GITHUB github = {0};
	struct publication publication = {.author = invocation_option(invocation, "author"),
					  .record = &record};
	struct error err;

	if (find_repository(&publication.repository, invocation, &err) < 0 ||
	    find_number(&publication.number, invocation, &err) < 0 ||
	    open_github(&github, invocation, &err) < 0 || repo_open(&repo, NULL, &err) < 0 ||
	    find_review(&record, repo, invocation, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	publication.repo = repo;
	if (publish(&github, &publication, &err) < 0)
		return run_failed(&err);
	tell(&github, &publication);
	return EXIT_CLEAN;
}

const struct command post_command = {
	.name = "post",
	.operands = "[RUN]",
	.most_operands = 1,
	.summary = "publish a review on its GitHub pull request",
	.description = "Comments on each confirmed finding that the pull request does not have yet,\n"
		       "marks those that are fixed, and keeps one summary up to date. RUN is as for\n"
		       "`assay show`, and must be a review of the pull request's head.\n"
		       "\n"
		       "The token comes from GITHUB_TOKEN or GH_TOKEN, and the API from GITHUB_API_URL.\n"
		       "\n"
		       "Exits with 0 once it is posted, whatever the review found; 2 for a usage error;\n"
		       "and 3 if GitHub failed or refused. It is always safe to run again.",
	.options =
		(const struct option[]){
			{"repo", "OWNER/NAME", "the repository (default: GITHUB_REPOSITORY)"},
			{"pr", "NUMBER", "the pull request (default: from GITHUB_EVENT_PATH)"},
			{"author", "LOGIN", "who the token posts as, if it is a GitHub App's"},
			{"dry-run", NULL, "only read, and print the requests that would be sent"},
			{0}},
	.run = run,
};
