/* repo/conversion.h: what git does to a file's bytes as it checks the file out. No filter is ever run. */
#pragma once

#include "repo/attributes.h"

/* Expands `ident`, converts line endings and then the encoding, as the attributes ask. */
void conversion_apply(struct buf *bytes, const struct file_attributes *attributes);

/* Appends a text that is equal for two sets of attributes only if they convert alike. */
void conversion_describe(struct buf *out, const struct file_attributes *attributes);
