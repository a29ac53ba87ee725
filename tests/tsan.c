/*
 * tests/tsan.c: linked into the programs of `make test-threads`. Reports go to files, where the run finds
 * them even if a test expected a failure, or started assay through git with an environment of its own.
 */
const char *__tsan_default_options(void);

const char *__tsan_default_options(void)
{
	return "log_path='" RACE_REPORTS "/report'";
}
