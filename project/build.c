#include "project/build.h"

const struct build_recipe go_build, rust_build, c_build;
