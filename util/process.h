/* util/process.h: runs a program of the host's, such as git. Nothing of a change may run this way. */
#pragma once

#include "util/buf.h"
#include "util/halt.h"
#include "util/strvec.h"

struct process {
	const char *const *argv; /* argv[0] is looked up on our PATH */
	const char *const *env;	 /* NULL: ours */
	const char *folder;	 /* NULL: ours */
	struct span input;
	size_t output_limit; /* 0: 256 MiB; more is an error */
	const struct halt *halt;
};

struct process_result {
	int status; /* 128 plus the number of a fatal signal */
	struct buf out, errors;
};

#define AUTO_PROCESS_RESULT AUTO(process_result_release) struct process_result

void process_result_release(struct process_result *result);

/* Runs it to its end. Fails if it cannot start, is halted or says too much, but not for its status. */
int process_run(struct process_result *result, const struct process *process, struct error *err);

/* Appends its standard output to `out`, which may be NULL. A status but 0 fails, with its complaint. */
int process_output(struct buf *out, const struct process *process, struct error *err);

/* The path of a program on PATH or in the sbin folders, or NULL. The caller frees it. */
char *process_find(const char *name);
