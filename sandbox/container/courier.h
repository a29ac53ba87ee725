/*
 * sandbox/container/courier.h: brings a guest that sees nothing of the host's all that it needs, over its
 * standard input and output, and brings a set-up's layer back.
 */
#pragma once

#include "sandbox/boot.h"

/* In a layer's entry: the pieces of its pack, each as a frame. Only guests unpack them. */
#define LAYER_PACK "layer.pack"

struct courier;

/*
 * Takes over the channel and the relay that `launch` would have handed on, and gives it one stream that
 * carries the guest program and then both. The guest has `room` bytes for files. `options` is not kept.
 */
struct courier *courier_start(struct launch *launch, const struct sandbox_options *options, size_t room);

/* Follows link_release, which ends its thread. */
void courier_release(struct courier **courier);

/* Sends the view and the layers. */
int courier_send_plan(struct courier *courier, struct link *link, const struct boot_plan *plan,
		      struct error *err);

/* Sends those of the store's folders that the guest lacks. Any thread may call. */
int courier_send_folders(struct courier *courier, struct link *link, const struct strvec *folders,
			 struct error *err);

/* After a set-up has succeeded: stores its layer in the draft that the plan named. */
int courier_fetch_layer(struct courier *courier, struct link *link, struct error *err);
