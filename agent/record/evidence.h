/* agent/record/evidence.h: the runs that a verdict rests on. */
#pragma once

#include "util/json.h"

/* How much of a run's output is kept. */
#define EVIDENCE_LIMIT (4 * KIB)

struct command_run {
	char *gate; /* what it was for: a gate's name, "set-up" or "repro" */
	char *tree; /* "base", "head" or "head+fix" */
	int status;
	unsigned denials; /* as in struct sandbox_result. Not stored */
	char *output;	  /* redacted and clipped, but still a guest's text */
};

struct evidence {
	struct command_run *items;
	size_t len;
};

#define AUTO_EVIDENCE AUTO(evidence_release) struct evidence

void evidence_release(struct evidence *evidence);

/* `focus`, if not NULL, is text that clipping must not lose. */
void evidence_add(struct evidence *evidence, const char *gate, const char *tree, int status,
		  struct span output, const char *focus);
void evidence_add_all(struct evidence *evidence, const struct evidence *from);

/* The first run for a gate on a tree (NULL: on any), or NULL. */
const struct command_run *evidence_find(const struct evidence *evidence, const char *gate, const char *tree);

/* At most `count` lines of a run's output: those up to and just after `focus`, or else the last ones. */
struct span command_run_excerpt(const struct command_run *run, const char *focus, size_t count);

void evidence_to_json(cJSON *array, const struct evidence *evidence);
void evidence_from_json(struct evidence *evidence, const cJSON *array);
