/* project/declared/job.h: the facts of one CI job, with one choice of its matrix's values. */
#pragma once

#include "project/declarations.h"
#include "project/declared/ci_script.h"
#include "project/fileset.h"

/* A CI or compose file past this size says nothing. */
#define DECLARING_FILE_LIMIT (256 * KIB)

struct job {
	char *source;		   /* the path of its file */
	char *title;		   /* its id and its name */
	bool is_occasional;	   /* no push or pull request starts it, or it may fail */
	bool chooses_sqlite;	   /* a value of its matrix does, so it leaves its database servers unused */
	bool starts_compose;	   /* it takes its services from the compose file */
	struct strvec filters;	   /* globs of the paths whose change starts it; empty for any */
	struct strvec withheld;	   /* the names of variables whose values need a secret or an expression */
	struct declarations facts; /* its variables, services, versions and packages */
	struct ci_script script;   /* all its commands; each has the variables of its own step */
};

struct jobs {
	struct job *items;
	size_t len;
	size_t weight; /* roughly the bytes that have been read for them */
};

#define AUTO_JOB AUTO(job_release) struct job
#define AUTO_JOBS AUTO(jobs_release) struct jobs

void job_release(struct job *job);
void jobs_release(struct jobs *jobs);

/* The parsed file, or NULL if it is missing, malformed or too large. */
const cJSON *declaring_document(struct fileset *tree, const char *path);

/* Notes an image, and a language's version if its name has one, as "python:3.12-slim" does. */
void declare_image(struct declarations *declarations, const char *image, const char *source);

/* Counts the work of reading `definition` once more. False once a hostile matrix has used up the limit. */
bool jobs_have_room(struct jobs *jobs, const cJSON *definition);

/* Takes the job over, after noting the packages that its commands install and the servers that they start. */
void jobs_add(struct jobs *jobs, struct job *job);

/* These add each job that runs on Linux. */
void github_read_jobs(struct jobs *out, struct fileset *tree);
void gitlab_read_jobs(struct jobs *out, struct fileset *tree);
