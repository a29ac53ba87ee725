/* cli/bench_mine.c: `assay bench mine`. */
#include "bench/mine.h"
#include "cli/bench.h"
#include "cli/console.h"
#include "util/text.h"

/* A longer name takes a line of its own in the hint. */
#define SHORT_FOLDER 30

#define FIX_WORDS                                                                                            \
	"\\b(fix|bug|hotfix|regress|crash|correct|incorrect|repair|mend|broke|wrong|handle|prevent|avoid|"   \
	"restore|revert|off.by.one|(close|resolve)[sd]? #)"

static void print_counts(const struct mine_counts *counts, const char *out)
{
	AUTO_BUF folder = {0};
	AUTO_BUF word = {0};
	AUTO_BUF text = {0};

	text_one_line(&folder, span_of(out));
	text_shell_word(&word, buf_text(&folder));
	buf_printf(&text, "%zu case%s from %zu fix%s with a test.\n", counts->cases, plural(counts->cases),
		   counts->fixes, counts->fixes == 1 ? "" : "es");
	if (counts->cases)
		buf_printf(&text, "Run them:\n  assay bench run --model MODEL --out DIR --cases%s%s\n",
			   word.len > SHORT_FOLDER ? " \\\n    " : " ", buf_text(&word));
	else if (counts->untried)
		buf_puts(&text, "Some commits could not be tested; see the reasons above, and --setup.\n");
	else
		buf_puts(&text, "To look further, raise --commits, or take any message with --grep .\n");
	console_write(buf_span(&text));
}

static int run(const struct invocation *invocation)
{
	const char *pattern = invocation_option(invocation, "grep");
	AUTO_COMMAND_CONTEXT context = {0};
	struct mine mine = {
		.user = &context.request,
		.out = invocation_option(invocation, "out"),
		.pattern = pattern ? pattern : FIX_WORDS,
	};
	struct mine_counts counts = {0};
	struct error err;

	if (!mine.out || !*mine.out)
		return usage_error("bench mine needs --out DIR: the folder for the cases");
	if (bench_count(&mine.depth, invocation, "commits", &err) < 0 ||
	    bench_count(&mine.limit, invocation, "limit", &err) < 0 ||
	    command_context_open(&context, invocation, NULL, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	context.request.observer = bench_observer();
	if (mine_run(&mine, &counts, &err) < 0)
		return run_failed(&err);
	print_counts(&counts, mine.out);
	return !counts.cases && counts.untried ? EXIT_INCOMPLETE : EXIT_CLEAN;
}

const struct command bench_mine_command = {
	.name = "bench mine",
	.summary = "make benchmark cases from this repository's history",
	.description = "Finds each fix that adds a test, and the commit that it blames. That commit\n"
		       "becomes a case if, in the sandbox, the test fails there, and passes both on its\n"
		       "parent and with the fix. Needs no model, and only reads the repository.\n"
		       "\n"
		       "Exits with 0, even if it finds no case; 2 for a usage error; and 3 if it was\n"
		       "stopped, or found no case and could not test some commits. The cases that\n"
		       "--out has already are kept.",
	.settings = "head sandbox image setup test test-timeout mount allow-host setup-env",
	.options =
		(const struct option[]){
			{"out", "DIR", "write a folder here for each case"},
			{"limit", "N", "stop at this many cases", "20"},
			{"commits", "N", "look through this many commits", "500"},
			{"grep", "PATTERN", "what a fix's message matches (default: fix, bug and the like)"},
			{0},
		},
	.run = run,
};
