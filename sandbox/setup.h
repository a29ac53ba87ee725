/* sandbox/setup.h: the sandbox's side of building a layer. For layer.c and builder.c alone. */
#pragma once

#include "sandbox/link.h"
#include "sandbox/protocol.h"

/* As sandbox_start, for one job whose files are saved in the folder `draft`. */
int sandbox_start_setup(struct sandbox **out, const struct sandbox_options *options, const char *draft,
			struct error *err);

/* The host's end of the relay's channel. It is the sandbox's to close. */
int sandbox_relay(const struct sandbox *sandbox);

/* sandbox_run in its three steps. A set-up takes the second in another process. */
int order_make(struct order *out, const struct sandbox_job *job, struct error *err);
int sandbox_submit(struct sandbox *sandbox, struct order *order, const struct listener *listener,
		   struct outcome *out, struct error *err);
struct sandbox_result outcome_take_result(struct outcome *outcome, const struct order *order);
