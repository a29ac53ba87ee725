#include "agent/review/reuse.h"

#include "agent/loop/challenge.h"

/* Limits on the model are left out, since a complete review met none. */
char *reuse_settings_key(const struct session *session)
{
	const struct settings *settings = session->request->settings;
	AUTO_FREE char *switches =
		xformat("%d %d %d %d %d", settings->no_model, settings->no_challenge, settings->sandbox,
			settings->setup != NULL, settings->test != NULL);
	const char *texts[] = {ASSAY_VERSION,	  switches,	    settings->model, settings->base_url,
			       settings->dialect, settings->effort, settings->setup, settings->test};
	struct hasher hasher = hasher_start();

	for (size_t i = 0; i < COUNT(texts); i++)
		hasher_add(&hasher, span_of(texts[i]));
	hasher_add_all(&hasher, strvec_strings(&settings->skip));
	hasher_add_all(&hasher, strvec_strings(&settings->mounts));
	if (session->record->context)
		hasher_add(&hasher, span_of(session->record->context));
	if (session->image.root)
		hasher_add(&hasher, span_of(session->image.digest.hex));
	return xstrdup(hasher_finish(&hasher).hex);
}

bool reuse_is_allowed(const struct request *request)
{
	return !request->settings->no_cache && !request->settings->replay;
}

/* One failed request must not make a finding block for good without its second opinion. */
static bool owes_challenge(const struct record *record, const struct settings *settings)
{
	EACH(finding, &record->findings)
		if (challenge_awaits(finding))
			return !settings->no_model && !settings->no_challenge;
	return false;
}

/* A suite may have failed for a cause that no key holds, so it is run again before it blocks again. */
static bool blocks_by_suite(const struct record *record)
{
	EACH(finding, &record->findings)
		if (record_blocks_on(record, finding) && finding->source != SOURCE_MODEL)
			return true;
	return false;
}

static bool environment_is_the_same(struct session *session, const struct record *earlier)
{
	bool opened = session_open_lab(session, &(struct error){0}) == 0;

	session_close_lab(session);
	return opened && streq(session->record->environment_key, earlier->environment_key);
}

bool reuse_review(struct session *session, struct history *history, const struct record **outdated)
{
	const struct request *request = session->request;
	struct record *record = session->record;
	struct record *earlier =
		reuse_is_allowed(request) && !request->candidates ? history_reusable(history, record) : NULL;

	*outdated = earlier && !environment_is_the_same(session, earlier) ? earlier : NULL;
	if (!earlier || *outdated)
		return false;
	earlier->block_at = record->block_at;
	history_refresh(earlier, &history->dismissals, request->repo);
	if (owes_challenge(earlier, request->settings) || blocks_by_suite(earlier) ||
	    history_is_lacking(history, earlier, record->branch, session_base_is_own(session)))
		return false;
	/* The ledger first takes the run in as it was made, and then as the result for this branch. */
	if (!streq(earlier->branch, record->branch))
		history_enter(history, request->repo, earlier);
	earlier->reused = true;
	earlier->model_finished = earlier->model != NULL;
	replace(&earlier->branch, TAKE(record->branch));
	strvec_release(&earlier->left_out);
	earlier->left_out = TAKE(record->left_out);
	history_enter(history, request->repo, earlier);
	record_release(record);
	*record = TAKE(*earlier);
	store_mark_used(record);
	session_copy_out(session);
	return true;
}
