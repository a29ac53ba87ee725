/* sandbox/launch.h: starts the program that runs a guest, with nothing of ours but what it is handed. */
#pragma once

#include "util/error.h"
#include "util/strvec.h"

#include <sys/types.h>

/* All zero is empty. */
struct launch {
	struct strvec argv; /* argv[0] is a path */
	ARRAY(int) handed;  /* owned; the program finds them from descriptor 3 on */
	bool urgent;	    /* ask for the highest priority, which only root gets */
	struct strvec env;
	/*
	 * The program only speaks for a guest that runs elsewhere, and has the one descriptor that it is
	 * handed as its input and output. Both end when that closes. Killing the program instead could leave
	 * a container that it had made and not yet started.
	 */
	bool is_client;
	struct strvec remover; /* for a client: a command that ends the guest, should the client fail to */
};

#define AUTO_LAUNCH AUTO(launch_release) struct launch

void launch_release(struct launch *launch);

/* Takes `fd` over, and returns its number in the program. If it is -1, launch_spawn fails. */
int launch_hand(struct launch *launch, int fd);

/* The same for a file in memory that holds `bytes`. */
int launch_hand_bytes(struct launch *launch, struct span bytes);

/*
 * The program leads a new session and writes to `log`. Unless it is a client, it has no input and is killed
 * when the calling thread ends. Returns its id.
 */
pid_t launch_spawn(const struct launch *launch, int log, struct error *err);
