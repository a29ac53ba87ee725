/* cli/hook/script.h: the text of the pre-push hook. */
#pragma once

#include "util/buf.h"

#define EARLIER_SUFFIX ".before-assay"

struct script {
	const char *program; /* tried before PATH; may be NULL */
	struct span earlier; /* the text of the hook that it chains to, if any */
	bool husky;
};

enum script_state {
	SCRIPT_FOREIGN,
	SCRIPT_OURS,
	SCRIPT_EDITED, /* ours, but changed since */
};

void script_write(struct buf *out, const struct script *script);
enum script_state script_recognise(struct span text);
