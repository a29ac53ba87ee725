/* sandbox/guest/save.h: turns what a set-up left in its workspace into a layer. */
#pragma once

#include "sandbox/guest/guest.h"

/* Fills GUEST_LAYER with folders, links and plain files. No process of the set-up may be left. */
int save_layer(const struct guest *guest, const struct order *order, const char *workspace,
	       struct error *err);
