/*
 * bench/clone.h: the commits that a case names by URL, as the user's git fetches them into the cache.
 *
 * A clone holds those commits and their parents, and no other history.
 */
#pragma once

#include "bench/case.h"
#include "util/observer.h"

/* Gives a `repo` to each case whose clone is in the cache, and lists the URLs of the others once each. */
void clones_find(struct cases *cases, struct strvec *missing);

/*
 * Fetches the clones that clones_find did not find. Nothing else in the benchmark reaches a repository's
 * host.
 */
int clones_fetch(struct cases *cases, const struct observer *observer, const struct halt *halt,
		 struct error *err);
