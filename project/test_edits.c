#include "project/test_edits.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/diff.h"
#include "util/path.h"

static const char about_tests[] = "(?i)(?<![a-z])(?:(?:py|vi|c|pre|post)?test(?:s|ing|paths)?|skipTests|jest|"
				  "mocha|surefire)(?![a-z])|^check\\s*:";

static bool changes_test_section(struct span before, struct span after, const char *heading)
{
	AUTO_DIFFERENCES differences = {0};

	diff_lines(&differences, before, after);
	EACH(difference, &differences) {
		struct span rest = before, line;
		AUTO_STRVEC headings = {0};

		/* Its first line may be the heading itself. */
		for (size_t i = 0; i < difference->old_line + (difference->old_count > 0); i++)
			span_next(&rest, '\n', &line);
		regex_all(&headings, span_head(before, before.len - rest.len), heading);
		if (regex_test(difference->removed, about_tests) ||
		    regex_test(difference->added, about_tests) ||
		    (headings.len && regex_test(span_of(headings.items[headings.len - 1]), about_tests)))
			return true;
	}
	return false;
}

static bool changes_inner_tests(const struct language *language, struct span before, struct span after)
{
	AUTO_BUF old_tests = {0};
	AUTO_BUF new_tests = {0};

	language->gather_tests(&old_tests, before);
	language->gather_tests(&new_tests, after);
	return !span_equal(buf_span(&old_tests), buf_span(&new_tests));
}

static bool is_suite_script(const char *path, const char *command)
{
	AUTO_STRVEC scripts = {0};

	regex_all(&scripts, span_of(command),
		  "(?:(?:^|[;&|])\\s*\\./|\\b(?:sh|bash|python3?|node|perl|ruby) +(?:\\./)?)([\\w./-]+)");
	return strvec_has(&scripts, path);
}

bool edit_changes_tests(const struct edit *edit, const char *suite_command)
{
	struct span before = buf_span(&edit->before.bytes), after = buf_span(&edit->after.bytes);
	const char *path = edit->path;

	if (is_suite_script(path, suite_command) || file_is_test(path, before) || file_is_test(path, after))
		return true;
	for (const struct language *const *each = languages; *each; each++) {
		if ((*each)->gather_tests && path_is_listed(path, (*each)->sources))
			return changes_inner_tests(*each, before, after);
		for (size_t i = 0; i < LANGUAGE_ROWS && (*each)->mixed_files[i].glob; i++)
			if (path_matches(path_name(path), (*each)->mixed_files[i].glob))
				return changes_test_section(before, after, (*each)->mixed_files[i].heading);
	}
	return false;
}
