/* project/untested.h: finds a project whose source changed, and none of whose tests passed. */
#pragma once

#include "project/fileset.h"
#include "project/stack.h"
#include "project/test_report.h"

struct untested {
	char *root; /* the project's folder; "" for the top */
	const char *language;
	char *test_file; /* one of its tests, for the message */
};

#define AUTO_UNTESTED AUTO(untested_release) struct untested

void untested_release(struct untested *untested);

/*
 * Returns 1, and fills `*out`, if a project with changed source has tests and none of them passed; else 0, or
 * -1 on error. `report` is NULL if no suite ran. `green` says that the command exited 0, and `own_command`
 * that the user chose it, or chose to have none.
 */
int untested_find(struct untested *out, struct repo *repo, const struct oid *tree,
		  const struct strvec *changed_paths, const struct stack *stack,
		  const struct test_report *report, bool green, bool own_command, struct error *err);

/* What is known of the suite's run; see untested_find. */
struct suite_facts {
	const char *command;		 /* NULL if there is none */
	const struct language *language; /* of the detected stack, or NULL */
	const struct test_report *report;
	bool green, own_command;
};

/* The decision itself, which depends on nothing but its arguments. */
bool untested_decide(struct untested *out, struct fileset *files, const struct strvec *changed_paths,
		     const struct suite_facts *suite);
