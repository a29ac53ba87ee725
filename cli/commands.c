/* cli/commands.c: the list of commands. Each is defined in a file of its own. */
#include "cli/command.h"

extern const struct command review_command;
extern const struct command apply_command;
extern const struct command show_command;
extern const struct command dismiss_command;
extern const struct command verify_command;
extern const struct command check_command;
extern const struct command sandbox_command;
extern const struct command hook_install_command;
extern const struct command hook_uninstall_command;
extern const struct command hook_run_command;
extern const struct command post_command;
extern const struct command mcp_command;
extern const struct command bench_run_command;
extern const struct command bench_report_command;
extern const struct command bench_mine_command;
extern const struct command bench_list_command;
extern const struct command bench_verify_command;
extern const struct command init_command;
extern const struct command doctor_command;
extern const struct command cache_clear_command;
extern const struct command cache_command;
extern const struct command generate_command;

// clang-format off
const struct command *const commands[] = {
	&review_command,
	&apply_command,
	&show_command,
	&dismiss_command,
	&verify_command,
	&check_command,
	&sandbox_command,
	&hook_install_command,
	&hook_uninstall_command,
	&hook_run_command,
	&post_command,
	&mcp_command,
	&bench_run_command,
	&bench_report_command,
	&bench_mine_command,
	&bench_list_command,
	&bench_verify_command,
	&init_command,
	&doctor_command,
	&cache_clear_command,
	&cache_command,
	&generate_command,
	NULL,
};
// clang-format on
