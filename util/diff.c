#include "util/diff.h"

#include "util/libgit2.h"

#include <git2.h>

struct differ {
	struct differences *out;
	const struct lines *before, *after;
};

static void add_difference(const struct differ *differ, struct difference lines)
{
	lines.removed = lines_range(differ->before, lines.old_line, lines.old_count);
	lines.added = lines_range(differ->after, lines.new_line, lines.new_count);
	*PUSH(differ->out) = lines;
}

/* A unified diff numbers an empty run of lines by the line before it, and any other from 1. */
static size_t first_line(int start, int count)
{
	return (size_t)(count ? start - 1 : start);
}

static int on_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *differ)
{
	(void)delta;
	add_difference(differ, (struct difference){
				       .old_line = first_line(hunk->old_start, hunk->old_lines),
				       .old_count = (size_t)hunk->old_lines,
				       .new_line = first_line(hunk->new_start, hunk->new_lines),
				       .new_count = (size_t)hunk->new_lines,
			       });
	return 0;
}

/*
 * libgit2 ends a line only at LF, while one of ours may end at a lone CR. So each is given an LF, after a
 * blank that says whether it had one already: lines that differ only in their endings must still differ.
 */
static struct buf join_lines(const struct lines *lines)
{
	struct buf text = {0};

	EACH(line, lines) {
		bool has_lf = span_ends(*line, "\n");

		buf_add(&text, span_head(*line, line->len - has_lf));
		buf_puts(&text, has_lf ? " \n" : "\t\n");
	}
	return text;
}

void diff_split_lines(struct differences *out, const struct lines *before, const struct lines *after)
{
	git_diff_options options = {
		.version = GIT_DIFF_OPTIONS_VERSION,
		.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC,
	};
	struct differ differ = {out, before, after};
	AUTO_BUF old = join_lines(before);
	AUTO_BUF new = join_lines(after);

	libgit2_start();
	if (git_diff_buffers(old.data, old.len, NULL, new.data, new.len, NULL, &options, NULL, NULL, on_hunk,
			     NULL, &differ) == 0)
		return;
	/* libgit2 refuses a text of a gigabyte. To replace every line is still a true answer. */
	array_release(out);
	add_difference(&differ, (struct difference){.old_count = before->len, .new_count = after->len});
}

void diff_lines(struct differences *out, struct span before, struct span after)
{
	AUTO_LINES old = {0};
	AUTO_LINES new = {0};

	lines_split(&old, before);
	lines_split(&new, after);
	diff_split_lines(out, &old, &new);
}
