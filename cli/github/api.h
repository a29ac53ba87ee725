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

void github_release(struct github *github);

/*
 * One request, to a path below the API's root. `body` and `reply` may be NULL. It waits out a rate limit,
 * but repeats nothing else: after an ERROR_TRANSIENT a write may or may not have happened.
 */
int github_send(struct github *github, cJSON **reply, const char *method, const char *path, const cJSON *body,
		struct error *err);

/* Every page of a list, as one array. */
int github_list(struct github *github, cJSON **out, const char *path, struct error *err);
