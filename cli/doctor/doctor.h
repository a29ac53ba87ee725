/* cli/doctor/doctor.h: what the checks of `assay doctor` share. */
#pragma once

#include "agent/review/settings.h"
#include "cli/command.h"

enum health {
	WELL,
	NOTE, /* reviews work, but could work better */
	ILL,
};

struct doctor {
	const struct invocation *invocation;
	struct repo *repo; /* NULL outside a repository */
	struct settings settings;
	size_t failures;
	bool sandbox_fails, image_fails;
	double suite_seconds; /* of the longest suite that has been run; or 0 */
};

/* Prints one row. */
void doctor_report(struct doctor *doctor, enum health health, const char *name, const char *format, ...)
	PRINTF(4, 5);

/* Appends the first line that `program --version` prints. */
int doctor_ask_version(struct buf *out, const char *program, struct error *err);

void doctor_check_sandboxes(struct doctor *doctor);
