/* agent/lab/setup_cause.h: finds the lines of a failed set-up's output that say why it failed. */
#pragma once

#include "util/strvec.h"

enum cause_kind {
	CAUSE_OTHER,
	CAUSE_TOOL,	  /* a tool that assay chose could not be installed from conda-forge */
	CAUSE_VERSION,	  /* a tool wants a language or a tool of another version */
	CAUSE_MISSING,	  /* a header, library or program is not installed */
	CAUSE_COMPILER,	  /* a compiler refused the source */
	CAUSE_UNRESOLVED, /* a package manager found no package that would do */
};

struct setup_cause {
	enum cause_kind kind;
	/*
	 * The decisive line and those that go with it, each cut to a readable length. Empty if nothing was
	 * printed.
	 */
	struct strvec lines;
	size_t decisive; /* its place in `lines` */
	/*
	 * What may show that the network was at fault. It points into the output, and is empty if it cannot
	 * be.
	 */
	struct span network_clues;
};

#define AUTO_SETUP_CAUSE AUTO(setup_cause_release) struct setup_cause

void setup_cause_release(struct setup_cause *cause);

/* `output` has no escapes. */
struct setup_cause setup_cause_find(struct span output);

/* Whether the cause is that the proxy turned away one of `refused`, each "host:port". */
bool setup_cause_is_refusal(const struct setup_cause *cause, const struct strvec *refused);

/* Whether text has a client's words for a connection or a server that failed. */
bool speaks_of_network_trouble(struct span text);
