/* project/languages/node_packages.h: what package.json and its neighbours say of packages and of versions. */
#pragma once

#include "project/draft.h"

#define NODE_MANIFEST "package.json"

/* As in struct language. */
void node_read_links(struct project_links *out, struct fileset *files);
void node_read_needs(struct stack_draft *draft);

bool node_depends_on(const cJSON *package, const char *name);

/* Whether the package compiles a crate, as napi, Neon and wasm-pack do. */
bool node_builds_rust(const cJSON *package);

/* Whether the package at the top has dependencies or members. */
bool node_needs_setup(struct fileset *files);

/* Appends the folders of the workspace and then of its members. */
void node_members(struct strvec *out, const struct stack_draft *draft);

/* Appends the folders of the local packages that the project uses, each after those that it uses itself. */
void node_local_dependencies(struct strvec *out, const struct stack_draft *draft);

/*
 * Makes set-up depend on local packages' manifests, on patches, and on whatever `client` installs as a copy.
 */
void node_add_inputs(struct stack_draft *draft, const char *client);

/*
 * The version of pnpm, Yarn or bun that the workspace names or pins, or else the one that goes with its lock
 * file.
 */
char *node_client_version(const struct stack_draft *draft, const char *client);

/* Whether a workspace names `client` as its package manager. */
bool node_names_client(struct fileset *files, const char *client);
