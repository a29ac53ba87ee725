/* util/observer.h: how work in progress speaks to the user, since only cli/ prints. */
#pragma once

#include "util/base.h"

enum report_kind {
	REPORT_PROGRESS, /* what is happening now; the next one replaces it */
	REPORT_WAITING,	 /* as progress, but of work so slow that even a log should show it now and then */
	REPORT_NOTICE,	 /* something that the user should know, and that the record keeps */
};

/* `report` is called from any thread, with text that is redacted but otherwise untrusted. */
struct observer {
	void (*report)(void *context, enum report_kind kind, const char *text);
	void *context;
};

/* A NULL observer hears nothing. */
void observer_progress(const struct observer *observer, const char *format, ...) PRINTF(2, 3);
void observer_waiting(const struct observer *observer, const char *format, ...) PRINTF(2, 3);
void observer_notice(const struct observer *observer, const char *format, ...) PRINTF(2, 3);
