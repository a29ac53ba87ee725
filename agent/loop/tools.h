/* agent/loop/tools.h: the tools with which the model looks around. Nothing that they show is evidence. */
#pragma once

#include "agent/loop/loop.h"

/* Appends the tool's answer. An ERROR_INPUT is the model's mistake, and goes back to it as the answer. */
typedef int tool_function(struct buf *out, const struct loop *loop, const cJSON *arguments,
			  struct error *err);

/* In a sandbox. */
tool_function tool_shell, tool_compare;

/* From git's objects. */
tool_function tool_read, tool_search;
