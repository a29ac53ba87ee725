/*
 * agent/review/session.h: what every command that runs code shares: the range, the settings that base adds,
 * the deadline, the lab, and the record with its trail.
 */
#pragma once

#include "agent/referee/referee.h"
#include "agent/review/settings.h"
#include "sandbox/image/image.h"

/* Everything is borrowed. */
struct request {
	struct repo *repo;
	struct settings *settings; /* gains what base's .assay sets, so load it afresh for each request */
	const struct halt *halt;
	const struct observer *observer;
	struct span context;	   /* for review_run: what the change is for, from purpose.h */
	bool with_open_proofs;	   /* for verify_run: also run those that are open on the branch */
	const char *branch;	   /* that head is on; NULL: worked out */
	const char *base_name;	   /* what to call settings->base; NULL: as it is spelled */
	bool from_nothing;	   /* base is the empty tree */
	bool base_is_pushed;	   /* base is this branch on the remote, which excuses no open proof */
	bool all_projects;	   /* are set up and tested, whatever has changed */
	bool no_project_file;	   /* the settings say all, and no .assay is read */
	bool withhold_credentials; /* from set-up, since a model has written it */
	bool no_store; /* neither read nor keep runs and dismissals; settings->out still gets the record */
	const struct findings *candidates; /* for review_run: findings from elsewhere, to be judged too */
};

/* Must not move once open. */
struct session {
	const struct request *request;
	struct range range;
	struct halt halt;	  /* the request's, and the deadline */
	struct observer observer; /* the request's; the record keeps the notices too */
	struct record *record;
	struct trail *trail;
	struct image image; /* all zero unless the settings name one, and it has been opened */
	struct lab *lab;
	struct suites suites;
	struct referee referee;
	double started;
	bool head_has_other_commands, needs_counted_tests; /* see struct referee */
	bool has_stray_section;	    /* a .assay gives a suite to a folder that does not exist */
	struct settings newer_file; /* see project_file.h */
	const char *newer_name;	    /* for messages; NULL unless that file may yet be adopted */
	struct strvec paths; /* that count as changed, beside those that are; set before the lab opens */
};

#define AUTO_SESSION AUTO(session_release) struct session

/* Resolves the range and completes the settings. Writes and starts nothing. Failing is a usage error. */
int session_open(struct session *session, const struct request *request, struct record *record,
		 struct error *err);

/* The same for work that needs no base. Where none can be found, or none is wanted, head is its own. */
int session_open_alone(struct session *session, const struct request *request, struct record *record,
		       struct error *err);

/* Opens the image that the settings name, once. Fails if the sandbox needs one and they name none. */
int session_open_image(struct session *session, struct error *err);

/*
 * Opens the image and the lab, and stores nothing. It starts nothing yet, unless it must find out what the
 * image holds, or whether a newer .assay applies. Fails only for a usage error, or for want of the image.
 */
int session_open_lab(struct session *session, struct error *err);

void session_close_lab(struct session *session);

/* Whether base is an earlier state of the work itself, so that it cannot excuse an open proof. */
bool session_base_is_own(const struct session *session);

/* As session_open_lab, after beginning the record and its trail as a run of this kind. */
int session_begin(struct session *session, enum run_kind kind, struct error *err);

/* Removes what session_begin stored, when a usage error shows that there will be no run. */
void session_abandon(struct session *session);

/* Marks the record complete unless record_fail was called, and saves it. */
void session_finish(struct session *session);

/* Copies a saved record and its trail to the folder that --out names, if any. */
void session_copy_out(struct session *session);

void session_release(struct session *session);
