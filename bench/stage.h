/* bench/stage.h: a case as the reviewer meets it: two commits in a repository that tells nothing else. */
#pragma once

#include "agent/review/session.h"
#include "bench/case.h"

struct stage {
	const struct bench_case *source;
	char *folder;
	char *key; /* its name in the cache, which all the cases of a project share */
	struct oid commit[2];
	ARRAY(struct edits) fixes; /* each bug's reference fix, which may be empty */
	struct digest digest;	   /* of all that could change a score */
};

/* Builds the repository in `folder`, which the caller removes. A bad case is an ERROR_INPUT. */
int stage_build(struct stage *out, const struct bench_case *source, const char *folder, struct error *err);
void stage_release(struct stage *stage);

/* A request about a stage, and what it borrows. Must not move once open. */
struct visit {
	struct repo *repo;
	struct settings settings;
	struct request request;
};

#define AUTO_VISIT AUTO(visit_release) struct visit

/*
 * Of the `user` request's settings only the endpoint, the sandbox and the limits carry over: the rest
 * describe some other project. Nothing is stored or reused.
 */
int visit_open(struct visit *out, const struct stage *stage, const struct request *user, struct error *err);
void visit_release(struct visit *visit);
