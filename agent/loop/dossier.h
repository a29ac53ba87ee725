/* agent/loop/dossier.h: what the challenge is shown: the findings, and what bears on them in the change. */
#pragma once

#include "agent/referee/referee.h"

struct finding_list {
	struct finding **items;
	size_t len;
};

/* The findings are numbered from 1. */
int dossier_render(struct buf *out, const struct referee *referee, const struct finding_list *findings,
		   struct error *err);

/* About how large a dossier on several findings in this change would be. */
size_t dossier_likely_size(const struct change *change);
