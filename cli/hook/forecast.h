/* cli/hook/forecast.h: whether a push will fit its deadline in the emulated microVM. It starts no sandbox. */
#pragma once

#include "agent/review/settings.h"

/* In seconds, unless assay.deadline is set. Remotes drop a push that has been idle for about six minutes. */
#define PUSH_DEADLINE "240"

enum forecast {
	FORECAST_NONE, /* the sandbox runs at native speed, or a push has no deadline */
	FORECAST_FITS,
	FORECAST_UNKNOWN,
	FORECAST_TOO_SLOW,
};

/*
 * Appends the forecast as sentences, with the remedy if one is called for. `suite_seconds` is how long the
 * suite has just taken in the emulated microVM. If that is 0, the repository's stored runs are consulted.
 */
enum forecast forecast_push(struct buf *out, const struct repo *repo, const struct settings *settings,
			    double suite_seconds);
