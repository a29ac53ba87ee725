/*
 * agent/review/shared.h: dismissals that a team commits, as .assay-dismissed/ID-DIGEST.json.
 *
 * The digest is of the file's content, so two branches never give one name to different files.
 */
#pragma once

#include "agent/review/session.h"

/*
 * Appends those of head's tree that hold for this session, and tells its record of them. Of an untrusted
 * change, only those hold that base has too. What cannot be read gets a notice, and dismisses nothing.
 */
void shared_load(struct findings *out, struct session *session);

/* Appends those of the work tree, committed or not. */
void shared_list(struct findings *out, struct repo *repo, struct strvec *damaged);

/*
 * Writes one in place of any that the finding has. `*path` is from the work tree's top; the caller frees it.
 */
int shared_write(char **path, struct repo *repo, const struct finding *finding, const char *reason,
		 struct error *err);

/* Removes a finding's files from the work tree, and appends their paths. */
int shared_remove(struct strvec *paths, struct repo *repo, const char *id, struct error *err);
