/* prompts/prompts.h: the instructions and tool schemas in this folder, as compiled in. */
#pragma once

#include "util/span.h"

struct prompt {
	struct span instructions;
	struct span tools; /* a JSON array */
};

struct prompt prompt_review(void);
struct prompt prompt_challenge(void);
struct prompt prompt_init(void);
