/* sandbox/guest/merge.h: lays the view over an image. */
#pragma once

#include "sandbox/guest/guest.h"

/* Mounts at JOB_ROOT, read-only, all of GUEST_VIEW and whatever of GUEST_IMAGE that does not hide. */
int merge_with_image(const struct config *config, struct error *err);
