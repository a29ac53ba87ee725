#include "cli/github/pull.h"

#include "cli/github/api.h"
#include "repo/ancestry.h"
#include "repo/remote.h"
#include "util/redact.h"
#include "util/regex.h"

void pull_release(struct pull *pull)
{
	free(pull->name);
	free(pull->title);
	free(pull->body);
	free(pull->base_name);
}

/* SSH has a second name for a host, and people with several accounts add their own: "github.com-work". */
static bool is_on_server(const struct remote *remote, const struct github *github)
{
	struct span server = span_of(github->url.host), host = span_of(remote->host);

	span_eat(&server, "api.");
	span_eat(&host, "ssh.");
	return span_equal(span_head(host, server.len), server) &&
	       (host.len == server.len || host.data[server.len] == '-');
}

static int choose_repository(const char **out, const struct remotes *remotes, const struct github *github,
			     const struct invocation *invocation, struct error *err)
{
	const struct remote *first = remotes->len ? remotes->items : NULL;
	const char *given = invocation_option(invocation, "repo");
	bool is_default_api = !github_variable("GITHUB_API_URL");

	*out = given ? given : github_variable("GITHUB_REPOSITORY");
	EACH(remote, remotes)
		if (!*out && is_on_server(remote, github))
			*out = remote->repository;
	if (!*out && first && !is_default_api)
		*out = first->repository;
	if (*out)
		return github_check_repository(*out, err);
	/* A token is never sent to a host just because a remote names it. */
	if (first && first->host)
		return error_set(err, ERROR_INPUT,
				 "no remote is on " GITHUB_HOST
				 "; for GitHub Enterprise set GITHUB_API_URL to "
				 "https://%s%s%s, or else give --repo OWNER/NAME",
				 ends_with(first->host, ".ghe.com") ? "api." : "", first->host,
				 ends_with(first->host, ".ghe.com") ? "" : "/api/v3");
	return error_set(err, ERROR_INPUT,
			 "no remote is on GitHub; name the repository with --repo OWNER/NAME");
}

/* Whether the URL is of the server to whose API the token was sent. */
static bool may_have_token(const char *text, const struct github *github)
{
	AUTO_URL url = {0};

	if (url_parse(&url, text, &(struct error){0}) < 0)
		return false;
	AUTO_FREE char *api = xformat("https://api.%s", url.host);

	return streq(url.origin, github->url.origin) || (url.secure && streq(api, github->url.origin));
}

/* One of the user's if it can be, since git then has their credentials and their choice of protocol. */
static const struct remote *choose_remote(struct remotes *remotes, const char *repository, const cJSON *reply,
					  const struct github *github)
{
	const char *url = json_text(json_get(json_get(reply, "base"), "repo"), "clone_url");

	for (int anywhere = 0; anywhere < 2; anywhere++)
		EACH(remote, remotes)
			if (remote->repository && !strcasecmp(remote->repository, repository) &&
			    (anywhere || is_on_server(remote, github)))
				return remote;
	if (url && may_have_token(url, github))
		return remotes_add(remotes, url, url);
	return remotes->len ? remotes->items : NULL;
}

static int read_reply(struct pull *out, const cJSON *reply, struct error *err)
{
	const cJSON *base = json_get(reply, "base"), *head = json_get(reply, "head");
	const char *home = json_text(json_get(base, "repo"), "full_name");
	const char *source = json_text(json_get(head, "repo"), "full_name");

	/* These go to git's command line. */
	if (!regex_test(span_of(json_text(base, "sha")), "\\A[0-9a-f]{40}\\z") ||
	    !regex_test(span_of(json_text(head, "sha")), "\\A[0-9a-f]{40}\\z") ||
	    !regex_test(span_of(json_text(base, "ref")), "\\A[^\\x00- :*?[\\\\^~]+\\z"))
		return error_set(err, ERROR_FATAL,
				 "GitHub's reply is not a pull request; check GITHUB_API_URL");
	out->title = json_copy_text(reply, "title");
	out->body = json_copy_text(reply, "body");
	out->base_name = json_copy_text(base, "ref");
	out->base = oid_of(span_of(json_text(base, "sha")));
	out->head = oid_of(span_of(json_text(head, "sha")));
	/* A fork that has been deleted has no name. */
	out->is_from_fork = !source || !streq(source, home);
	return 0;
}

