/* sandbox/protocol.h: what the host and the guest say to each other. Both compile this. */
#pragma once

#include "sandbox/sandbox.h"
#include "sandbox/wire.h"

/* Where the guest finds what the host shows it. Commands see only the view and the image. */
#define GUEST_PROGRAM "/init"
#define GUEST_SHARE "/share"
#define GUEST_VIEW GUEST_SHARE "/view"
#define GUEST_STORE GUEST_SHARE "/store"
#define GUEST_IMAGE GUEST_SHARE "/image" /* if it exists: what the view is laid over */
#define GUEST_LAYERS "/layers"		 /* numbered from 0, top first; each holds repo/ and home/ */
#define GUEST_DRAFT GUEST_LAYERS "/0"	 /* the layer that a set-up builds */
#define GUEST_SPILL "/spill"		 /* if it exists: a folder on disk for the overlays' changes */
#define GUEST_MODULES "/modules"	 /* in a microVM: loaded in the order of their names */
#define GUEST_EXPORTS "/exports"	 /* in a microVM: links, named as 9p tags, to where each is mounted */

/* Under bubblewrap. In a microVM they are virtio ports 1 and 2. */
#define GUEST_CHANNEL_FD 3
#define GUEST_RELAY_FD 4

/* A container's tmpfs. Over a folder that the image has, it would get that folder's mode. */
#define CONTAINER_SCRATCH "/dev/assay"

/* The guest's arguments in a container. */
#define GUEST_IN_CONTAINER "container"
#define GUEST_SPILLS "spill"

/* The user and group that commands see themselves as. */
#define GUEST_USER 1000

#define GUEST_HOST_NAME "sandbox"

/* Where each job's supervisor answers name lookups. */
#define GUEST_NAME_SERVER "127.0.0.53"

#define COLLECT_PATH_BYTES 1024

/* A longer line of output is not sent as progress, since part of one might end within a secret. */
#define PROGRESS_LINE_BYTES (4 * KIB)

/* 2000-01-01, the time of a layer's files. */
#define LAYER_TIME 946684800

enum layer_use {
	LAYER_READ,
	LAYER_BUILD, /* the one job is a set-up, and what it leaves becomes the layer */
};

/* The payload of FRAME_CONFIGURE. */
struct config {
	size_t uid, gid; /* who owns the store, as the guest sees it */
	size_t priority; /* for commands: their nice value plus NZERO */
	size_t layer_use, layer_count;
	struct sandbox_limits limits;
	struct strvec below_tmp; /* mounts that a fresh /tmp or /var/tmp would hide */
	struct strvec whole;	 /* the paths in the view that hide all that an image has there */
	struct buf seed;
};

/* The payload of FRAME_RUN. */
struct order {
	struct buf command;
	struct strvec env, folders, watched, collect;
	struct strvec placeholders; /* sorted */
	struct edits edits, decoy;
	bool backdates_decoy;
	struct strvec builds;
	/* As struct sandbox_build has them. The name is NULL or empty if the job leaves nothing. */
	char *build;
	struct strvec outputs, old_builds;
	size_t scratch, timeout_ms, output_limit;
	size_t now_ns; /* the host's clock */
	/* For a set-up: */
	struct strvec keep, discard;
	struct strvec secrets; /* values that no file of the layer may hold */
	struct strvec ports;   /* where to listen for the relay */
};

/* The payload of the FRAME_DONE that answers FRAME_RUN. */
struct outcome {
	size_t status, timed_out, elapsed_us;
	size_t touched; /* a place in `watched`, counted from 1; or 0 */
	size_t denials;
	struct buf output;
	struct edits files;
	size_t build_size;
};

#define AUTO_ORDER AUTO(order_release) struct order
#define AUTO_OUTCOME AUTO(outcome_release) struct outcome

void config_release(struct config *config);
void order_release(struct order *order);
void outcome_release(struct outcome *outcome);

/* As sandbox_build_room. */
size_t config_build_room(const struct config *config);

/* A glob or a file's name from `collect`, as an absolute path. The caller frees it. */
char *collect_absolute(const char *name);

/* The name under which the file at the absolute `path` is collected, which points into it; or NULL. */
const char *collect_name(const struct strvec *globs, const char *path);

void wire_limits(struct wire *wire, struct sandbox_limits *limits);

/* Each is false if what it read was not exactly one such message. Read into a zeroed struct. */
bool wire_config(struct wire *wire, struct config *config);
bool wire_order(struct wire *wire, struct order *order);
bool wire_outcome(struct wire *wire, struct outcome *outcome);

/* Whether an honest guest could have given this outcome for this order. */
bool outcome_answers(const struct outcome *outcome, const struct order *order);
