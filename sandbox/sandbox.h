/* sandbox/sandbox.h: runs untrusted commands, each in a workspace of its own. */
#pragma once

#include "util/edits.h"
#include "util/halt.h"
#include "util/observer.h"

/* Where every command finds the project, and its home. Layers cover both. */
#define SANDBOX_REPO "/sandbox/repo"
#define SANDBOX_HOME "/sandbox/home"

/* The most layers that one sandbox takes. In a microVM each is a device. */
#define SANDBOX_LAYERS 16

/* Where a set-up command finds the proxy. */
#define SANDBOX_PROXY "http://127.0.0.1:3128"
#define SANDBOX_PROXY_PORT 3128

enum sandbox_kind {
	SANDBOX_MICROVM,
	SANDBOX_BWRAP,
	SANDBOX_PODMAN,
	SANDBOX_DOCKER,
	SANDBOX_KINDS
};

/* As --sandbox spells it. */
const char *sandbox_kind_name(enum sandbox_kind kind);

/* Whether the kind of this name runs under emulation where there is no KVM. */
bool sandbox_may_be_emulated(const char *name);

struct image;

/* What one job may use. Zero leaves a limit to be sized from the host. */
struct sandbox_limits {
	size_t memory, disk; /* bytes */
	size_t processes;    /* threads count too */
};

/* Everything is borrowed, and must outlive the sandbox. Lists end in NULL, and NULL is an empty list. */
struct sandbox_options {
	enum sandbox_kind kind;
	const struct image *image; /* opened for this kind; NULL: the host's own system */
	const char *store; /* holds the folders that jobs name: more may appear, but none may change */
	const char *const *mounts; /* host folders and files, shown read-only at their own paths */
	const char *const *layers; /* paths of entries from layer_obtain, top first; their folders merge */
	const struct halt *halt;
	const struct observer *observer;
	struct sandbox_limits limits;
	bool spill; /* keep a job's changes on disk, as all but a microVM must before Linux 6.6 */
};

/*
 * Asks a job to leave its compiled output behind, where no later job can change it. That happens only if the
 * command exits with 0, is denied nothing, and changes no other file in the project, and if there is room.
 */
struct sandbox_build {
	const char *name;	    /* new in this sandbox, and fit for a file; NULL to leave nothing */
	const char *const *outputs; /* globs as in .gitignore, from the project and from the home */
	const char *const *discard; /* builds to remove first, which no running job may have */
};

struct sandbox_job {
	const char *command; /* for `bash -c`, in SANDBOX_REPO, with no input */
	const char *prelude; /* shell lines that run first, in the same shell; may be NULL */
	/* NAME=value, over a default PATH, HOME, LANG and TZ. A missing HOME below SANDBOX_HOME is made. */
	const char *const *env;
	const char *const *folders; /* names in the store, laid over each other as the project, top first */
	const struct edits *edits;  /* made before the command starts, from `after` alone; may be NULL */
	const struct edits *decoy;  /* made after those; may be NULL */
	bool backdates_decoy;	    /* each of its files keeps the time of the one that it replaces */
	/*
	 * Builds to lay between the folders and the layers of a fresh workspace, top first. An edit that one
	 * of them was made with gets the time that it had then. Any other edit is newer than all of them.
	 */
	const char *const *builds;
	struct sandbox_build build;
	const char *const *watched;	 /* paths in the project that the command should leave alone */
	const char *const *placeholders; /* paths in the project, for DENIED_CONTENT */
	/*
	 * Globs, absolute or relative to the project, of files to bring back if the command writes them. "**"
	 * stands for any folders, and a folder for all that is in it.
	 */
	const char *const *collect;
	int scratch;		 /* 0: a fresh workspace. Jobs that share another number share their files */
	double timeout;		 /* seconds, as given: the caller allows for sandbox_slowness */
	size_t output_limit;	 /* beyond it the middle is left out; 0: 1 MiB */
	bool is_long;		 /* like a suite: it lets other jobs go first, and leaves them a slot */
	const struct halt *halt; /* ends this job alone, with ERROR_HALTED; may be NULL */
};

/* The most that one job brings back. */
#define COLLECT_FILES 4096
#define COLLECT_BYTES (24 * MIB)

/* What stands for a status when a command ran out of time, as timeout(1) has it. */
#define STATUS_TIMED_OUT 124

/* Whether a status is the shell's own, for a program that it could not find or run. */
bool status_is_unrunnable(int status);

/* What a command asked for, and might have had outside the sandbox. The guest observes these itself. */
enum sandbox_denial {
	DENIED_NETWORK = 1, /* an address had no route, or a name was looked up */
	DENIED_SERVICE = 2, /* a connection to loopback was refused, at a port that the job never served */
	DENIED_DISK = 4,
	DENIED_CONTENT = 8, /* it opened a file that is only ciphertext or an LFS pointer here */
	DENIED_ALL = 15,
};

/* Words that follow "the sandbox", such as "has no network", for the first of a set. NULL if it is empty. */
const char *sandbox_denial_words(unsigned denials);

struct sandbox_result {
	int status; /* 128 plus the number of a fatal signal */
	bool timed_out;
	char *touched;	   /* the first watched path that was written to, even if restored, or NULL */
	struct buf output; /* stdout and stderr as they came: untrusted bytes */
	double seconds;
	unsigned denials; /* a set of enum sandbox_denial */
	/*
	 * The regular files that this job wrote and `collect` names, as `path` and `after.bytes`. A path is
	 * absolute if its glob is. Both are untrusted. A file that would pass a limit is left out whole.
	 */
	struct edits files;
	size_t build_size; /* in bytes; 0 if the job left no build */
};

#define AUTO_SANDBOX_RESULT AUTO(sandbox_result_release) struct sandbox_result
#define AUTO_SANDBOX AUTO(sandbox_release) struct sandbox

void sandbox_result_release(struct sandbox_result *result);

/* Cheap, and starts no guest: whether the programs that this kind needs are there, and how to get them. */
int sandbox_check(enum sandbox_kind kind, struct error *err);

/* Fails with ERROR_INPUT if this kind cannot do without an image, and there is none. */
int sandbox_check_image(enum sandbox_kind kind, bool has_image, struct error *err);

struct sandbox;

/* Returns once the guest answers. The sandbox may outlive the calling thread, but never the process. */
int sandbox_start(struct sandbox **out, const struct sandbox_options *options, struct error *err);
void sandbox_release(struct sandbox **sandbox);

/*
 * Runs one job; several threads may at once, and wait their turn if the guest is full. Whatever the command
 * does is a result. Failing means that nothing was learnt: ERROR_INPUT if the edits could not be made,
 * ERROR_HALTED, or ERROR_FATAL once the sandbox is lost.
 */
int sandbox_run(struct sandbox *sandbox, const struct sandbox_job *job, struct sandbox_result *out,
		struct error *err);

/* Runs a command that does nothing. A guest can start and yet be unable to make a job, or to run a shell. */
int sandbox_try(struct sandbox *sandbox, struct error *err);

/* Whether such a sandbox has run a command lately. Only a kind that is slow to start keeps track. */
bool sandbox_is_proven(const struct sandbox_options *options);

/* How many bytes its builds may take together. They are held in memory. */
size_t sandbox_build_room(const struct sandbox *sandbox);

/* What to multiply a native time limit by: 1, or more under emulation. */
double sandbox_slowness(const struct sandbox *sandbox);
