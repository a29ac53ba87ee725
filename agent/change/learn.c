#include "agent/change/learn.h"

#include "agent/change/source.h"
#include "project/file_kind.h"
#include "repo/plumbing.h"
#include "util/lookup.h"
#include "util/secret.h"
#include "util/spelling.h"

/* docs/security.md states these bounds. */
#define FILE_BYTES MIB
static const struct budget {
	size_t files, bytes;
} for_change = {1000, 4 * MIB}, for_first_request = {200, MIB}, for_commands = {10000, 32 * MIB};

/* The words in the paths of files that hold settings. */
static const char settings_words[] =
	"cfg conf config configuration constants credential credentials env envrc ini keys netrc npmrc properties "
	"secret secrets settings tf tfvars toml yaml yml";

struct learner {
	struct repo *repo;
	struct budget left;
	struct lookup seen; /* the ids of the files that were considered */
	struct strvec values;
};

static void learner_release(struct learner *learner)
{
	lookup_release(&learner->seen);
	strvec_release(&learner->values);
}

/* The short passwords of tests are made up, and proofs need to spell them. */
static void note_secrets(struct strvec *values, const char *path, struct span bytes)
{
	AUTO_SOURCE source = {0};
	AUTO_SECRETS secrets = {0};

	source_decode(&source, bytes);
	secrets_recognise(&secrets, buf_span(&source.plain));
	EACH(secret, &secrets)
		if (secret_is_distinctive(secret) && (secret->kind >= SECRET_KEY || !path_is_test(path)))
			strvec_adopt(values, span_dup(secret->value));
}

static void read_file(struct learner *learner, const struct entry *entry)
{
	AUTO_BUF bytes = {0};
	struct error ignored;
	size_t size;

	if (!entry_is_file(entry) || lookup_find(&learner->seen, span_of(entry->id.hex)))
		return;
	lookup_add(&learner->seen, span_of(entry->id.hex), 0);
	learner->left.files--;
	if (!object_is_here(learner->repo, &entry->id) ||
	    object_size(&size, learner->repo, &entry->id, &ignored) < 0 ||
	    size > MIN(FILE_BYTES, learner->left.bytes) ||
	    object_read(&bytes, learner->repo, &entry->id, &ignored) < 0)
		return;
	learner->left.bytes -= size;
	if (!kind_is_binary(buf_span(&bytes)))
		note_secrets(&learner->values, entry->path, buf_span(&bytes));
}

static bool may_go_on(const struct learner *learner)
{
	return learner->left.files && halt_check(learner->repo->halt, &(struct error){0}) == 0;
}

/* Settings come first, since the budget may not cover all the files. */
static void read_files(struct learner *learner, const struct listing *listing)
{
	for (size_t i = 0; i < listing->len && may_go_on(learner); i++)
		if (spelling_has_any(span_of(listing->items[i].path), settings_words))
			read_file(learner, &listing->items[i]);
	for (size_t i = 0; i < listing->len && may_go_on(learner); i++)
		read_file(learner, &listing->items[i]);
}

void learn_first_secrets(struct repo *repo, const struct listing *changed, const struct oid *tree)
{
	AUTO_LISTING listing = {0};
	AUTO(learner_release) struct learner learner = {repo, for_change};

	read_files(&learner, changed);
	learner.left = for_first_request;
	if (tree_list(&listing, repo, tree, &(struct error){0}) == 0)
		read_files(&learner, &listing);
	secrets_remember(&learner.values);
}

void learn_secrets(struct repo *repo, const struct range *range)
{
	AUTO_LISTING head = {0};
	AUTO_LISTING base = {0};
	AUTO(learner_release) struct learner learner = {repo, for_commands};
	struct error ignored;

	if (*range->tree[SIDE_HEAD].hex && tree_list(&head, repo, &range->tree[SIDE_HEAD], &ignored) == 0)
		read_files(&learner, &head);
	if (*range->tree[SIDE_BASE].hex && tree_list(&base, repo, &range->tree[SIDE_BASE], &ignored) == 0)
		read_files(&learner, &base);
	secrets_remember(&learner.values);
}
