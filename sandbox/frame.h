/* sandbox/frame.h: how our processes cut a stream of bytes into messages. The guest compiles this too. */
#pragma once

#include "util/buf.h"

#define FRAME_LIMIT (96 * MIB)

enum frame_type {
	/* The host asks; the guest answers each question once, under the same id. */
	FRAME_CONFIGURE = 1,
	FRAME_RUN,
	FRAME_DONE,
	FRAME_REFUSED, /* the request was at fault: the payload says how */
	FRAME_FAILED,  /* the guest was */
	/* The relay, on a channel of its own, where the id names a connection. */
	FRAME_OPEN,
	FRAME_DATA,
	FRAME_CREDIT,
	FRAME_END,
	FRAME_RESET,
	/* Text that may come before an answer. */
	FRAME_PROGRESS, /* the latest line that a set-up has printed */
	FRAME_NOTICE,	/* from a builder alone */
	/* From the host, under the id of a FRAME_RUN: stop that job now. It has no answer of its own. */
	FRAME_CANCEL,
	/* Two more questions, for a guest that sees none of the host's files. */
	FRAME_FILES,   /* a path, as wire_text has it, and a piece of a pack to unpack there */
	FRAME_FETCH,   /* is answered with the next piece of the layer that a set-up has left */
	FRAME_STARTED, /* from a builder alone: its command is running */
	FRAME_TYPES
};

/* On the wire: type, id and length as 32-bit little-endian numbers, then the payload. */
struct frame {
	enum frame_type type;
	uint32_t id;
	struct span payload;
};

void frame_put(struct buf *out, struct frame frame);

/* Bytes that have arrived and are not yet frames. All zero is empty. */
struct inbox {
	struct buf bytes;
	size_t taken;
};

#define AUTO_INBOX AUTO(inbox_release) struct inbox

void inbox_release(struct inbox *inbox);

/* Reads once. False when nothing more will ever come. */
bool inbox_fill(struct inbox *inbox, int fd);

/* 1 with a frame that holds until the next fill; 0 if none is whole yet; -1 for nonsense. */
int inbox_next(struct inbox *inbox, struct frame *out);

/* Writes what `fd` will take now, and drops it from `bytes`. Returns how much, or -1 if `fd` is broken. */
ssize_t fd_write_some(int fd, struct buf *bytes);
