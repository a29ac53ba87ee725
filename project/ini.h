/* project/ini.h: looks settings up in INI files such as setup.cfg, pip.conf and .npmrc. */
#pragma once

#include "util/strvec.h"

struct ini_entry {
	struct span section, key; /* the section is empty before the first heading */
	struct span value;	  /* raw, with the lines that continue it */
};

/* Moves to the next entry of `*rest`. Start with `*entry` zeroed, since it remembers the section. */
bool ini_next(struct span *rest, struct ini_entry *entry);

/* The last raw value of `key`, in which '-' and '_' are alike. `data` is NULL if there is none. */
struct span ini_find(struct span text, const char *section, const char *key);

/* A new string of a value's words and single spaces, without quotes or comments; or NULL. */
char *ini_words(struct span value);
