/* sandbox/layer.h: what a project's set-up installs, kept in the cache and laid under every workspace. */
#pragma once

#include "sandbox/proxy.h"
#include "sandbox/sandbox.h"
#include "util/cache.h"

struct layer_recipe {
	const char *title;	    /* for the user: "set-up", or "set-up in backend" */
	struct sandbox_job job;	    /* the set-up command; its timeout is native, and scaled here */
	const char *const *secrets; /* NAME=value: for this command alone, and scrubbed from its output */
	const char *const *hosts;   /* "host" (ports 80 and 443) or "host:port": all that the proxy allows */
	const char *const *keep;    /* globs, as path_matches has them: all that is kept of SANDBOX_REPO */
	const char *const *discard; /* paths below SANDBOX_HOME that are not kept */
	atomic_bool
		*has_started; /* is set once the command runs, which shows that the sandbox works; or NULL */
};

/* How a set-up went. All zero if the cache had the layer. */
struct layer_report {
	bool ran;
	struct sandbox_result result;
	struct proxy_report proxy;
};

#define AUTO_LAYER_REPORT AUTO(layer_report_release) struct layer_report

void layer_report_release(struct layer_report *report);

/*
 * Holds the cache entry at `path`, first running the recipe in a sandbox of its own if there is none. The
 * layer holds no path of the job's folders, and all its files carry one time, older than any tree's.
 * If the command itself failed, so does this, with ERROR_COMMAND and `report` filled, and nothing is cached.
 *
 * The recipe runs in a worker (sandbox/builder.h). A halt that is no interruption lets that go on, and a
 * later call for the same `path`, from any process, waits for it.
 */
int layer_obtain(struct cache_entry *out, const char *path, const struct sandbox_options *options,
		 const struct layer_recipe *recipe, struct layer_report *report, struct error *err);
