/*
 * agent/record/store.h: what assay keeps in git's common folder, which each call takes as `common`.
 *
 *   assay/runs/RUN/            one run's record and trail
 *   assay/runs/RUN/used.json   when it was last reused, if ever
 *   assay/dismissals/ID.json   one dismissed finding, whole, so that it outlives its run
 *   assay/ledger.json          what each branch still owes
 *
 * Each run has a folder to itself and each file is replaced atomically, so only the ledger needs a lock.
 */
#pragma once

#include "agent/record/ledger.h"

struct records {
	struct record *items;
	size_t len;
};

#define AUTO_RECORDS AUTO(records_release) struct records

void records_release(struct records *records);

/* The caller frees it. */
char *store_run_folder(const char *common, const char *id);

/* Every run that can be read, newest first. The message for each one that cannot goes to `damaged`. */
void store_load_runs(struct records *out, const char *common, struct strvec *damaged);

/* Notes that the user is being shown a stored run again, which makes it the latest in use. */
void store_mark_used(const struct record *run);

/* Reorders loaded runs, so that the one most recently made or used comes first. */
void store_sort_by_use(struct records *runs);

/*
 * The ledger, brought up to date with any of `runs` that it has not taken in. That covers runs which were
 * killed, runs of releases that kept no ledger, and a ledger that is lost or cannot be read.
 */
void store_load_ledger(struct ledger *out, const char *common, const struct records *runs,
		       struct strvec *damaged);

/* Loads the ledger in the same way, calls `change` and saves it, all under a lock. */
int store_update_ledger(const char *common, const struct records *runs,
			void (*change)(struct ledger *ledger, const void *context), const void *context,
			struct error *err);

/* Each dismissed finding, covered by its own dismissal. */
void store_load_dismissals(struct findings *out, const char *common, struct strvec *damaged);

int store_dismiss(const char *common, const struct finding *finding, const char *reason, struct error *err);
int store_undo_dismissal(const char *common, const char *id, struct error *err);
