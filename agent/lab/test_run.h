/* agent/lab/test_run.h: runs a command that runs tests, and reads what its runners report. */
#pragma once

#include "agent/lab/lab.h"
#include "project/test_report.h"

/*
 * As lab_run, and also fills `*report`, which must be empty. Its ids and its decisive line are redacted. The
 * status is 1 if the command hid the failure of a test, as `pytest | tail` does.
 */
int lab_run_tests(struct lab *lab, const struct trial *trial, struct sandbox_result *out,
		  struct test_report *report, struct error *err);
