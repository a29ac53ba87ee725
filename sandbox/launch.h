/* sandbox/launch.h: starts bubblewrap or QEMU with nothing of ours but what it is handed. */
#pragma once

#include "util/error.h"
#include "util/strvec.h"

#include <sys/types.h>

/* All zero is empty. */
struct launch {
	struct strvec argv; /* argv[0] is a path */
	ARRAY(int) handed;  /* owned; the program finds them from descriptor 3 on */
	bool urgent;	    /* ask for the highest priority, which only root gets */
};

#define AUTO_LAUNCH AUTO(launch_release) struct launch

void launch_release(struct launch *launch);

/* Takes `fd` over, and returns its number in the program. If it is -1, launch_spawn fails. */
int launch_hand(struct launch *launch, int fd);

/* The same for a file in memory that holds `bytes`. */
int launch_hand_bytes(struct launch *launch, struct span bytes);

/*
 * The program leads a new session, has no environment and no input, and writes to `log`. It is killed when
 * the calling thread ends. Returns its id.
 */
pid_t launch_spawn(const struct launch *launch, int log, struct error *err);
