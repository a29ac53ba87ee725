/* project/coverage.h: how a language finds out which lines a command executed. */
#pragma once

struct coverage_tool {
	const char *name;
};

extern const struct coverage_tool python_coverage, node_coverage, go_coverage, rust_coverage, c_coverage;
