/*
 * report/github/comment.h: what assay has said on a pull request, which is all the memory that a fresh runner
 * has.
 *
 * A body starts with a hidden marker for each bug that it reports, then a line for each that is fixed. Only
 * that start is read, and only in our own comments, so no quoted or pasted marker counts.
 */
#pragma once

#include "agent/record/finding.h"

#define MARKER_FORMAT 1
#define BODY_LIMIT 60000 /* bytes; GitHub refuses more than 65,536 characters */

/* A bug that was reported. */
struct marker {
	char *id, *title;
	bool by_suite; /* the suite or the set-up showed it, so every review looks for it again */
	char *path;    /* as struct fix_lines has them */
	struct strvec sites;
	char *fixed_in; /* a commit, or NULL */
	bool proven;	/* fixed because its test passes, not merely because its lines are gone */
	bool claimed;	/* not stored: the run at hand has this bug */
};

/* A line comment, a review's body or the summary. */
struct comment {
	long long id;
	bool is_review, is_summary;
	ARRAY(struct marker) markers;
	struct buf text; /* all that follows the markers */
	bool changed;	 /* not stored */
};

struct comments {
	struct comment *items;
	size_t len;
};

#define AUTO_COMMENT AUTO(comment_release) struct comment

void comment_release(struct comment *comment);
void comments_release(struct comments *comments);

void comment_mark(struct comment *comment, const struct finding *finding);

/* Sets "body" in a request. */
void comment_write(cJSON *request, const struct comment *comment);

/* About how long the body can grow, once all its bugs are marked as fixed. */
size_t comment_size(const struct comment *comment);

/* Appends those of a list of comments or reviews that `author` wrote with assay. */
int comments_read(struct comments *out, const cJSON *list, const char *author, bool are_reviews,
		  struct error *err);

/* "Fixed in COMMIT, where …: TITLE", with no line ending. */
void marker_describe_fixed(struct buf *out, const struct marker *marker);
