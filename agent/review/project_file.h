/*
 * agent/review/project_file.h: which .assay governs. It is base's, so that a change cannot rewrite its own
 * rules. A newer one, in head or the work tree, says how to run a project only where base's way checks
 * nothing.
 */
#pragma once

#include "agent/review/session.h"

/* Adds base's to the request's settings, and keeps a newer one in the session. */
int project_file_read(struct session *session, struct error *err);

/*
 * Tries the open lab's suites, and gives the settings what the newer file says of the projects in which they
 * check nothing. True if that replaced any setting, even by an equal one: the lab borrows them, and must be
 * opened again. It acts only once.
 */
bool project_file_adopt(struct session *session);
