/* cli/github/publish.h: brings a pull request up to date with one review. Doing so twice changes nothing. */
#pragma once

#include "agent/record/record.h"
#include "cli/github/api.h"
#include "repo/repo.h"

struct publication {
	const char *repository; /* OWNER/NAME */
	int number;
	const char *author; /* the token's login; NULL to ask GitHub */
	const struct record *record;
	struct repo *repo;

	/* What was done. */
	size_t reported, fixed;
	bool summarised;
};

/* A review of any commit but the pull request's head is an ERROR_INPUT. */
int publish(struct github *github, struct publication *publication, struct error *err);
