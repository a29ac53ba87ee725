/* project/languages/rust_crates.h: what Cargo.toml says of crates and of Rust's version. */
#pragma once

#include "project/draft.h"

/* As in struct language. */
void rust_read_links(struct project_links *out, struct fileset *files);
void rust_read_needs(struct stack_draft *draft);

/* Whether the Cargo.toml at the top has a workspace or dependencies. */
bool rust_needs_setup(struct fileset *files);

/* Makes set-up depend on the manifests of the crate in `folder`, and of all that it takes from the tree. */
void rust_add_inputs(struct stack_draft *draft, const char *folder);

struct rust_dependencies {
	const cJSON **items;
	size_t len;
};

/* Appends a manifest's dependencies of every kind. Each is a member of a table, so its key is its name. */
void rust_dependencies(struct rust_dependencies *out, const cJSON *manifest);
