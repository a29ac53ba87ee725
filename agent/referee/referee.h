/* agent/referee/referee.h: decides on findings by running them. It has no model and needs no key. */
#pragma once

#include "agent/lab/suite.h"
#include "agent/record/record.h"

/*
 * Takes findings through the gates, side by side, and sets each one's verdict, gate, reason and evidence. The
 * reason of a refusal says what would have passed. The record gets each as it is judged. Fails, leaving some
 * unjudged, only if the lab does.
 *
 * A carried finding was confirmed on an earlier commit. It stays confirmed for as long as its proof shows
 * the bug, with no patch if its fix has stopped working.
 */
int referee_judge_all(struct suite *suite, struct findings *findings, struct record *record,
		      struct error *err);

/* Gives a finding the patch and the diff that its `fix` comes to. */
int referee_emit(struct finding *finding, struct error *err);
