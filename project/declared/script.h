/* project/declared/script.h: the simple commands in a CI job's shell text. Nothing is run or followed. */
#pragma once

#include "util/strvec.h"

struct script_command {
	struct strvec words; /* never empty; without quotes, and without openers such as `sudo` or `then` */
	struct strvec env;   /* what the text has exported so far, and the assignments before the words */
	char *folder;	     /* in the tree, after each `cd` so far; NULL if that is not known */
	bool is_conditional; /* it stands inside `if` or `case` */
};

struct script {
	struct script_command *items;
	size_t len;
	size_t weight; /* roughly the bytes that reading it has copied */
};

#define AUTO_SCRIPT AUTO(script_release) struct script

void script_release(struct script *script);

/* Whether it has become so large that nothing more is read into it. */
bool script_is_full(const struct script *script);

/*
 * Appends the commands of `text`, which starts in `folder` with the variables `own` exported. Those and the
 * ones in `known` are spelled out.
 */
void script_read(struct script *out, const char *text, const char *folder, const struct strvec *known,
		 const struct strvec *own);
