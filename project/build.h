/* project/build.h: how a language compiles a tree once, for all the runs on it. */
#pragma once

struct build_recipe {
	const char *command;
};

extern const struct build_recipe python_build, go_build, rust_build, c_build;
