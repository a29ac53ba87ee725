#include "agent/review/exec.h"

#define OUTPUT_LIMIT (16 * MIB)

int exec_run(const struct request *request, const char *command, struct sandbox_result *out,
	     struct error *err)
{
	AUTO_RECORD record = {0};
	AUTO_SESSION session = {0};

	if (session_open_alone(&session, request, &record, err) < 0 || session_open_lab(&session, err) < 0)
		return -1;
	struct trial trial = {.purpose = "sandbox",
			      .side = SIDE_HEAD,
			      .command = command,
			      .output_limit = OUTPUT_LIMIT,
			      .timeout = request->settings->test_timeout};

	observer_progress(&session.observer, "running %s", command);
	return lab_run(session.lab, &trial, out, err);
}
