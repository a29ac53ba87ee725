/* agent/referee/referee.h: decides on findings by running them. It has no model and needs no key. */
#pragma once

#include "agent/record/record.h"
#include "agent/referee/suite.h"

/*
 * Takes a finding through the gates, and sets its verdict, gate, reason and evidence. The reason of a
 * refusal says what would have passed. Fails, leaving it unjudged, only if the lab does.
 *
 * A carried finding was confirmed on an earlier commit. It stays confirmed for as long as its proof shows
 * the bug, with no patch if its fix has stopped working.
 */
int referee_judge(struct suite *suite, struct finding *finding, struct error *err);

/* Judges findings side by side. The record gets each with its verdict, or unjudged if the lab fails. */
int referee_judge_all(struct suite *suite, struct findings *findings, struct record *record,
		      struct error *err);

/* Gives a finding the patch and the diff that its `fix` comes to. */
int referee_emit(struct finding *finding, struct error *err);
