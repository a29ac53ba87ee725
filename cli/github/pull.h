/* cli/github/pull.h: brings a pull request's text and commits here, for `assay review --pr`. */
#pragma once

#include "cli/command.h"

struct pull {
	char *name; /* "pull/7", which stands for its branch */
	char *title, *body;
	char *base_name;
	struct oid base, head; /* both can be read once it is fetched */
	bool is_from_fork;
};

#define AUTO_PULL AUTO(pull_release) struct pull

void pull_release(struct pull *pull);

/* The invocation gives "pr" and perhaps "repo". */
int pull_fetch(struct pull *out, struct repo *repo, const struct invocation *invocation, struct error *err);
