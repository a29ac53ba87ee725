/* agent/lab/suites.h: the suites of all the projects that a change concerns. For any thread. */
#pragma once

#include "agent/lab/narrow.h"
#include "project/untested.h"

struct suite_list {
	struct suite **items;
	size_t len;
};

#define AUTO_SUITE_LIST AUTO(array_release) struct suite_list

/* The caller sets `options`, and then calls suites_start. It must not move afterwards. */
struct suites {
	struct suite_options options;
	struct suite *all;	  /* one for each of the lab's projects */
	struct suite_list in_use; /* of the projects in use that have one; or just the user's */
	struct narrowed_suites narrowed;
	char *command; /* runs all of those; NULL if there are none */
};

void suites_start(struct suites *suites);
void suites_release(struct suites *suites);

/* One command that runs all of these, each from the top; or NULL if there are none. The caller frees it. */
char *commands_join(const struct strvec *commands);

/* Appends the suites in use, and those of any other projects that the edits concern. */
int suites_for_edits(struct suite_list *out, struct suites *suites, const struct edits *edits,
		     struct error *err);

/* Returns 1 if all that are in use pass on a side with these edits, which may be NULL; else 0, or -1. */
int suites_pass(struct suites *suites, enum side side, const struct edits *edits, struct error *err);

/* The suite in use that answers for a file, or NULL. */
struct suite *suites_answering(struct suites *suites, const char *path);

/*
 * Returns 1, and fills `*out`, if one of the changed `paths` for which `suite` answers has tests, and none of
 * those passed on head; else 0, or -1. With no suite, it looks at the paths for which none answers.
 */
int suites_find_untested(struct untested *out, struct suites *suites, const struct suite *suite,
			 const struct strvec *paths, struct error *err);
