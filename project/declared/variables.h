/* project/declared/variables.h: lists of NAME=value, and the ways in which files spell them. */
#pragma once

#include "util/strvec.h"

/* A variable past either limit is left out. */
#define VARIABLES_MOST 400
#define VARIABLE_LONGEST (4 * KIB)

/* The two parts of one NAME=value. The caller frees the name. */
char *variable_name(const char *variable);
const char *variable_value(const char *variable);

/* Whether a shell could export it. */
bool variable_is_name(const char *name);

/* The value, or NULL. */
const char *variables_get(const struct strvec *list, const char *name);

/*
 * The variable goes to the end of the list, in place of any of that name. A NULL value only removes, and a
 * name that no shell could export is ignored.
 */
void variables_set(struct strvec *list, const char *name, const char *value);
void variables_set_all(struct strvec *list, const struct strvec *from);

/* Roughly the bytes that a copy of the list takes. */
size_t variables_weight(const struct strvec *list);

/* Removes the first variables until the rest are sure to fit in the environment of a process. */
void variables_limit(struct strvec *list);

/* Removes the variables that `unwanted` picks. */
void variables_drop(struct strvec *list, bool (*unwanted)(const char *name, const char *value));

/*
 * Spells out $NAME, ${NAME}, ${NAME:-default} and their like, as Compose does, from `known` alone. NULL if
 * `text` is NULL or needs a variable that is not known. The caller frees it.
 */
char *variables_expand(const char *text, const struct strvec *known);

/* Sets the variables of a .env file. Its values may use those that `list` already has. */
void variables_read_file(struct strvec *list, struct span text);
