#include "repo/remote.h"

#include "repo/objects.h"
#include "repo/plumbing.h"
#include "util/cache.h"
#include "util/file.h"
#include "util/regex.h"

#include <nettle/base64.h>

/* Git takes scheme://[user@]host[:port]/path, and [user@]host:path. */
#define HOST "\\A(?:[a-z+]+://(?:[^/]*@)?([^/:]+)|(?:[^/]*@)?([^/:]+):(?!//))"
#define REPOSITORY "([^/:]+/[^/]+?)(?:\\.git)?/*\\z"
#define HEADER_VARIABLE "ASSAY_GIT_HEADER"

void remotes_release(struct remotes *remotes)
{
	EACH(remote, remotes) {
		free(remote->name);
		free(remote->url);
		free(remote->host);
		free(remote->repository);
	}
	array_release(remotes);
}

const struct remote *remotes_add(struct remotes *remotes, const char *name, const char *url)
{
	struct remote *remote = PUSH(remotes);

	*remote = (struct remote){xstrdup(name), xstrdup(url), regex_first(span_of(url), HOST),
				  regex_first(span_of(url), REPOSITORY)};
	for (char *at = remote->host; at && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return remote;
}

int remotes_list(struct remotes *out, struct repo *repo, struct error *err)
{
	static const char *const preferred[] = {"upstream", "origin"};
	AUTO_STRVEC entries = {0};

	if (plumbing_config(&entries, repo, "^remote\\..*\\.url$", err) < 0)
		return -1;
	for (int place = 0; place <= (int)COUNT(preferred); place++) {
		EACH(entry, &entries) {
			struct span url = span_skip(span_of(*entry), strlen("remote.")), key = {0};

			span_next(&url, '\n', &key);
			AUTO_FREE char *name = span_dup(span_head(key, key.len - strlen(".url")));
			int found = name_index(preferred, COUNT(preferred), name);

			if (url.len && place == (found < 0 ? (int)COUNT(preferred) : found))
				remotes_add(out, name, url.data);
		}
	}
	return 0;
}

/* The token goes by the environment, and follows no redirect. */
static void add_token(struct strvec *arguments, struct strvec *env, const char *token)
{
	AUTO_FREE char *pair = xformat("x-access-token:%s", token);
	AUTO_FREE char *encoded = xalloc(BASE64_ENCODE_RAW_LENGTH(strlen(pair)) + 1, 1);

	base64_encode_raw(encoded, strlen(pair), (const uint8_t *)pair);
	strvec_pushf(env, HEADER_VARIABLE "=Authorization: Basic %s", encoded);
	strvec_push_all(arguments, STRINGS("-c", "http.followRedirects=false",
					   "--config-env=http.extraHeader=" HEADER_VARIABLE));
}

static int ask_remote(struct buf *out, struct repo *repo, const struct remote_access *access,
		      struct plumbing call, const char *const *refs, struct error *err)
{
	AUTO_STRVEC arguments = {0};
	AUTO_STRVEC env = {0};

	if (access->token)
		add_token(&arguments, &env, access->token);
	strvec_push_all(&arguments, call.arguments);
	strvec_push_all(&arguments, STRINGS("--", access->remote->name));
	strvec_push_all(&arguments, refs);
	call.arguments = strvec_strings(&arguments);
	call.env = strvec_strings(&env);
	call.halt = access->halt;
	return plumbing_output(out, repo, &call, err);
}

int remote_tip(struct oid *out, struct repo *repo, const struct remote_access *access, const char *ref,
	       struct error *err)
{
	AUTO_BUF listed = {0};

	*out = (struct oid){0};
	if (ask_remote(&listed, repo, access, (struct plumbing){.arguments = STRINGS("ls-remote")},
		       STRINGS(ref), err) < 0)
		return -1;
	for (struct span rest = buf_span(&listed), line, id; span_next_line(&rest, &line);)
		if (span_next(&line, '\t', &id) && span_is(line, ref))
			*out = oid_of(id);
	return 0;
}

static int make_pack_folder(void *context, const char *objects, struct error *err)
{
	AUTO_FREE char *packs = xformat("%s/pack", objects);

	(void)context;
	return folder_make(packs, err);
}

int remote_fetch(struct repo *repo, const struct remote_access *access, const char *const *wanted,
		 struct error *err)
{
	AUTO_CACHE_ENTRY held = {0};
	/* With no destination, no map of refs and no FETCH_HEAD, all that git writes is objects. */
	struct plumbing call = {
		.arguments = STRINGS("-c", "fetch.unpackLimit=1", "fetch", "--quiet", "--refmap=",
				     "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-filter",
				     "--recurse-submodules=no", "--no-auto-gc", "--no-write-commit-graph"),
		.write_to = repo->own_objects,
	};

	/* libgit2 sees later packs only if their folder was there when it first looked. */
	if (cache_obtain(&held, repo->own_objects, make_pack_folder, NULL, access->halt, err) < 0 ||
	    make_pack_folder(NULL, repo->own_objects, err) < 0 ||
	    ask_remote(NULL, repo, access, call, wanted, err) < 0)
		return -1;
	return objects_fetch(repo, &(struct oids){0}, access->halt, err);
}
