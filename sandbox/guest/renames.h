/*
 * sandbox/guest/renames.h: lets a command rename a folder that it did not make.
 *
 * An overlay that was mounted without privileges answers such a rename with EXDEV. So the kernel pauses each
 * rename and tells the supervisor, which first replaces the folder with an equal one that can be moved. The
 * rename then goes on as the command asked for it.
 */
#pragma once

/* Call it in the command's process. Returns a descriptor for the supervisor, or -1 if there can be none. */
int renames_intercept(void);

/* Serves one rename. Call it when that descriptor is readable. */
void renames_serve(int listener, const char *workspace);
