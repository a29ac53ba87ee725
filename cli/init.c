/* cli/init.c: `assay init`. */
#include "agent/review/init.h"

#include "cli/command.h"
#include "cli/console.h"
#include "patch/patch.h"
#include "report/words.h"
#include "util/file.h"
#include "util/redact.h"
#include "util/text.h"

#define OUTPUT_LINES 12

static void print(const struct buf *text)
{
	AUTO_BUF redacted = {0};
	AUTO_BUF printable = {0};

	redact(&redacted, buf_span(text));
	text_printable(&printable, buf_span(&redacted));
	console_write(buf_span(&printable));
}

static void add_indented(struct buf *out, struct span text)
{
	for (struct span line; span_next_line(&text, &line);)
		buf_printf(out, "%s%.*s\n", line.len ? "    " : "", SPAN_ARGS(line));
}

static void print_result(const struct init_trial *trial, const struct record *record)
{
	AUTO_BUF text = {0};

	EACH(each, &trial->projects) {
		const struct record_project *project = &each->project;

		buf_printf(&text, "%s%s%s\n", streq(project->root, ".") ? "The top folder" : project->root,
			   project->stack ? ": " : "", project->stack ? project->stack : "");
		if (project->setup)
			buf_printf(&text, "  set-up  %s\n", project->setup);
		if (project->test)
			buf_printf(&text, "  test    %s\n", project->test);
		buf_printf(&text, "  %-8s%s\n", each->readiness.state <= READY_NO_TESTS ? "ok" : "FAIL",
			   each->readiness.words);
		if (each->readiness.output)
			add_indented(&text, command_run_excerpt(
						    &(struct command_run){.output = each->readiness.output},
						    NULL, OUTPUT_LINES));
		buf_putc(&text, '\n');
	}
	if (record->summary)
		buf_printf(&text, "The model gave up, in words that nothing has checked: %s\n",
			   record->summary);
	if (record->reason)
		buf_printf(&text, "The search ended early: %s\n", record->reason);
	words_spending(&text, record);
	buf_putc(&text, '\n');
	print(&text);
}

static void print_file(const struct content *existing, const char *file)
{
	AUTO_EDITS edits = {0};
	AUTO_BUF text = {0};

	buf_putc(&text, '\n');
	if (existing->exists) {
		edits_put(&edits, PROJECT_FILE, span_of(file))->before = content_copy(existing);
		unified_emit(&text, &edits, span_of(file));
	} else {
		add_indented(&text, span_of(file));
	}
	buf_putc(&text, '\n');
	print(&text);
}

static bool user_agrees(void)
{
	char answer[16];

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return false;
	console_write(span_of("Replace " PROJECT_FILE "? [y/N] "));
	return fgets(answer, sizeof(answer), stdin) && tolower((unsigned char)answer[0]) == 'y';
}

/* A link is not followed, since the model would be shown whatever it leads to. */
static int read_existing(struct content *out, const char *path, struct error *err)
{
	struct stat info;

	out->exists = lstat(path, &info) == 0;
	if (out->exists && !S_ISREG(info.st_mode))
		return error_set(err, ERROR_INPUT, PROJECT_FILE " is not a regular file; move it away");
	return out->exists ? file_read(&out->bytes, path, MIB, err) : 0;
}

static int deliver(const struct invocation *invocation, const struct init_trial *trial, const char *path)
{
	int status = trial->unready ? EXIT_INCOMPLETE : EXIT_CLEAN;
	AUTO_CONTENT existing = {0}; /* read again, since the search may have taken long */
	struct error err;

	if (read_existing(&existing, path, &err) < 0)
		return console_fail(&err, EXIT_INCOMPLETE);
	if (existing.exists && streq(buf_text(&existing.bytes), trial->file)) {
		console_write(span_of(PROJECT_FILE " stays as it is.\n"));
		return status;
	}
	print_file(&existing, trial->file);
	if (existing.exists && !invocation_option(invocation, "force") && !user_agrees()) {
		console_write(
			span_of(PROJECT_FILE " was not changed. `assay init --force` makes this change.\n"));
		return EXIT_INCOMPLETE;
	}
	if (file_write(path, span_of(trial->file), 0644, &err) < 0)
		return console_fail(&err, EXIT_INCOMPLETE);
	console_write(span_of(trial->unready ? "Wrote " PROJECT_FILE
					       " for the projects that are ok. Commit it.\n"
					     : "Wrote " PROJECT_FILE ". Commit it.\n"));
	return status;
}

/* Folders are typed from the current one, and the search takes them from the top. */
static int find_folders(struct strvec *out, const struct invocation *invocation, const char *root,
			struct error *err)
{
	EACH(operand, &invocation->operands) {
		AUTO_FREE char *real = realpath(*operand, NULL);

		if (!real || !folder_holds(root, real))
			return error_set(err, ERROR_INPUT, "'%s' is no folder of this repository", *operand);
		strvec_push(out, real + strlen(root) + (real[strlen(root)] == '/'));
	}
	return 0;
}

static int run(const struct invocation *invocation)
{
	AUTO_COMMAND_CONTEXT context = {0};
	AUTO_CONTENT existing = {0};
	AUTO_STRVEC folders = {0};
	AUTO_INIT_TRIAL trial = {0};
	AUTO_RECORD record = {0};
	struct error err;

	if (command_context_open(&context, invocation, NULL, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	if (!repo_root(context.repo))
		return usage_error("init writes to the work tree, and this repository has none");
	AUTO_FREE char *path = xformat("%s/" PROJECT_FILE, repo_root(context.repo));

	if (find_folders(&folders, invocation, repo_root(context.repo), &err) < 0 ||
	    read_existing(&existing, path, &err) < 0 ||
	    init_run(&trial, &context.request, &existing, &folders, &record, &err) < 0)
		return console_fail(&err, EXIT_USAGE);
	print_result(&trial, &record);
	if (trial.file)
		return deliver(invocation, &trial, path);
	console_write(span_of(
		context.settings.no_model
			? "No suite passed, so nothing was written. Without --no-model, a model looks for a way.\n"
			: "No suite passed, so nothing was written.\n"));
	return EXIT_INCOMPLETE;
}

const struct command init_command = {
	.name = "init",
	.operands = "[FOLDER...]",
	.most_operands = SIZE_MAX,
	.summary = "find, verify and write a .assay with which the tests run",
	.description = "Sets up each project, or those in the folders given, and runs its tests in the\n"
		       "sandbox. Where they do not pass, the model proposes a .assay, which is tried\n"
		       "from nothing, until they do or a limit is met. Only what was verified is\n"
		       "written. An existing .assay is replaced only if you agree to the difference.\n"
		       "\n"
		       "Exits with 0 if every project's tests pass with the file, and otherwise with 3.",
	.settings =
		"worktree model " ENDPOINT_SETTINGS
		"effort max-cost max-turns no-model sandbox image test-timeout mount allow-host setup-env deadline",
	.options = (const struct option[]){{"force", NULL, "replace an existing .assay without asking"}, {0}},
	.run = run,
};
