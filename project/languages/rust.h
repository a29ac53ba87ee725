/* project/languages/rust.h: lets another language's set-up build Rust, as maturin and napi do. */
#pragma once

#include "project/draft.h"

/* Lets set-up reach crates.io or the user's mirror of it, if the workspace holds a crate. */
void rust_allow_registry(struct stack_draft *draft);

/*
 * Makes set-up provide Cargo and the dependencies of the crates in or below `folder`, if there are any, so
 * that the suite can build them offline.
 */
void rust_join_setup(struct stack_draft *draft, const char *folder);
