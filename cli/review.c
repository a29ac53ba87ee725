/* cli/review.c: `assay review`. */
#include "agent/review/review.h"
#include "agent/review/purpose.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/github/api.h"
#include "cli/github/pull.h"
#include "util/file.h"

#include <poll.h>

/* Someone may be typing it, and may think better of that. */
static int read_stdin(struct buf *out, size_t limit, const struct halt *halt, struct error *err)
{
	for (ssize_t got = 1; got && out->len <= limit;) {
		if (halt_check(halt, err) < 0)
			return -1;
		if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, HALT_POLL_MS) <= 0)
			continue;
		got = read(STDIN_FILENO, buf_reserve(out, PURPOSE_LIMIT), PURPOSE_LIMIT);
		if (got < 0 && errno != EINTR && errno != EAGAIN)
			return error_errno(err, ERROR_INPUT, "cannot read the context from stdin");
		buf_set_len(out, out->len + (size_t)MAX(got, 0));
	}
	return out->len <= limit ? 0
				 : error_set(err, ERROR_INPUT, "stdin is larger than the limit of %zu KiB",
					     limit / KIB);
}

static int read_context(struct buf *purpose, const struct invocation *invocation, struct error *err)
{
	AUTO_STRVEC paths = {0};

	invocation_option_all(&paths, invocation, "context");
	EACH(path, &paths) {
		bool is_stdin = streq(*path, "-");
		AUTO_BUF saved = {0};

		if ((is_stdin ? read_stdin(&saved, PURPOSE_LIMIT, invocation->halt, err)
			      : file_read(&saved, *path, PURPOSE_LIMIT, err)) < 0)
			return error_set(err, err->kind,
					 "%s; --context takes a short text file, or - for stdin",
					 err->message);
		if (!span_trim(buf_span(&saved)).len)
			observer_notice(invocation->observer, "%s is empty, so it gives no context",
					is_stdin ? "stdin" : *path);
		if (purpose_add(purpose, buf_span(&saved), is_stdin ? "stdin" : *path, err) < 0)
			return -1;
	}
	return 0;
}

/* The review is worth having even without it. */
static void read_event(struct buf *purpose, const struct invocation *invocation)
{
	const char *path = invocation_option(invocation, "context-event");
	AUTO_JSON *event = NULL;
	struct error err;

	if (path && github_read_event(&event, path, &err) < 0)
		observer_notice(invocation->observer, "the pull request's text is left out: %s", err.message);
	const cJSON *pull = json_get(event, "pull_request");

	purpose_add_pull(purpose, json_text(pull, "title"), json_text(pull, "body"));
}

static bool has_flag(const struct invocation *invocation, const char *prefix)
{
	EACH(flag, &invocation->flags)
		if (starts_with(*flag, prefix))
			return true;
	return false;
}

/* Points the request at the pull request that --pr names. */
static int aim_at_pull(struct command_context *context, struct pull *pull, struct buf *purpose,
		       const struct invocation *invocation, struct error *err)
{
	struct settings *settings = &context->settings;

	if (settings->head || settings->staged || settings->worktree)
		return error_set(err, ERROR_INPUT, "give only one of --pr, --head, --staged and --worktree");
	if (pull_fetch(pull, context->repo, invocation, err) < 0)
		return -1;
	if (!has_flag(invocation, "base=")) {
		replace(&settings->base, xstrdup(pull->base.hex));
		context->request.base_name = pull->base_name;
	}
	replace(&settings->head, xstrdup(pull->head.hex));
	settings->untrusted |= pull->is_from_fork;
	context->request.branch = pull->name;
	purpose_add_pull(purpose, pull->title, pull->body);
	return 0;
}

static int prepare(struct command_context *context, struct pull *pull, struct buf *purpose,
		   const struct invocation *invocation, struct error *err)
{
	if (command_context_open(context, invocation, NULL, err) < 0 ||
	    read_context(purpose, invocation, err) < 0)
		return -1;
	read_event(purpose, invocation);
	if (invocation_option(invocation, "pr"))
		return aim_at_pull(context, pull, purpose, invocation, err);
	return invocation_option(invocation, "repo") ? error_set(err, ERROR_INPUT, "--repo goes with --pr")
						     : 0;
}

static int run(const struct invocation *invocation)
{
	AUTO_COMMAND_CONTEXT context = {0};
	AUTO_PULL pull = {0};
	AUTO_BUF purpose = {0};
	AUTO_RECORD record = {0};
	struct error err;

	if (prepare(&context, &pull, &purpose, invocation, &err) < 0)
		return run_failed(&err);
	context.request.context = buf_span(&purpose);
	if (review_run(&context.request, &record, &err) < 0)
		return run_failed(&err);
	command_print_report(&record, &context.settings);
	if (record_blocks(&record))
		return EXIT_BLOCKED;
	return record.complete ? EXIT_CLEAN : EXIT_INCOMPLETE;
}

const struct command review_command = {
	.name = "review",
	.summary = "review this branch, and report the bugs that a test confirms",
	.description = "Sends the change to a model, runs its proofs in a sandbox, and reports the bugs\n"
		       "that they confirm, each with a verified fix. Your files are never touched.\n"
		       "\n"
		       "The key comes from OPENROUTER_API_KEY, OPENAI_API_KEY, ANTHROPIC_API_KEY or\n"
		       "GEMINI_API_KEY, each for its own host, or else from ASSAY_API_KEY. Options can\n"
		       "be kept in git config: assay.model, assay.maxCost.\n"
		       "\n"
		       "Exits with 0 if nothing blocks, 1 for a confirmed bug, 2 for a usage error and\n"
		       "3 if the review is incomplete.",
	.settings = RANGE_SETTINGS MODEL_SETTINGS "no-model replay resume " SANDBOX_SETTINGS
						  "tests skip block-at " REPORT_SETTINGS,
	.options =
		(const struct option[]){
			{"context", "FILE", "what the change is for, or what to look at; - is stdin"},
			{"context-event", "FILE", "take context from the pull request in a workflow's event"},
			{"pr", "NUMBER", "review this GitHub pull request, with its text as context"},
			{"repo", "OWNER/NAME", "its repository, if not that of your remote"},
			{0}},
	.run = run,
};
