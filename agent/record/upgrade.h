/*
 * agent/record/upgrade.h: works out the facts that the first release stored only as prose or inside a diff.
 *
 * Each function is called only for a record that lacks the member. The sentences that they read are frozen,
 * and no other code may decide anything by reading one.
 */
#pragma once

#include "agent/record/record.h"

void upgrade_record(struct record *record);
void upgrade_fix_lines(struct fix_lines *out, const char *diff);

/* A dismissal used to overwrite the verdict, but not the gate that had stopped the finding. */
enum verdict upgrade_dismissed_verdict(enum gate gate);
