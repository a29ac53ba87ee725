/* project/languages/node_coverage.c: measures JavaScript and TypeScript with node_coverage.cjs. */
#include "project/coverage.h"
#include "project/file_kind.h"
#include "util/embed.h"

EMBED(node_start, "project/languages/node_coverage.sh")
EMBED(node_program, "project/languages/node_coverage.cjs")

/* What the list of all the project's files that Node loaded says of a run. */
struct loads {
	bool tests;   /* so Node ran the tests, and not only a linter or another runtime's launcher */
	bool unknown; /* code that may be a changed file in another form, such as a bundle */
};

static struct loads read_loads(const struct coverage_run *run)
{
	AUTO_STRVEC seen = {0};
	struct loads loads = {0};

	for (struct span rest = coverage_output(run, "loaded"), line; span_next_line(&rest, &line);)
		strvec_adopt(&seen, span_dup(span_eat(&line, run->top) ? span_skip(line, 1) : line));
	EACH(path, &seen) {
		bool is_proof = run->edits && edits_find(run->edits, *path);

		if (!is_proof && !fileset_has(run->tree, *path))
			loads.unknown = true;
		else if (!loads.tests)
			loads.tests = is_proof || (path_is_test(*path) && !strstr(*path, ".config."));
	}
	return loads;
}

static void read_node(struct measured_files *files, const struct coverage_run *run)
{
	struct loads loads = read_loads(run);

	coverage_read_marks(files, run);
	EACH(file, files) {
		if (coverage_marked(run, file, 0))
			continue;
		file->doubtful |= loads.unknown;
		file->listed &= loads.tests;
	}
}

const struct coverage_tool node_coverage = {
	.name = "node",
	.sources = ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte",
	.start = node_start,
	.program = node_program,
	.program_name = "coverage.cjs",
	.read = read_node,
};
