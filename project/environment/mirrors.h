/* project/environment/mirrors.h: carries the user's mirrors and certificates into set-up, and no more. */
#pragma once

#include "project/draft.h"

/* The first of `variables` that is set gives the value, else the files do; set-up gets it under them all. */
struct mirror_setting {
	const char *key;
	const char *const *variables;
};

/* Lets set-up reach each URL and see each path that a setting's value names. */
void mirrors_allow(struct stack_draft *draft, const char *value);

/* Does the same, and gives set-up the value as a variable: a secret one, if it holds a credential. */
void mirrors_pass(struct stack_draft *draft, const char *name, const char *value);

/* Passes one setting. `configured` is the value that the user's files give it, or NULL. */
void mirrors_pass_setting(struct stack_draft *draft, const char *const *variables, const char *configured);

/* Parses the TOML file that host_path names. NULL if it is missing or malformed. The caller releases it. */
cJSON *mirrors_read_toml(const char *pattern);

/* Passes each setting, up to a zeroed one. `files` is INI text, in which later `sections` win. */
void mirrors_pass_settings(struct stack_draft *draft, const struct mirror_setting *settings,
			   struct span files, const char *const *sections);

/* Writes a file below the home before set-up. It stays in the layer, so build it with mirrors_add_public. */
void mirrors_write_config(struct stack_draft *draft, const char *folder, const char *name, const char *text);

/* Appends `text` without the credentials of the URL in it. */
void mirrors_add_public(struct buf *out, const char *text);

/* Gives set-up the certificates that the host trusts. */
void mirrors_trust(struct stack_draft *draft);
