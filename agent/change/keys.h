/* agent/change/keys.h: tells the author of the keys and passwords that a change adds. */
#pragma once

#include "agent/change/change.h"
#include "util/observer.h"

/*
 * Gives a notice with the file and line of each secret that base holds nowhere, and never the secret itself.
 * Skipped and generated files are searched too. Short passwords in tests are taken to be made up.
 */
void keys_report(const struct change *change, struct repo *repo, const struct range *range,
		 const struct observer *observer);
