/* sandbox/container/engine.h: Podman and Docker, which are reached only through their own clients. */
#pragma once

#include "util/halt.h"
#include "util/strvec.h"

struct engine {
	const char *program, *title;
	const char *package; /* Debian's */
};

extern const struct engine podman_engine, docker_engine;

/* The path of its client, for the caller to free; or NULL, with `err` filled. */
char *engine_find(const struct engine *engine, struct error *err);

/* Whether its client is installed. */
int engine_check(const struct engine *engine, struct error *err);

/* Appends those of our variables by which a client finds its engine. No key is among them. */
void engine_environment(struct strvec *out);

/* Runs the client, as process_output does. */
int engine_ask(struct buf *out, const struct engine *engine, const char *const *arguments,
	       const struct halt *halt, struct error *err);

/* Of the machine on which the containers run, which need not be this one. */
struct engine_facts {
	size_t memory, processors;
	char kernel[64];
	bool enforces_limits; /* on both memory and processes */
	bool is_podman;	      /* whichever client speaks to it */
};

/* Asking is slow, so the answer is kept for the day, or until engine_forget. */
int engine_learn(struct engine_facts *out, const struct engine *engine, const struct halt *halt,
		 struct error *err);
void engine_forget(const struct engine *engine);

/* Whether it answers now. A client's status is the same for a missing image and a missing engine. */
int engine_check_afresh(const struct engine *engine, const struct halt *halt, struct error *err);
