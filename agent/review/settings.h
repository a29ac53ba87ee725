/* agent/review/settings.h: what the user has chosen: by flag, else in git config, else in base's .assay. */
#pragma once

#include "project/config.h"
#include "repo/repo.h"
#include "sandbox/image/image.h"
#include "util/hash.h"
#include "util/observer.h"

#define PROJECT_FILE ".assay"
#define BASE_FILE "base's " PROJECT_FILE

enum test_selection {
	TESTS_ALL,
	TESTS_AFFECTED,
};

struct settings {
	char *base, *head;
	bool staged, worktree;

	char *model, *base_url, *dialect, *key_header, *price, *effort, *replay;
	double max_cost, deadline; /* a deadline of 0 is none */
	int max_turns;
	bool no_model, no_challenge, no_cache, resume;

	int sandbox; /* an enum sandbox_kind */
	char *image;
	char *setup, *test;
	int tests;			/* an enum test_selection */
	struct project_config projects; /* from .assay alone */
	bool untrusted;
	double test_timeout;
	struct strvec skip, mounts, hosts, setup_variables;

	int block_at; /* an enum severity */
	char *format, *out;
	bool show_dropped, strict;

	uint64_t chosen; /* a bit for each row of the table that the user has set */
};

#define AUTO_SETTINGS AUTO(settings_release) struct settings

/* A command-line option. Help, the man page and the completions are all made from these. */
struct option {
	const char *name;    /* "max-cost"; git config has it as assay.maxCost */
	const char *value;   /* "USD", or choices such as "low|medium|high"; NULL for a switch */
	const char *help;    /* in lower case, with no full stop */
	const char *initial; /* its default, or NULL */
};

/* The option of a setting, by name or by place; NULL if there is none. */
const struct option *settings_option(const char *name);
const struct option *settings_option_at(size_t index);

void settings_release(struct settings *settings);

/*
 * Lays the table's defaults, the command's `defaults`, git config and `flags` over each other. The lists hold
 * "name=value" and may be NULL, as may `repo`. A bad value is an ERROR_INPUT that says where it was set.
 */
int settings_load(struct settings *out, struct repo *repo, const char *const *defaults,
		  const char *const *flags, struct error *err);

/* Counts a setting as the user's own choice, which .assay does not override. */
void settings_mark_chosen(struct settings *settings, const char *name);
bool settings_is_chosen(const struct settings *settings, const char *name);

/*
 * Fills in what the user left open from the text of a .assay, which messages call `name`. A key that it may
 * not set gets a notice.
 */
int settings_add_project(struct settings *settings, struct span text, const char *name,
			 const struct observer *observer, struct error *err);

/* The reverse, for settings that came from a .assay alone. */
void settings_write_project(struct buf *out, const struct settings *settings);

/* As image_open, for the chosen sandbox. If no image is named or needed, `out` stays all zero. */
int settings_open_image(struct image *out, const struct settings *settings, const struct halt *halt,
			const struct observer *observer, struct error *err);

/* Names all that the settings say of how projects are set up and tested. */
struct digest settings_run_key(const struct settings *settings);
