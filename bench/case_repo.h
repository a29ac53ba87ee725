/* bench/case_repo.h: a case as the reviewer meets it: two commits in a repository that tells nothing else. */
#pragma once

#include "agent/review/session.h"
#include "bench/case.h"

struct case_repo {
	const struct bench_case *source;
	char *folder;
	char *key; /* its name in the cache, which all the cases of a project share */
	struct oid commit[2];
	ARRAY(struct edits) fixes; /* each bug's reference fix, which may be empty */
	struct digest digest;	   /* of all that could change a score */
};

/* Builds the repository in `folder`, which the caller removes. A bad case is an ERROR_INPUT. */
int case_repo_build(struct case_repo *out, const struct bench_case *source, const char *folder,
		    struct error *err);
void case_repo_release(struct case_repo *case_repo);

/* A request about a case, and what it borrows. Must not move once open. */
struct case_request {
	struct repo *repo;
	struct settings settings;
	struct request request;
};

#define AUTO_CASE_REQUEST AUTO(case_request_release) struct case_request

/*
 * Of the `user` request's settings only the endpoint, the sandbox and the limits carry over: the rest
 * describe some other project. Nothing is stored or reused.
 */
int case_request_open(struct case_request *out, const struct case_repo *case_repo, const struct request *user,
		      struct error *err);
void case_request_release(struct case_request *case_request);
