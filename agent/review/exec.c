#include "agent/review/exec.h"

#define OUTPUT_LIMIT (16 * MIB)

/* A command needs no base. Where none can be found, head is its own. */
static int open_somehow(struct session *session, const struct request *request, struct record *record,
			struct error *err)
{
	struct settings *settings = request->settings;

	if (session_open(session, request, record, err) == 0)
		return 0;
	if (settings->base)
		return -1;
	settings->base = xstrdup(settings->head ? settings->head : "HEAD");
	return session_open(session, request, record, err);
}

int exec_run(const struct request *request, const char *command, struct sandbox_result *out,
	     struct error *err)
{
	AUTO_RECORD record = {0};
	AUTO_SESSION session = {0};

	if (open_somehow(&session, request, &record, err) < 0 || session_open_lab(&session, err) < 0)
		return -1;
	struct trial trial = {.purpose = "sandbox",
			      .side = SIDE_HEAD,
			      .command = command,
			      .output_limit = OUTPUT_LIMIT,
			      .timeout = request->settings->test_timeout};

	observer_progress(&session.observer, "running %s", command);
	return lab_run(session.lab, &trial, out, err);
}
