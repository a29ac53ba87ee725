#include "agent/review/progress.h"

void progress_resume(struct progress *progress, const struct record *interrupted)
{
	AUTO_STRVEC read = {0};

	/* Only the model can make such a claim again. */
	EACH(finding, &interrupted->findings)
		if (finding_is_unreadable(finding))
			return;
	EACH(file, &interrupted->files)
		if (file->reviewed)
			strvec_push(&read, file->path);
	strvec_sort(&read);
	progress->parts_done = progress->shown->parts;
	EACH(file, &progress->shown->files)
		if (file->treatment == FILE_SHOWN && !strvec_sorted_has(&read, file->path))
			progress->parts_done = MIN(progress->parts_done, file->part);
}

/* A file that `shown` lacks was in an earlier review, and is unchanged since. */
static void list_unfinished(struct strvec *out, const struct progress *progress)
{
	if (progress->parts_done == progress->shown->parts)
		return;
	EACH(file, &progress->shown->files)
		if (file->part + file->extra_parts >= progress->parts_done)
			strvec_push(out, file->path);
	strvec_sort(out);
}

static const char *reason_unread(const struct progress *progress, const struct changed_file *file,
				 const struct strvec *unfinished)
{
	if (progress->why_unread)
		return progress->why_unread;
	if (file->treatment != FILE_SHOWN)
		return file->reason;
	return strvec_sorted_has(unfinished, file->path) ? "the model did not finish with it" : NULL;
}

void progress_save(const struct progress *progress)
{

	AUTO_STRVEC unfinished = {0};

	list_unfinished(&unfinished, progress);
	for (size_t i = 0; i < progress->whole->files.len; i++) {
		const struct changed_file *file = &progress->whole->files.items[i];

		record_set_file(progress->record, i, file->path, reason_unread(progress, file, &unfinished));
	}
}

void progress_check(const struct progress *progress)
{
	EACH(file, &progress->whole->files)
		if (file->treatment == FILE_UNSEEN && !progress->why_unread)
			record_fail(progress->record,
				    "the model never saw %s (%s); --skip leaves a file out on purpose",
				    file->path, file->reason);
}
