#include "bench/blame.h"

#include "project/file_kind.h"
#include "util/lookup.h"
#include "util/regex.h"

/* A larger commit is a feature or a rewrite, whatever its message says. */
#define CODE_FILE_LIMIT 6
#define CODE_LINE_LIMIT 200
#define SUSPECT_LIMIT 3
#define OID_LENGTH 40

static void fix_commit_release(struct fix_commit *fix_commit)
{
	free(fix_commit->subject);
	strvec_release(&fix_commit->tests);
	strvec_release(&fix_commit->code);
}

void fix_commits_release(struct fix_commits *fix_commits)
{
	RELEASE_ALL(fix_commits, fix_commit_release);
}

/* Returns 1 if the commit has the shape of a fix with a test. */
static int sort_paths(struct fix_commit *fix_commit, struct repo *repo, struct error *err)
{
	AUTO_BUF rows = {0};
	long code_lines = 0;

	if (repo_git(repo, &rows,
		     STRINGS("diff-tree", "-r", "-z", "--numstat", fix_commit->parent.hex,
			     fix_commit->commit.hex),
		     err) < 0)
		return -1;
	for (struct span rest = buf_span(&rows), row, added, removed; span_next(&rest, '\0', &row);) {
		if (!span_next(&row, '\t', &added) || !span_next(&row, '\t', &removed))
			continue;
		if (path_is_test(row.data)) {
			if (!span_is(added, "0"))
				strvec_push(&fix_commit->tests, row.data);
		} else if (!path_is_prose(row.data)) {
			strvec_push(&fix_commit->code, row.data);
			code_lines += strtol(added.data, NULL, 10) + strtol(removed.data, NULL, 10);
		}
	}
	return fix_commit->tests.len && fix_commit->code.len && fix_commit->code.len <= CODE_FILE_LIMIT &&
	       code_lines <= CODE_LINE_LIMIT;
}

int fix_commits_find(struct fix_commits *out, struct repo *repo, const struct oid *head, size_t depth,
		     const char *pattern, struct error *err)
{
	AUTO_FREE char *count = xformat("--max-count=%zu", depth);
	AUTO_FREE char *caseless = xformat("(?i)%s", pattern);
	AUTO_REGEX *wanted = NULL;
	AUTO_BUF log = {0};

	if (regex_compile(&wanted, caseless, err) < 0 ||
	    repo_git(repo, &log,
		     STRINGS("log", "-z", "--no-show-signature", "--no-merges", "--min-parents=1",
			     "--encoding=UTF-8", "--format=%H %P%n%B", count, head->hex, "--"),
		     err) < 0)
		return -1;
	for (struct span rest = buf_span(&log), entry, commit, parent; span_next(&rest, '\0', &entry);) {
		if (!span_next(&entry, ' ', &commit) || !span_next(&entry, '\n', &parent) ||
		    !regex_matches(wanted, entry))
			continue;
		struct span subject = span_of("untitled");

		span_next_line(&entry, &subject);
		AUTO(fix_commit_release)
		struct fix_commit fix_commit = {oid_of(commit), oid_of(parent), span_dup(subject)};
		int shaped = sort_paths(&fix_commit, repo, err);

		if (shaped < 0)
			return -1;
		if (shaped)
			*PUSH(out) = TAKE(fix_commit);
	}
	return 0;
}

/* Adds blame's -L for each hunk. Where lines are only added, the one before them stands in. */
static void add_ranges(struct strvec *arguments, struct span diff)
{
	for (struct span line; span_next_line(&diff, &line);) {
		char *end;

		if (span_starts(line, "new file mode "))
			return;
		if (!span_eat(&line, "@@ -"))
			continue;
		long first = strtol(line.data, &end, 10), count = *end == ',' ? strtol(end + 1, NULL, 10) : 1;

		if (first > 0)
			strvec_pushf(arguments, "-L%ld,+%ld", first, MAX(count, 1));
	}
}

static int blame_file(struct buf *out, struct repo *repo, const struct fix_commit *fix_commit,
		      const char *path, struct error *err)
{
	AUTO_FREE char *literal = xformat(":(literal)%s", path);
	AUTO_BUF diff = {0};
	AUTO_STRVEC arguments = {0};

	if (repo_git(repo, &diff,
		     STRINGS("diff-tree", "-r", "-U0", fix_commit->parent.hex, fix_commit->commit.hex, "--",
			     literal),
		     err) < 0)
		return -1;
	strvec_push_all(&arguments, STRINGS("blame", "--incremental", "-w", "--no-textconv"));
	size_t without_ranges = arguments.len;

	add_ranges(&arguments, buf_span(&diff));
	if (arguments.len == without_ranges)
		return 0;
	strvec_push_all(&arguments, STRINGS(fix_commit->parent.hex, "--", path));
	return repo_git(repo, out, strvec_strings(&arguments), err);
}

struct suspect {
	struct span commit;
	long lines;
	size_t order; /* git names the newest first */
};

static int likeliest_first(const void *left, const void *right)
{
	const struct suspect *a = left, *b = right;

	if (a->lines != b->lines)
		return a->lines > b->lines ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

int fix_commit_blame(struct strvec *out, struct repo *repo, const struct fix_commit *fix_commit,
		     struct error *err)
{
	AUTO_BUF blamed = {0};
	AUTO_LOOKUP places = {0};
	ARRAY(struct suspect) suspects = {0};

	EACH(path, &fix_commit->code)
		if (blame_file(&blamed, repo, fix_commit, *path, err) < 0)
			return -1;
	/* An entry starts "COMMIT OLD-LINE NEW-LINE COUNT"; the lines between start with a word. */
	for (struct span rest = buf_span(&blamed), line; span_next_line(&rest, &line);) {
		struct span commit = span_head(line, OID_LENGTH);
		const char *count = memrchr(line.data, ' ', line.len);

		if (!count || strspn(line.data, "0123456789abcdef") != OID_LENGTH)
			continue;
		size_t place = *lookup_add(&places, commit, suspects.len);

		if (place == suspects.len)
			*PUSH(&suspects) = (struct suspect){commit, 0, place};
		EACH(suspect, &suspects)
			if (suspect->order == place)
				suspect->lines += strtol(count, NULL, 10);
	}
	if (suspects.len)
		qsort(suspects.items, suspects.len, sizeof(struct suspect), likeliest_first);
	for (size_t i = 0; i < MIN(suspects.len, SUSPECT_LIMIT); i++)
		strvec_adopt(out, span_dup(suspects.items[i].commit));
	free(suspects.items);
	return 0;
}
