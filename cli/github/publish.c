#include "cli/github/publish.h"

#include "cli/github/compose.h"

#include <strings.h>

#define ATTEMPTS 3
#define ACTIONS_LOGIN "github-actions[bot]"

/* One attempt, from reading the pull request to the last write. */
struct visit {
	struct github *github;
	struct publication *publication;
	char *root, *pull, *conversation; /* paths in the API */
	char *author;
	struct remarks findings, summaries;
	struct news news;
};

static void visit_release(struct visit *visit)
{
	free(visit->root);
	free(visit->pull);
	free(visit->conversation);
	free(visit->author);
	remarks_release(&visit->findings);
	remarks_release(&visit->summaries);
	news_release(&visit->news);
}

/* A slow job must not put an old commit's verdict over a newer one's. */
static int check_head(const struct visit *visit, struct error *err)
{
	const char *reviewed = visit->publication->record->head;
	AUTO_JSON *pull = NULL;

	if (github_send(visit->github, &pull, "GET", visit->pull, NULL, err) < 0)
		return -1;
	const char *head = json_text(json_get(pull, "head"), "sha");

	if (!head)
		return error_set(err, ERROR_FATAL, "%s is not a pull request; check GITHUB_API_URL",
				 visit->pull);
	if (!streq(head, reviewed))
		return error_set(
			err, ERROR_INPUT,
			"the run reviewed %.10s, but the pull request is at %.10s, so nothing was posted; "
			"push what was reviewed, or review the pull request's head with --head",
			reviewed, head);
	return 0;
}

/* A workflow's token may not ask who it is. */
static int find_author(struct visit *visit, struct error *err)
{
	const char *login = visit->publication->author;
	AUTO_JSON *user = NULL;

	if (!login && visit->github->token) {
		if (github_send(visit->github, &user, "GET", "/user", NULL, err) < 0 &&
		    visit->github->status != 403)
			return -1;
		login = json_text(user, "login");
	}
	visit->author = xstrdup(login ? login : ACTIONS_LOGIN);
	return 0;
}

static int read_remarks(struct remarks *out, const struct visit *visit, const char *parent, const char *name,
			struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", parent, name);
	AUTO_JSON *list = NULL;

	if (github_list(visit->github, &list, path, err) < 0)
		return -1;
	return remarks_read(out, list, visit->author, streq(name, "reviews"), err);
}

static int create(const struct visit *visit, const char *parent, const char *name, const cJSON *request,
		  struct error *err)
{
	AUTO_FREE char *path = xformat("%s/%s", parent, name);
	AUTO_JSON *reply = NULL;

	if (github_send(visit->github, &reply, "POST", path, request, err) < 0)
		return -1;
	const char *login = json_text(json_get(reply, "user"), "login");

	if (login && strcasecmp(login, visit->author) != 0)
		observer_notice(
			visit->github->observer,
			"this token posts as %s, not %s; give --author '%s', or every run will post anew",
			login, visit->author, login);
	return 0;
}

/* Returns 1 if GitHub refused a review with line comments, else 0 or -1. With no `files` there are none. */
static int post_review(const struct visit *visit, const cJSON *files, struct error *err)
{
	size_t count;
	AUTO_JSON *request = compose_review(&count, visit->publication->record, &visit->news, files);

	if (create(visit, visit->pull, "reviews", request, err) == 0) {
		visit->publication->reported += count;
		return 0;
	}
	return visit->github->status == 422 && json_get(request, "comments")->child ? 1 : -1;
}

static int report_news(const struct visit *visit, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/files", visit->pull);
	AUTO_JSON *files = NULL;

	if (!visit->news.len)
		return 0;
	if (github_list(visit->github, &files, path, err) < 0)
		return -1;
	int status = post_review(visit, files, err);

	if (status <= 0)
		return status;
	observer_notice(visit->github->observer, "the findings go into the review's body, since %s",
			err->message);
	return post_review(visit, NULL, err);
}

static int report_fixed(const struct visit *visit, struct error *err)
{
	EACH(remark, &visit->findings) {
		if (!remark->changed)
			continue;
		AUTO_FREE char *path = remark->is_review
					       ? xformat("%s/reviews/%lld", visit->pull, remark->id)
					       : xformat("%s/pulls/comments/%lld", visit->root, remark->id);
		AUTO_JSON *request = cJSON_CreateObject();

		remark_write(request, remark);
		if (github_send(visit->github, NULL, remark->is_review ? "PUT" : "PATCH", path, request,
				err) < 0)
			return -1;
		EACH(marker, &remark->markers)
			visit->publication->fixed +=
				streq(marker->fixed_in, visit->publication->record->head);
	}
	return 0;
}

static int summarise(const struct visit *visit, struct error *err)
{
	const struct remark *earlier = visit->summaries.items;
	AUTO_FREE char *path = earlier ? xformat("%s/issues/comments/%lld", visit->root, earlier->id) : NULL;
	AUTO_JSON *request = cJSON_CreateObject();
	AUTO_REMARK summary = {0};

	compose_summary(&summary, visit->publication->record, &visit->findings);
	if (earlier && span_equal(buf_span(&earlier->text), span_trim(buf_span(&summary.text))))
		return 0;
	remark_write(request, &summary);
	visit->publication->summarised = true;
	return earlier ? github_send(visit->github, NULL, "PATCH", path, request, err)
		       : create(visit, visit->conversation, "comments", request, err);
}

static int attempt(struct github *github, struct publication *publication, struct error *err)
{
	AUTO(visit_release) struct visit visit = {github, publication};

	visit.root = xformat("/repos/%s", publication->repository);
	visit.pull = xformat("%s/pulls/%d", visit.root, publication->number);
	visit.conversation = xformat("%s/issues/%d", visit.root, publication->number);
	if (check_head(&visit, err) < 0 || find_author(&visit, err) < 0 ||
	    read_remarks(&visit.findings, &visit, visit.pull, "comments", err) < 0 ||
	    read_remarks(&visit.findings, &visit, visit.pull, "reviews", err) < 0 ||
	    read_remarks(&visit.summaries, &visit, visit.conversation, "comments", err) < 0 ||
	    reconcile(&visit.news, &visit.findings, publication->record, publication->repo, err) < 0)
		return -1;
	/* The summary goes first: if the rest fails, last push's "no bugs" must not be left standing. */
	if (summarise(&visit, err) < 0 || report_news(&visit, err) < 0)
		return -1;
	return report_fixed(&visit, err);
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
