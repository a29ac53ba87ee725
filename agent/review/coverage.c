#include "agent/review/coverage.h"

#include "util/parallel.h"

void coverage_resume(struct coverage *coverage, const struct record *interrupted)
{
	AUTO_STRVEC read = {0};

	EACH(file, &interrupted->files)
		if (file->reviewed)
			strvec_push(&read, file->path);
	strvec_sort(&read);
	coverage->parts_done = coverage->shown->parts;
	EACH(file, &coverage->shown->files)
		if (file->treatment == FILE_SHOWN && !strvec_sorted_has(&read, file->path))
			coverage->parts_done = MIN(coverage->parts_done, file->part);
}

/* A file that `shown` lacks was in an earlier review, and is unchanged since. */
static void list_unfinished(struct strvec *out, const struct coverage *coverage)
{
	if (coverage->parts_done == coverage->shown->parts)
		return;
	EACH(file, &coverage->shown->files)
		if (file->part + file->extra_parts >= coverage->parts_done)
			strvec_push(out, file->path);
	strvec_sort(out);
}

static const char *why_unread(const struct coverage *coverage, const struct changed_file *file,
			      const struct strvec *unfinished)
{
	if (coverage->excuse)
		return coverage->excuse;
	if (file->treatment != FILE_SHOWN)
		return file->reason;
	return strvec_sorted_has(unfinished, file->path) ? "the model did not finish with it" : NULL;
}

void coverage_publish(const struct coverage *coverage)
{
	struct record *record = coverage->record;
	AUTO_STRVEC unfinished = {0};
	LOCKED(&record->mutex);

	list_unfinished(&unfinished, coverage);
	for (size_t i = 0; i < coverage->whole->files.len; i++) {
		const struct changed_file *file = &coverage->whole->files.items[i];
		const char *reason = why_unread(coverage, file, &unfinished);

		if (i == record->files.len)
			*PUSH(&record->files) = (struct record_file){.path = xstrdup(file->path)};
		record->files.items[i].reviewed = !reason;
		replace(&record->files.items[i].reason, xstrdup(reason));
	}
}

void coverage_check(const struct coverage *coverage)
{
	EACH(file, &coverage->whole->files)
		if (file->treatment == FILE_UNSEEN && !coverage->excuse)
			record_fail(coverage->record,
				    "the model never saw %s (%s); --skip leaves a file out on purpose",
				    file->path, file->reason);
}
