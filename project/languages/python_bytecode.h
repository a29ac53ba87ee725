/*
 * project/languages/python_bytecode.h: keeps bytecode in the set-up layer, so that no run compiles an
 * unchanged module. Python checks it against the source's content, so it serves every tree and is never
 * stale.
 *
 * It lies in the home folder, where a small loader finds it. In the tree it would show in listings, and keep
 * the folder of a deleted package alive as one that can be imported.
 */
#pragma once

#include "project/draft.h"

/* As in struct language. */
void python_finish_layer(struct buf *script, const struct stack_draft *draft);
