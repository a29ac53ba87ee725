/* sandbox/link.h: the host's end of a running guest: asks it things, and trusts nothing that it answers. */
#pragma once

#include "sandbox/frame.h"
#include "sandbox/launch.h"
#include "util/halt.h"

struct link;

#define AUTO_LINK AUTO(link_release) struct link

/*
 * Starts the program from a thread that lasts as long as the link. `launch` must hand it the other end of
 * the socket `channel`. Both are taken over, even on failure.
 */
int link_open(struct link **out, struct launch *launch, int channel, struct error *err);

/* Kills the program and all that it started, and waits for them. No call may be in progress. */
void link_release(struct link **link);

/* Hears each FRAME_PROGRESS, on the thread that made the call. One that is soon replaced may be missed. */
struct listener {
	void (*hear)(void *context, struct span line);
	void *context;
};

struct link_request {
	enum frame_type type;
	struct span payload;
	double seconds; /* a guest that is silent for longer is lost */
	const struct halt *halt;
	const struct listener *listener; /* may be NULL */
	/* Once this halts, the guest is told to stop the job. The call goes on waiting for its answer. */
	const struct halt *cancel;
	double patience; /* as in struct stall: unless 0, a guest that stalls is lost early */
};

/* Gives the payload of the guest's FRAME_DONE. Any thread may call. Once the guest is lost, all fail. */
int link_call(struct link *link, const struct link_request *call, struct buf *reply, struct error *err);

/* Gives up on the guest, unless that has happened already. Fails with the first reason. */
int link_abandon(struct link *link, const char *reason, struct error *err);
