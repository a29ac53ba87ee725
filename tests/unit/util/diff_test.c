/* The line diff, and the merge that is built on it. */
#include "patch/patch.h"
#include "tests/unit/fixture.h"
#include "util/diff.h"

/* Checks that the differences lead from one version to the other, and returns how many lines they hold. */
static size_t checked_cost(struct span before, struct span after)
{
	AUTO_DIFFERENCES differences = {0};
	AUTO_LINES old = {0};
	AUTO_BUF rebuilt = {0};
	size_t line = 0, new_line = 0, cost = 0;

	lines_split(&old, before);
	diff_lines(&differences, before, after);
	EACH(difference, &differences) {
		assert_true(difference == differences.items || difference->old_line > line);
		assert_int_equal(difference->new_line, new_line + difference->old_line - line);
		assert_true(span_equal(difference->removed,
				       lines_range(&old, difference->old_line, difference->old_count)));
		buf_add(&rebuilt, lines_range(&old, line, difference->old_line - line));
		buf_add(&rebuilt, difference->added);
		line = difference->old_line + difference->old_count;
		new_line = difference->new_line + difference->new_count;
		cost += difference->old_count + difference->new_count;
	}
	buf_add(&rebuilt, lines_range(&old, line, old.len - line));
	assert_true(span_equal(buf_span(&rebuilt), after));
	return cost;
}

/* The textbook table, for lines of one letter. */
static size_t least_cost(struct span a, struct span b)
{
	size_t common[40][40] = {0}, rows = a.len / 2, columns = b.len / 2;

	for (size_t i = 0; i < rows; i++)
		for (size_t j = 0; j < columns; j++)
			common[i + 1][j + 1] = a.data[2 * i] == b.data[2 * j]
						       ? common[i][j] + 1
						       : MAX(common[i][j + 1], common[i + 1][j]);
	return rows + columns - 2 * common[rows][columns];
}

static void add_random_lines(struct buf *out, uint64_t *seed, size_t count, size_t kinds)
{
	while (count--)
		buf_printf(out, "%zu\n", roll(seed, kinds));
}

/*
 * Like git, libgit2 may count a common line as changed if it stands among lines that the other version lacks.
 * So both versions start with every kind of line, and are checked for truth alone without that start.
 */
TEST(small_diffs_are_the_shortest)
{
	struct span every_kind = span_of("0\n1\n2\n3\n4\n5\n");
	uint64_t seed = 1;

	for (size_t round = 0; round < 2000; round++) {
		AUTO_BUF a = {0};
		AUTO_BUF b = {0};

		buf_add(&a, every_kind);
		buf_add(&b, every_kind);
		add_random_lines(&a, &seed, roll(&seed, 30), 1 + round % 6);
		add_random_lines(&b, &seed, roll(&seed, 30), 1 + round % 6);
		assert_int_equal(checked_cost(buf_span(&a), buf_span(&b)),
				 least_cost(buf_span(&a), buf_span(&b)));
		checked_cost(span_skip(buf_span(&a), every_kind.len),
			     span_skip(buf_span(&b), every_kind.len));
	}
}

TEST(large_diffs_are_right_and_keep_their_place)
{
	uint64_t seed = 2;

	for (size_t kinds = 2; kinds < 100000; kinds *= 20) {
		AUTO_BUF a = {0};
		AUTO_BUF b = {0};

		add_random_lines(&a, &seed, 5000, kinds);
		add_random_lines(&b, &seed, 4000, kinds);
		checked_cost(buf_span(&a), buf_span(&b));
	}
	AUTO_BUF whole = {0};
	AUTO_BUF cut = {0};

	for (int i = 0; i < 5000; i++) {
		buf_printf(&whole, "f%d {\n}\n\n", i);
		if (i < 1000 || i >= 2000)
			buf_printf(&cut, "f%d {\n}\n\n", i);
	}
	assert_int_equal(checked_cost(buf_span(&whole), buf_span(&cut)), 3000);
}

