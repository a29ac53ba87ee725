/* sandbox/builder.h: the worker (util/worker.h) that runs one set-up and stores its layer. */
#pragma once

#include "sandbox/protocol.h"
#include "sandbox/proxy.h"
#include "util/seal.h"

/* The worker's name. A program that obtains layers calls builder_main when this is its one argument. */
#define BUILDER_NAME "--background-set-up"

/* Returns the exit status. `interruption` is requested by a signal to stop. */
int builder_main(const struct halt *interruption);

/* The worker's input. */
struct builder_request {
	char *path; /* of the layer in the cache */
	size_t kind;
	bool spill;
	struct sandbox_limits limits;
	char *store;
	char *image, *image_in_engine; /* its entry in the cache, and its name; empty if there is none */
	struct strvec mounts, hosts;
	struct order order;
};

/* The worker writes FRAME_PROGRESS, FRAME_NOTICE and FRAME_STARTED, and at last this in a FRAME_DONE. */
struct builder_answer {
	bool is_taken;	   /* another worker is building this layer, and so this one did nothing */
	size_t error_kind; /* 0 if all went well */
	char *error;
	char *path; /* of the entry, which is not the request's if a damaged one is in the way */
	bool ran;
	struct proxy_report proxy;
	struct outcome outcome;
};

#define AUTO_BUILDER_REQUEST AUTO(builder_request_release) struct builder_request
#define AUTO_BUILDER_ANSWER AUTO(builder_answer_release) struct builder_answer

void builder_request_release(struct builder_request *request);
void builder_answer_release(struct builder_answer *answer);

/* As wire_order. */
bool wire_builder_request(struct wire *wire, struct builder_request *request);
bool wire_builder_answer(struct wire *wire, struct builder_answer *answer);

/* What a layer for this kind of sandbox is sealed with. */
struct seal builder_seal(enum sandbox_kind kind);
