/*
 * sandbox/duplex.h: carries the channel and the relay over one stream, since a container has only its
 * standard input and output. Each end runs one of these, and both compile this.
 */
#pragma once

#include "util/span.h"

/* An end that has been silent for this long is gone, even if a network hides that. */
#define DUPLEX_SILENCE_SECONDS 120

enum {
	DUPLEX_CHANNEL,
	DUPLEX_RELAY,
	DUPLEX_SOCKETS
};

struct duplex_end {
	int input, output;
	int sockets[DUPLEX_SOCKETS];
	/* Is sent as it is. Nothing follows it until the other end has spoken. May be empty. */
	struct span opening;
	double patience; /* how long the other end may be silent, in seconds; 0: for ever */
};

/* Works until the stream or the channel closes, or the stream carries nonsense. Closes nothing. */
void duplex_run(const struct duplex_end *end);
