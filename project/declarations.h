/* project/declarations.h: what a project says that it needs, in its manifests, CI files and compose files. */
#pragma once

#include "project/declared/service.h"

/* How much a declared version counts. */
enum version_weight {
	VERSION_TESTED,	  /* CI uses it; several of these are alternatives */
	VERSION_PINNED,	  /* a file such as .nvmrc chooses it */
	VERSION_REQUIRED, /* a manifest rules all others out */
	VERSION_CHOSEN,	  /* .assay asks for it */
};

struct declared_version {
	char *tool;   /* as conda-forge names it: python, nodejs, go, rust, openjdk, bun */
	char *range;  /* as it was written: "3.12", ">=22.13", "lts/jod" */
	char *source; /* the path of the file that says so */
	enum version_weight weight;
};

struct declarations {
	ARRAY(struct declared_version) versions;
	struct strvec packages; /* as Debian names them */
	struct strvec env;	/* NAME=value, for every command; later ones win */
	struct services services;
	char *image,
		*image_source; /* that it is tested or developed in, and the file that says so; or NULL */
	struct buf provision;  /* shell lines that give set-up the files that commands get from the prelude */
};

void declarations_release(struct declarations *declarations);

void declare_version(struct declarations *declarations, const char *tool, const char *range,
		     const char *source, enum version_weight weight);

/* The first image that is declared stays. `image` may be NULL. */
void declare_image_name(struct declarations *declarations, const char *image, const char *source);

struct stack_draft;

/* Fills `draft->declared` from the files that are no manifests, and from the overrides' `env`. */
void declarations_read(struct stack_draft *draft);
