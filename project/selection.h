/* project/selection.h: decides which projects a change, or a command, concerns. */
#pragma once

#include "project/plan.h"

/* Places in a plan's list of projects, in order and once each. */
struct selection {
	size_t *items;
	size_t len;
};

#define AUTO_SELECTION AUTO(array_release) struct selection

bool selection_has(const struct selection *selection, size_t index);
void selection_add(struct selection *selection, size_t index);

/*
 * Adds the projects that must be set up and tested when these paths change: the nearest to each, and all that
 * depend on one of those. It may add none, if the tree has several projects and only prose has changed.
 */
int selection_for_paths(struct selection *out, struct plan *plan, const struct strvec *paths,
			struct error *err);

/* Adds every project that is worth setting up. */
int selection_for_all(struct selection *out, struct plan *plan, struct error *err);

/* Adds the projects below the top whose folders a shell command enters. `top` is where it starts. */
void selection_for_command(struct selection *out, const struct projects *projects, const char *command,
			   const char *top);

/* The project whose suite answers for a file, or NULL if it lies in none. Its stack may have no suite. */
int selection_tester(const struct project **out, struct plan *plan, const char *path, struct error *err);
