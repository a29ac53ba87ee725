/*
 * project/environment/version_needs.h: all that a project declares of one tool's version, weighed together.
 */
#pragma once

#include "project/declarations.h"
#include "project/environment/toolchain.h"
#include "project/environment/version.h"

struct version_needs {
	const struct toolchain *tool;
	const struct declarations *declared;
	struct version_range allowed; /* by .assay, or else by every manifest */
	struct version_range wanted;  /* those of `allowed` that are as good as the pinned or tested ones */
	const struct declared_version *choice, *pin; /* the last in .assay, and the nearest pin; or NULL */
	bool any;				     /* whether anything at all is declared */
};

struct version_needs version_needs_of(const struct declarations *declared, const struct toolchain *tool);

/* The versions of one series, such as Python 3.12 or Node 22, lie within this step. */
uint64_t version_series(const struct toolchain *tool);

/*
 * Appends ".nvmrc asks for Node 22" for each declaration of at least this weight that `version` does not
 * meet. Version 0 meets none.
 */
void version_needs_missed(struct strvec *out, const struct version_needs *needs, uint64_t version,
			  enum version_weight weight);
