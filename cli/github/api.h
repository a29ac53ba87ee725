/* cli/github/api.h: GitHub's REST API: headers, pages and rate limits. */
#pragma once

#include "util/http.h"
#include "util/json.h"
#include "util/observer.h"

struct github {
	struct url url;
	const char *token; /* may be NULL, for a dry run */
	cJSON *unsent;	   /* in a dry run, an array that takes each write in GitHub's place */
	const struct halt *halt;
	const struct observer *observer;
	int status; /* of the last reply */
};

#define AUTO_GITHUB AUTO(github_release) struct github

#define GITHUB_HOST "github.com"

/* Sets `url` and `token` from the environment. */
int github_open(struct github *github, struct error *err);
void github_release(struct github *github);

/* An environment variable, or NULL if it is empty: workflows set one to nothing to leave it out. */
const char *github_variable(const char *name);

/* The file in which Actions describes what started a workflow. */
int github_read_event(cJSON **out, const char *path, struct error *err);

/* These refuse what is not OWNER/NAME, and what is not a pull request's number. */
int github_check_repository(const char *text, struct error *err);
int github_parse_number(int *out, const char *text, struct error *err);

/*
 * One request, to a path below the API's root. `body` and `reply` may be NULL. It waits out a rate limit,
 * but repeats nothing else: after an ERROR_TRANSIENT a write may or may not have happened.
 */
int github_send(struct github *github, cJSON **reply, const char *method, const char *path, const cJSON *body,
		struct error *err);

/* Every page of a list, as one array. */
int github_list(struct github *github, cJSON **out, const char *path, struct error *err);
