#include "agent/review/prune.h"

#include "agent/review/past.h"
#include "util/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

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
	AUTO_PAST past = {0};

	folder_list(&ids, runs);
	if (ids.len <= RUNS_KEPT)
		return;
	past_load(&past, repo, NULL);
	EACH(run, &past.runs)
		if (past_needs(&past, run))
			strvec_push(&needed, run->folder);
	store_sort_by_use(&past.runs);
	for (size_t i = RUNS_KEPT; i < past.runs.len; i++)
		if (!strvec_has(&needed, past.runs.items[i].folder))
			remove_unless_live(past.runs.items[i].folder);
	/* What a run leaves if it is killed before its first save. */
	for (size_t i = 0; i < ids.len - RUNS_KEPT; i++) {
		AUTO_FREE char *folder = store_run_folder(repo_common_folder(repo), ids.items[i]);

		if (!record_is_in(folder))
			remove_unless_live(folder);
	}
}
