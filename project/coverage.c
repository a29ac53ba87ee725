#include "project/coverage.h"

const struct coverage_tool python_coverage, node_coverage, go_coverage, rust_coverage, c_coverage;
