/* project/languages/python_coverage.c: measures Python with python_coverage.py. */
#include "project/coverage.h"
#include "util/embed.h"

EMBED(python_start, "project/languages/python_coverage.sh")
EMBED(python_program, "project/languages/python_coverage.py")

const struct coverage_tool python_coverage = {
	.name = "python",
	.sources = ".py",
	.start = python_start,
	.program = python_program,
	.program_name = "assay_coverage.py",
	.read = coverage_read_marks,
};
