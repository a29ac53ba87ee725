#include "project/build.h"

const struct build_recipe python_build;