static bool is_here(struct repo *repo, const struct oid *commit)
{
	return repo_resolve(repo, &(struct oid){0}, commit->hex, &(struct error){0}) == 0;
}

static int fetch_commits(struct pull *pull, struct repo *repo, const struct remote_access *access,
			 struct error *err)
{
	AUTO_FREE char *branch = xformat("refs/heads/%s", pull->base_name);
	AUTO_FREE char *head = xformat("refs/%s/head", pull->name);
	struct oid tip;

	if (remote_tip(&tip, repo, access, branch, err) < 0 ||
	    remote_fetch(repo, access, STRINGS(head, *tip.hex ? branch : NULL), err) < 0)
		return -1;
	if (!is_here(repo, &pull->head))
		return error_set(err, ERROR_FATAL,
				 "it does not have the commit %.12s, which may have just been pushed",
				 pull->head.hex);
	/*
	 * GitHub's base can be older than what the branch has merged since. The tip is right until head is in
	 * it.
	 */
	if (*tip.hex && !ancestry_contains(repo, tip.hex, pull->head.hex))
		pull->base = tip;
	return is_here(repo, &pull->base) ? 0 : remote_fetch(repo, access, STRINGS(pull->base.hex), err);
}

/* With git's own credentials and, if they will not do, with the API's token. */
static int fetch_from(struct pull *pull, struct repo *repo, const struct remote *remote,
		      const struct github *github, struct error *err)
{
	struct remote_access access = {remote, .halt = github->halt};

	observer_progress(github->observer, "fetching %s", pull->name);
	if (fetch_commits(pull, repo, &access, err) == 0)
		return 0;
	access.token = may_have_token(remote->url, github) ? github->token : NULL;
	if (access.token && err->kind != ERROR_HALTED && fetch_commits(pull, repo, &access, err) == 0)
		return 0;
	if (err->kind == ERROR_HALTED)
		return -1;
	AUTO_FREE char *cause = redact_dup(err->message);

	return error_set(err, ERROR_FATAL,
			 "cannot fetch %s from %s: %s; check that `git fetch` works there, and try again",
			 pull->name, remote->name, cause);
}

int pull_fetch(struct pull *out, struct repo *repo, const struct invocation *invocation, struct error *err)
{
	AUTO_GITHUB github = {.halt = invocation->halt, .observer = invocation->observer};
	AUTO_REMOTES remotes = {0};
	AUTO_JSON *reply = NULL;
	const char *repository;
	int number;

	if (github_parse_number(&number, invocation_option(invocation, "pr"), err) < 0 ||
	    github_open(&github, err) < 0 || remotes_list(&remotes, repo, err) < 0 ||
	    choose_repository(&repository, &remotes, &github, invocation, err) < 0)
		return -1;
	AUTO_FREE char *path = xformat("/repos/%s/pulls/%d", repository, number);

	if (github_send(&github, &reply, "GET", path, NULL, err) < 0) {
		err->kind = github.status == 404 || github.status == 401 ? ERROR_INPUT : err->kind;
		return -1;
	}
	out->name = xformat("pull/%d", number);
	if (read_reply(out, reply, err) < 0)
		return -1;
	const struct remote *remote = choose_remote(&remotes, repository, reply, &github);

	if (!remote)
		return error_set(err, ERROR_INPUT, "there is no remote to fetch from; add one for %s",
				 repository);
	return fetch_from(out, repo, remote, &github, err);
}
