/* project/survey.h: questions about the files of a project, answered from git objects. */
#pragma once

#include "repo/repo.h"

struct survey {
	struct repo *repo;
	const struct oid *tree;
	char *folder;	     /* where in the tree the project is: NULL for the top, else ending in a slash */
	struct strvec paths; /* below that folder, sorted */
	struct buf listing;  /* the same, one a line */
	ARRAY(struct content) read;
	struct error failure; /* of a read; a question that meets one is answered as if the file were empty */
};

#define AUTO_SURVEY AUTO(survey_release) struct survey

int survey_open(struct survey *out, struct repo *repo, const struct oid *tree, struct error *err);
void survey_release(struct survey *survey);

/* A survey of one folder at the top of `whole`. `folder` ends in a slash. */
void survey_narrow(struct survey *out, const struct survey *whole, const char *folder);

bool survey_has(const struct survey *survey, const char *path);

/* The paths, or whether there are any, whose last parts match `pattern` whole. */
void survey_find(struct strvec *out, const struct survey *survey, const char *pattern);
bool survey_finds(const struct survey *survey, const char *pattern);

/* A file's bytes, which last as long as the survey; empty if there is no such file. */
struct span survey_read(struct survey *survey, const char *path);

bool survey_mentions(struct survey *survey, const char *path, const char *pattern);

/* Whether one of the first few files that survey_find gives for `files` mentions `pattern`. */
bool survey_any_mentions(struct survey *survey, const char *files, const char *pattern);

/* For a pattern of our own that is used once: whether it matches; what regex_next gives, or NULL. */
bool mentions(struct span text, const char *pattern);
char *first_match(struct span text, const char *pattern);
void all_matches(struct strvec *out, struct span text, const char *pattern);
