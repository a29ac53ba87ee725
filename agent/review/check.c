#include "agent/review/check.h"

#include "agent/referee/repro.h"

int check_run(const struct request *request, const char *repro, struct record *out, struct error *err)
{
	AUTO_SESSION session = {0};
	AUTO_CHANGE change = {0};

	if (session_open(&session, request, out, err) < 0 || session_begin(&session, RUN_CHECK, err) < 0)
		return -1;
	/* No model reads the diff, so none of it needs to fit in a conversation. */
	int status = change_load(&change, request->repo, &session.range, STRINGS("*"), err);

	session.referee.change = &change;
	for (size_t i = 0; i < change.files.len; i++)
		record_set_file(out, i, change.files.items[i].path, "no model was asked");
	if (status == 0 && !change.files.len)
		record_fail(out, "base and head are the same; name the commit before the fix with --base");
	else if (status < 0 || repro_judge(&session.referee, repro, err) < 0)
		record_fail(out, "%s", err->message);
	session_finish(&session);
	return 0;
}
