/* cli/mcp/tools.h: the tools that `assay mcp` offers. None writes to the work tree. */
#pragma once

#include "agent/review/session.h"

/* What all calls share. */
struct toolbox {
	const char *const *flags; /* the server's own, as settings_load takes them */
	pthread_mutex_t spending; /* held for the whole of a review, so that the cap needs no forecast */
	double spent;
};

struct tool_call {
	struct toolbox *toolbox;
	const char *name;
	const cJSON *arguments;
	const struct halt *halt;
	const struct observer *observer;
};

/* The "tools" of a tools/list result. The caller frees it. */
cJSON *toolbox_describe(void);

bool toolbox_has(const char *name);

/* The result of a tools/call, in which a failure is a result too. The caller frees it. */
cJSON *toolbox_call(const struct tool_call *call);
