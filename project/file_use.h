/* project/file_use.h: what a file is for, judged by which of the project's other files refer to it. */
#pragma once

#include "project/fileset.h"

struct file_use {
	bool by_product; /* product code imports the file, or names it in a string */
	bool by_tests;	 /* a test does */
	bool by_tooling; /* a shell script does, or the settings of a tool */
	bool as_text;	 /* product code reads its bytes, as it would a template's */
};

/* `tests` lists files that are tests although their paths do not say so. It may be NULL. */
struct file_use file_use_of(struct fileset *files, const char *path, const struct strvec *tests);

/* Whether the file is for people to read. A Markdown template that product code loads is not. */
bool file_is_prose(struct fileset *files, const char *path);
