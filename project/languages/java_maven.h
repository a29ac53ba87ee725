/* project/languages/java_maven.h: what a Maven build declares, and the settings that its set-up gets. */
#pragma once

#include "project/draft.h"

void maven_read_links(struct project_links *out, struct fileset *files);
void maven_read_needs(struct stack_draft *draft);

/* Writes a settings.xml with set-up's proxy and the user's mirrors, and none of the user's passwords. */
void maven_write_settings(struct stack_draft *draft, const char *proxy_host, const char *proxy_port);
