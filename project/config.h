/* project/config.h: what the user has said of how the projects are run, by flag or in .assay. */
#pragma once

#include "util/error.h"
#include "util/strvec.h"

/* The keys that say how one project is run. A command that is NULL is detected, and "" means none. */
struct project_section {
	char *root; /* "" for the top */
	char *setup, *test;
	struct strvec tools, services, env;
};

/* All zero is empty. */
struct project_config {
	struct project_section common; /* its lists are for every project; its root and commands are NULL */
	ARRAY(struct project_section) sections;
};

#define AUTO_PROJECT_CONFIG AUTO(project_config_release) struct project_config

void project_config_release(struct project_config *config);

/* The section of a folder, or NULL. */
const struct project_section *project_config_find(const struct project_config *config, const char *root);

/* The same, added if there is none. `folder` is as the user spelled it, and must lie inside the tree. */
int project_config_add(struct project_section **out, struct project_config *config, struct span folder,
		       struct error *err);

/* Puts a copy of a section in place of any with the same root. */
void project_config_put(struct project_config *config, const struct project_section *section);

/* `out` must be empty. */
void project_config_copy(struct project_config *out, const struct project_config *config);

/* Returns 1 if the key is a section's, 0 if it is not, or -1 for a bad value. */
int project_section_set(struct project_section *section, struct span key, const char *value,
			struct error *err);

/* Appends the lists of `from`, and takes the commands that it has. */
void project_section_merge(struct project_section *section, const struct project_section *from);
void project_section_release(struct project_section *section);

/* These append git-config syntax: a line for each key that is set; and each section under its heading. */
void project_section_write(struct buf *out, const struct project_section *section);
void project_sections_write(struct buf *out, const struct project_config *config);

/* Appends one line, unless `value` is NULL. */
void project_key_write(struct buf *out, const char *key, const char *value);
