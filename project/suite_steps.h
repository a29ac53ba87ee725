/* project/suite_steps.h: follows a suite's command through the scripts and rules that it calls. */
#pragma once

#include "project/fileset.h"

/* A target of a Makefile, or a script of a package.json. */
struct suite_rule {
	char *path, *name;
};

/* The steps that decide the suite's result. Those that only build or run the product are left out. */
struct suite_steps {
	struct strvec scripts;
	struct strvec programs; /* those that also do other work, as manage.py does beside `manage.py test` */
	ARRAY(struct suite_rule) rules;
	struct strvec commands; /* the text of the command, and of each shell script and rule */
};

#define AUTO_SUITE_STEPS AUTO(suite_steps_release) struct suite_steps

void suite_steps_find(struct suite_steps *out, struct fileset *files, const char *command);
void suite_steps_release(struct suite_steps *steps);

/* Whether the edit changes one of the rules. */
bool suite_steps_changed(const struct suite_steps *steps, const struct edit *edit);

/* Whether a word of a command, which may have entered any folder, names the path. */
bool word_names(struct span word, const char *path);
