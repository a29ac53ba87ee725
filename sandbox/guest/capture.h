/* sandbox/guest/capture.h: keeps the start and the end of a command's output. */
#pragma once

#include "util/buf.h"

struct capture {
	size_t limit, total;
	struct buf head, tail;
};

/* Reads once. False if there was nothing to read. */
bool capture_read(struct capture *capture, int fd);

/* The last whole line that is not blank, which points into the capture. A CR ends a line too. */
struct span capture_last_line(const struct capture *capture);

/* Moves what was kept to `out`, with a line in place of what was not. */
void capture_finish(struct capture *capture, struct buf *out);
