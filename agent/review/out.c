/* agent/review/out.c: copies a run to the folder that --out names. */
#include "agent/review/session.h"
#include "util/file.h"

void session_copy_out(struct session *session)
{
	struct record *record = session->record;
	const char *out = session->request->settings->out;
	struct error err;

	if (!out || session->request->no_store)
		return;
	/* With no room in the store, this is the one place that keeps the findings. */
	if (!record->folder) {
		record_save(record, out, &err);
		return;
	}
	AUTO_FREE char *from = xformat("%s/" TRAIL_NAME, record->folder);
	AUTO_FREE char *to = xformat("%s/" TRAIL_NAME, out);
	AUTO_BUF trail = {0};

	if (record_save(record, out, &err) < 0 || file_read(&trail, from, TRAIL_LIMIT, &err) < 0 ||
	    file_write(to, buf_span(&trail), 0644, &err) < 0)
		record_fail(record, "--out: %s", err.message);
}
