/* project/declared/ci_script.h: the simple commands in a CI job's shell text. Nothing is run or followed. */
#pragma once

#include "util/strvec.h"

struct ci_command {
	struct strvec words; /* never empty; without quotes, and without openers such as `sudo` or `then` */
	struct strvec env;   /* what the text has exported so far, and the assignments before the words */
	char *folder;	     /* in the tree, after each `cd` so far; NULL if that is not known */
	bool is_conditional; /* it stands inside `if` or `case` */
};

struct ci_script {
	struct ci_command *items;
	size_t len;
	size_t weight; /* roughly the bytes that reading it has copied */
};

#define AUTO_CI_SCRIPT AUTO(ci_script_release) struct ci_script

void ci_script_release(struct ci_script *script);

/* Whether it has become so large that nothing more is read into it. */
bool ci_script_is_full(const struct ci_script *script);

/*
 * Appends the commands of `text`, which starts in `folder` with the variables `own` exported. Those and the
 * ones in `known` are spelled out.
 */
void ci_script_read(struct ci_script *out, const char *text, const char *folder, const struct strvec *known,
		    const struct strvec *own);
