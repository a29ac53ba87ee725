#include "cli/hook/updates.h"

#include "util/buf.h"

#include <poll.h>

#define INPUT_SECONDS 3
#define INPUT_LIMIT (64 * MIB)
#define BY_HAND "git runs this command on a push; to review by hand, run `assay review`"
#define NO_REFS "no refs came on stdin (lefthook needs `use_stdin: true`); " BY_HAND

void updates_release(struct updates *updates)
{
	EACH(update, updates) {
		free(update->local_ref);
		free(update->local_id);
		free(update->remote_ref);
		free(update->remote_id);
	}
	array_release(updates);
}

static bool is_made_of(struct span text, const char *bytes)
{
	for (size_t i = 0; i < text.len; i++)
		if (!text.data[i] || !strchr(bytes, text.data[i]))
			return false;
	return true;
}

static void add(struct updates *out, struct span local_ref, struct span local_id, struct span remote_ref,
		struct span remote_id)
{
	if (!is_made_of(local_id, "0"))
		*PUSH(out) = (struct update){
			.local_ref = span_dup(local_ref),
			.local_id = span_dup(local_id),
			.remote_ref = span_dup(remote_ref),
			.remote_id = is_made_of(remote_id, "0") ? NULL : span_dup(remote_id),
		};
}

/* From the end, since the first field is as the user typed it, and may hold spaces: "@{1 hour ago}". */
static struct span last_field(struct span *line)
{
	const char *space = memrchr(line->data, ' ', line->len);
	struct span field = space ? span_skip(*line, (size_t)(space - line->data) + 1) : span_of("");

	line->len -= space ? field.len + 1 : 0;
	return field;
}

static bool is_id(struct span text)
{
	return text.len >= 40 && is_made_of(text, "0123456789abcdef");
}

static int parse(struct updates *out, struct span text, struct error *err)
{
	for (struct span line; span_next_line(&text, &line);) {
		line = span_trim(line);
		if (!line.len)
			continue;
		struct span remote_id = last_field(&line);
		struct span remote_ref = last_field(&line);
		struct span local_id = last_field(&line);

		if (!is_id(local_id) || !is_id(remote_id))
			return error_set(err, ERROR_INPUT,
					 "stdin does not list the refs of a push; " BY_HAND);
		add(out, line, local_id, remote_ref, remote_id);
	}
	return 0;
}

/* A hook manager may pass the lines on, and then leave the pipe open. */
static int read_input(struct buf *out, const struct halt *halt, struct error *err)
{
	struct halt patience = {.deadline = clock_seconds() + INPUT_SECONDS, .parent = halt};
	struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};

	while (halt_check(&patience, err) == 0) {
		if (poll(&input, 1, HALT_POLL_MS) <= 0)
			continue;
		ssize_t got = read(STDIN_FILENO, buf_reserve(out, 64 * KIB), 64 * KIB);

		if (got == 0)
			return 0;
		if (got < 0 && errno != EINTR && errno != EAGAIN)
			return error_errno(err, ERROR_FATAL, "cannot read the refs of the push");
		buf_set_len(out, out->len + (size_t)MAX(got, 0));
		if (out->len > INPUT_LIMIT)
			return error_set(err, ERROR_INPUT, "the list of refs is longer than %zu MiB",
					 INPUT_LIMIT / MIB);
	}
	return out->len ? 0 : error_set(err, ERROR_INPUT, NO_REFS);
}

int updates_read(struct updates *out, const struct halt *halt, struct error *err)
{
	const char *branch = getenv("PRE_COMMIT_LOCAL_BRANCH"), *commit = getenv("PRE_COMMIT_TO_REF");
	AUTO_BUF input = {0};

	/* For a push that holds a root commit, pre-commit gives the branch alone. */
	if (branch || commit) {
		add(out, span_of(branch ? branch : commit), span_of(commit ? commit : branch),
		    span_of(getenv("PRE_COMMIT_REMOTE_BRANCH")), span_of(getenv("PRE_COMMIT_FROM_REF")));
		return 0;
	}
	if (isatty(STDIN_FILENO))
		return error_set(err, ERROR_INPUT, NO_REFS);
	return read_input(&input, halt, err) < 0 ? -1 : parse(out, buf_span(&input), err);
}
