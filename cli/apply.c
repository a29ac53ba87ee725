/* cli/apply.c: `assay apply`. */
#include "agent/record/store.h"
#include "cli/command.h"
#include "cli/console.h"
#include "patch/disk.h"
#include "patch/patch.h"
#include "util/file.h"

#include <unistd.h>

static int run(const struct invocation *invocation)
{
	const char *source = invocation->operands.len ? invocation->operands.items[0] : "-";
	AUTO_BUF patch = {0};
	AUTO_EDITS edits = {0};
	struct error err;

	if ((streq(source, "-") ? fd_read_all(&patch, STDIN_FILENO, "the patch", PATCH_LIMIT, &err)
				: file_read(&patch, source, PATCH_LIMIT, &err)) < 0)
		return console_fail(&err, EXIT_USAGE);
	if (disk_plan(&edits, ".", buf_span(&patch), &err) < 0 ||
	    (!invocation_option(invocation, "check") && disk_apply(".", &edits, &err) < 0))
		return console_fail(&err, EXIT_BLOCKED);
	return EXIT_CLEAN;
}

const struct command apply_command = {
	.name = "apply",
	.operands = "[FILE | -]",
	.most_operands = 1,
	.summary = "apply a V4A patch to the work tree",
	.description = "Applies a V4A patch: all of it, or nothing.",
	.options = (const struct option[]){{"check", NULL, "only say whether it would apply"}, {0}},
	.run = run,
};
