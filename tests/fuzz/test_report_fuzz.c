/* tests/fuzz/test_report_fuzz.c: any bytes, as a suite's output and as each kind of report file. */
#include "project/runners.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span bytes = {(const char *)data, size};
	AUTO_EDITS written = {0};
	AUTO_FILESET files = {0};
	AUTO_TEST_REPORT report = {0};

	for (const char *const *path = STRINGS(REPORTS_FOLDER "/pytest.xml", REPORTS_FOLDER "/node-1.json",
					       "junit.xml", "go.mod", "a_test.go", "a/b.py");
	     *path; path++)
		edits_put(&written, *path, bytes);
	fileset_hold(&files, &written);
	runners_read(&report, &(struct runner_traces){"cd a && pytest", "/p", bytes, &written}, &files);
	EACH(test, &report.tests)
		if (test->file && !fileset_has(&files, test->file))
			abort();
	return 0;
}
