/* agent/review/review.h: the one entry to a review, for the command, the hook, the benchmark and MCP. */
#pragma once

#include "agent/review/session.h"

/*
 * Fails only for a usage or configuration error, before anything is spent. Whatever goes wrong after that
 * leaves a record that is incomplete, and says why.
 */
int review_run(const struct request *request, struct record *out, struct error *err);
