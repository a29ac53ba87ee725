/* project/choose.h: which row of the table a project is. */
#pragma once

#include "project/table.h"

/*
 * Of the rows whose manifest is at the top, the one whose language has the most sources; failing that, one
 * that needs no manifest; or NULL. If the project lives in a folder of the tree, `*survey` moves there.
 */
const struct variant *variant_choose(struct survey *survey);
