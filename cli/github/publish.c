#include "cli/github/publish.h"

#include "report/github/compose.h"

#define ATTEMPTS 3
#define ACTIONS_LOGIN "github-actions[bot]"

/* One attempt, from reading the pull request to the last write. */
struct attempt {
	struct github *github;
	struct publication *publication;
	char *root, *pull, *conversation; /* paths in the API */
	char *author;
	struct comments findings, summaries;
	struct new_findings unreported;
};

static void attempt_release(struct attempt *attempt)
{
	free(attempt->root);
	free(attempt->pull);
	free(attempt->conversation);
	free(attempt->author);
	comments_release(&attempt->findings);
	comments_release(&attempt->summaries);
	array_release(&attempt->unreported);
}

/* A slow job must not put an old commit's verdict over a newer one's. */
static int check_head(const struct attempt *attempt, struct error *err)
{
	const char *reviewed = attempt->publication->record->head;
	AUTO_JSON *pull = NULL;

	if (github_send(attempt->github, &pull, "GET", attempt->pull, NULL, err) < 0)
		return -1;
	const char *head = json_text(json_get(pull, "head"), "sha");

	if (!head)
		return error_set(err, ERROR_FATAL, "%s is not a pull request; check GITHUB_API_URL",
				 attempt->pull);
	if (!streq(head, reviewed))
		return error_set(
			err, ERROR_INPUT,
			"the run reviewed %.10s, but the pull request is at %.10s, so nothing was posted; "
			"push what was reviewed, or review the pull request's head with --head",
			reviewed, head);
	return 0;
}

/* A workflow's token may not ask who it is. */
static int find_author(struct attempt *attempt, struct error *err)
{
	const char *login = attempt->publication->author;
	AUTO_JSON *user = NULL;

	if (!login && attempt->github->token) {
		if (github_send(attempt->github, &user, "GET", "/user", NULL, err) < 0 &&
		    attempt->github->status != 403)
			return -1;
		login = json_text(user, "login");
	}
	attempt->author = xstrdup(login ? login : ACTIONS_LOGIN);
	return 0;
}

static int read_remarks(struct comments *out, const struct attempt *attempt, const char *parent,
			const char *name, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", parent, name);
	AUTO_JSON *list = NULL;

	if (github_list(attempt->github, &list, path, err) < 0)
		return -1;
	return comments_read(out, list, attempt->author, streq(name, "reviews"), err);
}

static int create(const struct attempt *attempt, const char *parent, const char *name, const cJSON *request,
		  struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", parent, name);
	AUTO_JSON *reply = NULL;

	if (github_send(attempt->github, &reply, "POST", path, request, err) < 0)
		return -1;
	const char *login = json_text(json_get(reply, "user"), "login");

	if (login && strcasecmp(login, attempt->author) != 0)
		observer_notice(
			attempt->github->observer,
			"this token posts as %s, not %s; give --author '%s', or every run will post anew",
			login, attempt->author, login);
	return 0;
}

/* Returns 1 if GitHub refused a review with line comments, else 0 or -1. With no `files` there are none. */
static int post_review(const struct attempt *attempt, const cJSON *files, struct error *err)
{
	size_t count;
	AUTO_JSON *request =
		compose_review(&count, attempt->publication->record, &attempt->unreported, files);

	if (create(attempt, attempt->pull, "reviews", request, err) == 0) {
		attempt->publication->reported += count;
		return 0;
	}
	return attempt->github->status == 422 && json_get(request, "comments")->child ? 1 : -1;
}

static int report_news(const struct attempt *attempt, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/files", attempt->pull);
	AUTO_JSON *files = NULL;

	if (!attempt->unreported.len)
		return 0;
	if (github_list(attempt->github, &files, path, err) < 0)
		return -1;
	int status = post_review(attempt, files, err);

	if (status <= 0)
		return status;
	observer_notice(attempt->github->observer, "the findings go into the review's body, since %s",
			err->message);
	return post_review(attempt, NULL, err);
}

static int report_fixed(const struct attempt *attempt, struct error *err)
{
	EACH(comment, &attempt->findings) {
		if (!comment->changed)
			continue;
		AUTO_FREE char *path =
			comment->is_review ? xformat("%s/reviews/%lld", attempt->pull, comment->id)
					   : xformat("%s/pulls/comments/%lld", attempt->root, comment->id);
		AUTO_JSON *request = cJSON_CreateObject();

		comment_write(request, comment);
		if (github_send(attempt->github, NULL, comment->is_review ? "PUT" : "PATCH", path, request,
				err) < 0)
			return -1;
		EACH(marker, &comment->markers)
			attempt->publication->fixed +=
				streq(marker->fixed_in, attempt->publication->record->head);
	}
	return 0;
}

static int summarise(const struct attempt *attempt, struct error *err)
{
	const struct comment *earlier = attempt->summaries.items;
	AUTO_FREE char *path =
		earlier ? xformat("%s/issues/comments/%lld", attempt->root, earlier->id) : NULL;
	AUTO_JSON *request = cJSON_CreateObject();
	AUTO_COMMENT summary = {0};

	compose_summary(&summary, attempt->publication->record, &attempt->findings);
	if (earlier && span_equal(buf_span(&earlier->text), span_trim(buf_span(&summary.text))))
		return 0;
	comment_write(request, &summary);
	attempt->publication->summarised = true;
	return earlier ? github_send(attempt->github, NULL, "PATCH", path, request, err)
		       : create(attempt, attempt->conversation, "comments", request, err);
}

static int attempt(struct github *github, struct publication *publication, struct error *err)
{
	AUTO(attempt_release) struct attempt attempt = {github, publication};

	attempt.root = xformat("/repos/%s", publication->repository);
	attempt.pull = xformat("%s/pulls/%d", attempt.root, publication->number);
	attempt.conversation = xformat("%s/issues/%d", attempt.root, publication->number);
	if (check_head(&attempt, err) < 0 || find_author(&attempt, err) < 0 ||
	    read_remarks(&attempt.findings, &attempt, attempt.pull, "comments", err) < 0 ||
	    read_remarks(&attempt.findings, &attempt, attempt.pull, "reviews", err) < 0 ||
	    read_remarks(&attempt.summaries, &attempt, attempt.conversation, "comments", err) < 0 ||
	    reconcile(&attempt.unreported, &attempt.findings, publication->record, publication->repo, err) <
		    0)
		return -1;
	/* The summary goes first: if the rest fails, last push's "no bugs" must not be left standing. */
	if (summarise(&attempt, err) < 0 || report_news(&attempt, err) < 0)
		return -1;
	return report_fixed(&attempt, err);
}

/* A write whose answer was lost may have happened, so a retry starts by reading everything again. */
int publish(struct github *github, struct publication *publication, struct error *err)
{
	for (int tries = 1; attempt(github, publication, err) < 0; tries++) {
		if (err->kind != ERROR_TRANSIENT || tries == ATTEMPTS)
			return -1;
		observer_notice(github->observer, "trying again: %s", err->message);
		while (github->unsent && github->unsent->child)
			cJSON_DeleteItemFromArray(github->unsent, 0);
		if (halt_sleep(github->halt, tries * tries, err) < 0)
			return -1;
	}
	return 0;
}
