/*
 * sandbox/guest/builds.h: compiled output that one job leaves behind, to lie under later ones.
 *
 * A build is a folder in memory that no command can see. Like a layer, it has repo/ and home/. In edits/ it
 * has the files that were edited for it, with the times that they had.
 */
#pragma once

#include "sandbox/guest/guest.h"

#define GUEST_BUILDS "/builds"

/* Makes the place for them. Call it once, before any job. */
int builds_prepare(const struct guest *guest, struct error *err);

void builds_discard(const struct strvec *names);

/* Whether one of the order's builds was made with this very edit. If so, gives the file's time there. */
bool builds_find_time(struct timespec *out, const struct order *order, const struct edit *edit);

/* Notes the edits of the order's build, before its command starts. */
int build_begin(const struct order *order, const char *workspace);

/*
 * Copies what the command compiled. Returns the build's size in bytes, or 0 if it cannot stand in for what
 * the command did.
 */
size_t build_finish(const struct guest *guest, const struct order *order, const char *workspace);

/* Removes whatever there is of the order's build. */
void build_abandon(const struct order *order);
