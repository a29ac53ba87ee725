/* project/languages/node_tests.h: the reports of Jest, Vitest, Mocha, `node --test` and `bun test`. */
#pragma once

#include "project/runners.h"

void node_ask(struct buf *script, struct fileset *files, const char *command);

/* Reads Jest's JSON, which Vitest and node_reporter.cjs write too. */
bool node_read_report(struct test_report *out, struct span text);

void bun_read_output(struct test_report *out, struct span lines, struct fileset *files);
