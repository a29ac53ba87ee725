/* project/untested.h: finds a project whose source changed, and none of whose tests passed. */
#pragma once

#include "project/project.h"
#include "project/test_report.h"

struct untested {
	char *root; /* the project's folder; "" for the top */
	const char *language;
	char *test_file; /* one of its tests, for the message */
};

#define AUTO_UNTESTED AUTO(untested_release) struct untested

void untested_release(struct untested *untested);

/* What is known of the suite's run. */
struct suite_facts {
	const char *command;		  /* NULL if there is none */
	const struct language *language;  /* of its project, or NULL */
	const struct test_report *report; /* NULL if it did not run */
	bool green;			  /* it exited 0 */
	bool own_command;		  /* the user chose it, or chose to have none */
	const struct project *project;	  /* that it is for; NULL if it is for the whole repository */
};

/* True, with `*out` filled, if a project with changed source has tests and none of them passed. */
bool untested_decide(struct untested *out, struct fileset *files, const struct strvec *changed_paths,
		     const struct suite_facts *suite);
