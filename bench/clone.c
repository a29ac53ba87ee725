#include "bench/clone.h"

#include "bench/scratch.h"
#include "repo/plumbing.h"

struct fetch {
	const struct bench_case *source;
	const struct halt *halt;
};

static void list_commits(struct strvec *out, const struct bench_case *source)
{
	strvec_push_new(out, STRINGS(source->base, source->head));
	EACH(bug, &source->bugs)
		strvec_push_new(out, STRINGS(bug->fixed_by));
}

static char *clone_path(const struct bench_case *source)
{
	AUTO_STRVEC commits = {0};
	struct hasher hasher = hasher_start();

	list_commits(&commits, source);
	hasher_add_all(&hasher, strvec_strings(&commits));
	return cache_path("clones/%.16s/%.16s", digest_of(span_of(source->url)).hex,
			  hasher_finish(&hasher).hex);
}

static bool is_whole(const char *folder)
{
	AUTO_FREE char *where = xformat("--git-dir=%s", folder);
	struct plumbing check = {.arguments = STRINGS(where, "fsck", "--connectivity-only", "--no-dangling")};

	return plumbing_output(NULL, NULL, &check, &(struct error){0}) == 0;
}

void clones_find(struct cases *cases, struct strvec *missing)
{
	EACH(source, cases) {
		if (!source->url)
			continue;
		AUTO_FREE char *path = clone_path(source);

		if (cache_hold(&source->clone, path) && is_whole(path)) {
			source->repo = TAKE(path);
			continue;
		}
		cache_discard(&source->clone);
		strvec_push_new(missing, STRINGS(source->url));
	}
}

/* The user's configuration applies, since it has their proxy, credentials and `insteadOf` mirrors. */
static int fetch_into(void *context, const char *draft, struct error *err)
{
	const struct fetch *fetch = context;
	AUTO_STRVEC commits = {0};
	AUTO_STRVEC arguments = {0};
	AUTO_PROCESS_RESULT result = {0};

	strvec_pushf(&arguments, "--git-dir=%s", draft);
	strvec_push_all(&arguments, STRINGS("fetch", "--quiet", "--depth=2", "--no-tags", "--no-auto-gc",
					    "--no-recurse-submodules", "--", fetch->source->url));
	list_commits(&commits, fetch->source);
	EACH(commit, &commits)
		strvec_pushf(&arguments, "%s:refs/case/%s", *commit, *commit);
	struct plumbing call = {.arguments = strvec_strings(&arguments), .halt = fetch->halt};

	if (scratch_make(draft, NULL, err) < 0 || plumbing_run(&result, NULL, &call, err) < 0)
		return -1;
	if (!result.status)
		return 0;
	return error_set(err, ERROR_INPUT,
			 "git cannot clone %s:\n%.*s\n"
			 "Check the network and git's proxy, or choose other cases with --case.",
			 fetch->source->url, SPAN_ARGS(plumbing_complaint(&result)));
}

int clones_fetch(struct cases *cases, const struct observer *observer, const struct halt *halt,
		 struct error *err)
{
	EACH(source, cases) {
		if (!source->url || source->repo)
			continue;
		AUTO_FREE char *path = clone_path(source);

		observer_waiting(observer, "cloning %s", source->name);
		if (cache_obtain(&source->clone, path, fetch_into, &(struct fetch){source, halt}, halt, err) <
		    0)
			return -1;
		source->repo = TAKE(path);
	}
	return 0;
}