TEST(a_lone_cr_can_end_a_line_and_endings_count)
{
	AUTO_DIFFERENCES differences = {0};
	AUTO_LINES old = {0};
	AUTO_LINES new = {0};

	lines_split_v4a(&old, span_of("a\rb\rc\rd\re\rf"));
	lines_split_v4a(&new, span_of("a\rB\rc\rd\r\ne\rf\n"));
	diff_split_lines(&differences, &old, &new);
	assert_int_equal(differences.len, 3);
	for (size_t i = 0; i < differences.len; i++) {
		assert_true(span_equal(differences.items[i].removed, old.items[2 * i + 1]));
		assert_true(span_equal(differences.items[i].added, new.items[2 * i + 1]));
	}
}

static struct edits change_of(const char *path, const char *before, const char *after)
{
	struct edits edits = {0};
	struct edit *edit = edits_put(&edits, path, span_of(after));

	edit->after.exists = after;
	edit->before.exists = before;
	buf_puts(&edit->before.bytes, before);
	return edits;
}

/* `wanted` is NULL for a conflict. The order of the two sides must not matter. */
static void assert_merges(const char *base, const char *ours, const char *theirs, const char *wanted)
{
	for (int swapped = 0; swapped < 2; swapped++) {
		const char *first = swapped ? theirs : ours;
		AUTO_EDITS merged = change_of("f", base, first);
		AUTO_EDITS other = change_of("f", base, swapped ? ours : theirs);

		assert_int_equal(edits_merge(&merged, &other), wanted != NULL);
		assert_string_equal(buf_text(&merged.items->after.bytes), wanted  ? wanted
									  : first ? first
										  : "");
	}
}

TEST(merges_what_does_not_collide)
{
	assert_merges("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n");
	assert_merges("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n");
	assert_merges("a\nb\n", "a\nnew\nb\n", "a\nB\n", "a\nnew\nB\n");
	assert_merges(NULL, "a\n", "a\n", "a\n");
	assert_merges("a\n", "b\n", "c\n", NULL);
	assert_merges("a\n", "a\nb\n", "a\nc\n", NULL);
	assert_merges("a\nb\n", "a\nnew\nb\n", "", NULL);
	assert_merges("a\n", "a", "a\nb\n", NULL);
	assert_merges("a\n", NULL, "b\n", NULL);
	assert_merges(NULL, "a\n", "b\n", NULL);
}

TEST(merges_files_but_not_a_file_with_a_folder)
{
	AUTO_EDITS merged = change_of("a/b", NULL, "1\n");
	AUTO_EDITS beside = change_of("a/c", NULL, "2\n");
	AUTO_EDITS above = change_of("a", NULL, "3\n");

	assert_true(edits_merge(&merged, &beside));
	assert_false(edits_merge(&merged, &above));
	assert_int_equal(merged.len, 2);
}

TEST(merging_disjoint_changes_gives_both)
{
	uint64_t seed = 3;

	for (int round = 0; round < 500; round++) {
		struct buf versions[4] = {0}; /* bit 0: with our changes; bit 1: with theirs */

		for (size_t line = roll(&seed, 40); line; line--) {
			size_t owner = roll(&seed, 6), copies = roll(&seed, 3);

			for (size_t version = 0; version < COUNT(versions); version++) {
				bool changed = owner < 2 && version >> owner & 1;

				for (size_t i = 0; i < (changed ? copies : 1); i++)
					buf_printf(&versions[version], "%s %zu\n", changed ? "new" : "old",
						   line);
			}
		}
		assert_merges(buf_text(&versions[0]), buf_text(&versions[1]), buf_text(&versions[2]),
			      buf_text(&versions[3]));
		for (size_t version = 0; version < COUNT(versions); version++)
			buf_release(&versions[version]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(small_diffs_are_the_shortest),
		cmocka_unit_test(large_diffs_are_right_and_keep_their_place),
		cmocka_unit_test(a_lone_cr_can_end_a_line_and_endings_count),
		cmocka_unit_test(merges_what_does_not_collide),
		cmocka_unit_test(merges_files_but_not_a_file_with_a_folder),
		cmocka_unit_test(merging_disjoint_changes_gives_both),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
