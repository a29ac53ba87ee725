/* project/languages/python_libraries.h: the system libraries that a Python project's dependencies need. */
#pragma once

#include "project/languages/python_packages.h"
#include "project/languages/python_sets.h"

/* Declares the Debian packages for each direct dependency whose wheels, if it has any, lack its library. */
void python_declare_libraries(struct stack_draft *draft, const struct python_sets *sets,
			      const struct python_locals *locals);
