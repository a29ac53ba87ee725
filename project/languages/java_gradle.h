/* project/languages/java_gradle.h: what a Gradle build declares, and the settings that it runs with. */
#pragma once

#include "project/draft.h"

#define GRADLE_WRAPPER "gradle/wrapper/gradle-wrapper.properties"

void gradle_read_links(struct project_links *out, struct fileset *files);

/* `version` is the Gradle that the wrapper names, or NULL. */
void gradle_read_needs(struct stack_draft *draft, const char *version);

void gradle_write_settings(struct stack_draft *draft);
