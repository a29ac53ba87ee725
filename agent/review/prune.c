#include "agent/review/prune.h"

#include "agent/review/history.h"
#include "util/file.h"

#include <sys/file.h>

static void remove_unless_live(const char *folder)
{
	AUTO_FREE char *trail = xformat("%s/" TRAIL_NAME, folder);
	AUTO_FREE char *record = xformat("%s/" RECORD_NAME, folder);
	AUTO_CLOSE int lock = open(trail, O_RDONLY | O_CLOEXEC);

	if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0)
		return;
	/* Without its record a run is no longer loaded, so nobody reads half of one. */
	unlink(record);
	folder_remove(folder);
}

void prune_runs(struct repo *repo)
{
	AUTO_FREE char *runs = store_run_folder(repo_common_folder(repo), "");
	AUTO_STRVEC ids = {0};
	AUTO_STRVEC needed = {0};
	AUTO_HISTORY history = {0};

	folder_list(&ids, runs);
	if (ids.len <= RUNS_KEPT)
		return;
	history_load(&history, repo, NULL);
	EACH(run, &history.runs)
		if (ledger_needs(&history.ledger, run->id))
			strvec_push(&needed, run->folder);
	store_sort_by_use(&history.runs);
	for (size_t i = RUNS_KEPT; i < history.runs.len; i++)
		if (!strvec_has(&needed, history.runs.items[i].folder))
			remove_unless_live(history.runs.items[i].folder);
	/* What a run leaves if it is killed before its first save. */
	for (size_t i = 0; i < ids.len - RUNS_KEPT; i++) {
		AUTO_FREE char *folder = store_run_folder(repo_common_folder(repo), ids.items[i]);

		if (!record_is_in(folder))
			remove_unless_live(folder);
	}
}
