#include "project/declared/env_files.h"

#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "util/path.h"
#include "util/text.h"

#define TEST_FILES STRINGS(".env.ci", ".env.testing", ".env.test")

/* The path of the example of a file, or NULL. */
static char *example_of(const struct fileset *tree, const char *path)
{
	const char *const *endings = STRINGS(".example", ".sample", ".template", ".dist", "-example",
					     "-sample", "_example", ".local.example", ".defaults");
	AUTO_FREE char *folder = span_dup(path_folder(path));
	AUTO_STRVEC names = {0};

	for (; *endings; endings++)
		strvec_pushf(&names, "%s%s", path_name(path), *endings);
	if (streq(path_name(path), ".env"))
		strvec_push_all(&names, STRINGS("env.example", "env.sample", "example.env", "sample.env"));
	EACH(name, &names) {
		AUTO_FREE char *example = tree_path(folder, *name);

		if (example && fileset_has(tree, example))
			return TAKE(example);
	}
	return NULL;
}

void env_file_read(struct strvec *out, struct fileset *tree, const char *path)
{
	AUTO_FREE char *example = path && !fileset_has(tree, path) ? example_of(tree, path) : NULL;

	if (path)
		variables_read_file(out, fileset_read(tree, example ? example : path));
}

/* The paths at which the project may look for a file called `name`, from the top down. */
static void find_places(struct strvec *out, const struct project *project, const char *name)
{
	AUTO_BUF folder = {0};

	strvec_push(out, name);
	for (struct span rest = span_of(project->root), part; span_next(&rest, '/', &part);) {
		buf_printf(&folder, "%.*s/", SPAN_ARGS(part));
		strvec_pushf(out, "%s%s", folder.data, name);
	}
}

static void find_all_places(struct strvec *out, const struct project *project)
{
	find_places(out, project, ".env");
	for (const char *const *name = TEST_FILES; *name; name++)
		find_places(out, project, *name);
}

void env_files_read(struct env_files *out, const struct stack_draft *draft)
{
	AUTO_STRVEC paths = {0};

	find_all_places(&paths, draft->project);
	EACH(path, &paths) {
		bool is_committed = fileset_has(draft->tree, *path);
		char *source = is_committed ? xstrdup(*path) : example_of(draft->tree, *path);

		if (!source)
			continue;
		variables_read_file(is_committed && streq(path_name(*path), ".env") ? &out->committed
										    : &out->examples,
				    fileset_read(draft->tree, source));
		replace(&out->source, source);
	}
}

void env_files_release(struct env_files *files)
{
	strvec_release(&files->examples);
	strvec_release(&files->committed);
	free(files->source);
}

static void add_path(struct buf *line, const struct stack_draft *draft, const char *path)
{
	AUTO_FREE char *whole = xformat("%s/%s", draft->top, path);

	buf_putc(line, ' ');
	text_shell_word(line, whole);
}

void env_files_provide(struct stack_draft *draft)
{
	AUTO_STRVEC paths = {0};

	find_all_places(&paths, draft->project);
	EACH(path, &paths) {
		AUTO_FREE char *example =
			fileset_has(draft->tree, *path) ? NULL : example_of(draft->tree, *path);
		AUTO_BUF line = {0};

		if (!example)
			continue;
		buf_puts(&line, "cp -n");
		add_path(&line, draft, example);
		add_path(&line, draft, *path);
		buf_puts(&line, " 2>/dev/null || :\n");
		buf_add(&draft->prelude, buf_span(&line));
		buf_add(&draft->declared.provision, buf_span(&line));
	}
}
