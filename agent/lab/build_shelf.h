/*
 * agent/lab/build_shelf.h: keeps track of the builds that one sandbox holds: which are being made, which are
 * in use, and which must go to make room. Any thread may use it.
 */
#pragma once

#include "sandbox/sandbox.h"
#include "util/hash.h"
#include "util/strvec.h"

/* Set `room` to sandbox_build_room, and initialise the mutex and the condition. */
struct build_shelf {
	size_t room;
	pthread_mutex_t mutex; /* guards the rest */
	pthread_cond_t changed;
	ARRAY(struct shelved_build *) builds;
	size_t uses; /* counts up, to tell which build was used last */
};

void build_shelf_release(struct build_shelf *shelf);

struct build_label {
	struct digest family; /* a run may have any build of its own family */
	struct digest tree;   /* of the edits that are no proof's */
	struct digest plan;   /* of all that goes into the build; empty if the run plans none */
	bool merges;	      /* as in struct build_recipe */
};

/* Builds that stay in the sandbox until this is released. Set `shelf`. */
struct build_loan {
	struct build_shelf *shelf;
	struct strvec names; /* top first */
};

#define AUTO_BUILD_LOAN AUTO(build_loan_release) struct build_loan

void build_loan_release(struct build_loan *loan);

/* Adds the finished builds that suit the label to the loan. */
void build_shelf_lend(struct build_loan *loan, const struct build_label *label);

/*
 * Waits while another thread makes the label's build or, if it plans none, any build of its tree. Then, if
 * its build has never been tried, `*out` names it, and the caller must make it and call build_shelf_settle.
 * The name lasts as long as the shelf. Fails only if `halt` halts.
 */
int build_shelf_claim(const char **out, struct build_shelf *shelf, const struct build_label *label,
		      const struct halt *halt, struct error *err);

/* `size` is 0 if it was not kept. Such a build is tried again only if it was `interrupted`. */
void build_shelf_settle(struct build_shelf *shelf, const char *name, size_t size, bool interrupted);

/* Appends the builds that are no longer wanted, and that no job has. */
void build_shelf_unwanted(struct strvec *out, struct build_shelf *shelf);
