#include "project/test_edits.h"

#include "project/file_kind.h"
#include "project/file_use.h"
#include "project/language.h"
#include "project/suite_steps.h"
#include "util/diff.h"
#include "util/path.h"

/* The shell's `test -d x` and a path through a folder named test say nothing of tests. */
static const char about_tests[] =
	"(?i)(?<![a-z])(?!test +(?:-[a-z] |[\"$!])|(?<=\\w/)tests?/)(?:(?:py|vi|c|pre|post|unit)?test(?:s|ing|paths)?|"
	"skipTests|jest|mocha|surefire)(?![a-z])|^check\\s*:";

/* An example at Python's prompt, with the output that it expects. */
static const char doctest[] = "^[ \\t]*>>> .*(?:\\n(?![ \\t]*(?:\"\"\"|'''|```|$)).*)*";

/* Files that tools and frameworks find by their names or places, so that no product code has to name them. */
static const char settings[] =
	"(?i)(?:\\A|/)(?:\\.|src/main/|[^/]*(?:config|settings|schema|manifest|compose))";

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

	if (!language || !language->gather_tests)
		return false;
	language->gather_tests(&old_tests, before);
	language->gather_tests(&new_tests, after);
	return !span_equal(buf_span(&old_tests), buf_span(&new_tests));
}

static size_t indent_of(struct span line)
{
	return span_trim_end(line).len - span_trim(line).len;
}

/* Whether a line that opens a block around `line` is about tests. `above` is the text before `line`. */
static bool lies_in_test_block(struct span above, struct span line)
{
	for (size_t depth = indent_of(line); depth && above.len;) {
		const char *end = memrchr(above.data, '\n', above.len - 1);
		struct span outer = span_skip(above, end ? (size_t)(end + 1 - above.data) : 0);

		above.len -= outer.len;
		if (!span_trim(outer).len || indent_of(outer) >= depth)
			continue;
		if (regex_test(outer, about_tests))
			return true;
		depth = indent_of(outer);
	}
	return false;
}

/* For a program that can test itself: whether the edit touches an assertion, or code that is about tests. */
static bool changes_self_test(struct span before, struct span after)
{
	AUTO_DIFFERENCES differences = {0};

	diff_lines(&differences, before, after);
	EACH(difference, &differences) {
		struct span rest = before, line;

		for (size_t i = 0; i < difference->old_line; i++)
			span_next(&rest, '\n', &line);
		struct span above = span_head(before, before.len - rest.len);

		if (file_asserts(difference->removed) || regex_test(difference->removed, about_tests) ||
		    regex_test(difference->added, about_tests) ||
		    lies_in_test_block(above, difference->removed) ||
		    lies_in_test_block(above, difference->added))
			return true;
	}
	return false;
}

/* Examples are only documentation unless a command, a runner's settings or a test asks for them to be run. */
static bool runs_doctests(struct fileset *files, const struct suite_steps *steps)
{
	EACH(command, &steps->commands)
		if (strstr(*command, "doctest"))
			return true;
	EACH(path, &files->paths) {
		AUTO_CONTENT content = {0};

		if (path_is_listed(*path, ".py .ini .cfg .toml"))
			fileset_copy(&content, files, *path);
		if (regex_test(buf_span(&content.bytes), "--x?doctest|^\\s*(?:import|from) .*\\bdoctest\\b"))
			return true;
	}
	return false;
}

static void gather_doctests(struct buf *out, struct span text)
{
	AUTO_STRVEC examples = {0};

	regex_all(&examples, text, doctest);
	strvec_join(out, &examples, "\n");
}

static bool changes_doctests(struct span before, struct span after)
{
	AUTO_BUF old_examples = {0};
	AUTO_BUF new_examples = {0};

	gather_doctests(&old_examples, before);
	gather_doctests(&new_examples, after);
	return !span_equal(buf_span(&old_examples), buf_span(&new_examples));
}

/*
 * The paths that the suite names: in its command, in the scripts that judge, and in the rules that it calls.
 */
static void find_suite_words(struct strvec *out, struct fileset *files, const struct suite_steps *steps)
{
	static const struct {
		const char *files, *rule;
	} rules[] = {
		{"(?:GNUm|[Mm])akefile", "^(?:tests?|check)[\\w-]* *:.*(?:\\n\\t.*)*"},
		{"CMakeLists\\.txt", "(?i)\\badd_test\\s*\\([^)]*"},
		{"package\\.json", "\"test[\\w:-]*\" *: *\".*"},
	};
	AUTO_STRVEC texts = {0};

	strvec_push_all(&texts, strvec_strings(&steps->commands));
	EACH(script, &steps->scripts)
		strvec_adopt(&texts, span_dup(fileset_read(files, *script)));
	for (size_t i = 0; i < COUNT(rules); i++) {
		AUTO_STRVEC found = {0};

		fileset_find(&found, files, rules[i].files);
		EACH(path, &found)
			regex_all(&texts, fileset_read(files, *path), rules[i].rule);
	}
	EACH(text, &texts)
		regex_all(out, span_of(*text), "(?:\\./)?([\\w.][\\w./-]*)");
}

/*
 * A program is named by its source's stem. A bare "test" is more likely a target or a subcommand than a file.
 */
static bool suite_names(const struct strvec *words, const char *path)
{
	const char *extension = kind_extension(path);
	AUTO_FREE char *stem =
		span_dup(span_head(span_of(path), strlen(path) - strlen(extension) - !!*extension));
	AUTO_FREE char *folder = span_dup(path_test_folder(path));

	EACH(word, words) {
		bool bare = streq(*word, "test") || streq(*word, "tests");

		if (word_names(span_of(*word), path) || (!bare && word_names(span_of(*word), stem)) ||
		    (*folder && !streq(*word, "test") && path_is_within(*word, folder)))
			return true;
	}
	return false;
}

static bool lies_among_tests(struct fileset *files, const char *path)
{
	struct span folder = path_test_folder(path);

	EACH(other, &files->paths)
		if (folder.len && strncmp(*other, folder.data, folder.len) == 0 &&
		    span_equal(path_test_folder(*other), folder) && language_of(*other) &&
		    file_defines_tests(*other, fileset_read(files, *other)))
			return true;
	return false;
}

/*
 * For a file that is named or placed like a test, and defines none. Tests import product code too, so their
 * use of a source says that it is their helper only in the project's own tests/ or src/test/.
 */
static bool serves_tests(const char *path, struct span text, struct fileset *files,
			 const struct suite_steps *steps)
{
	struct file_use use = file_use_of(files, path, &steps->scripts);
	AUTO_STRVEC words = {0};

	if (use.by_product)
		return false;
	if ((use.by_tests || use.by_tooling) &&
	    (kind_of(path) != KIND_SOURCE || regex_test(span_of(path), "\\A(?:src/)?tests?/")))
		return true;
	find_suite_words(&words, files, steps);
	return suite_names(&words, path) || file_asserts(text) || lies_among_tests(files, path);
}

/* A module that product code imports, with a function such as test_connection() that checks nothing. */
static bool only_resembles_test(const char *path, struct span text, struct fileset *files,
				const struct suite_steps *steps)
{
	const struct language *language = language_of(path);
	AUTO_BUF tests = {0};
	AUTO_STRVEC words = {0};

	if (path_test_folder(path).len || !language->gather_tests)
		return false;
	language->gather_tests(&tests, text);
	find_suite_words(&words, files, steps);
	return !tests.len && !suite_names(&words, path) &&
	       file_use_of(files, path, &steps->scripts).by_product;
}

static bool is_manifest(const char *path)
{
	for (const struct language *const *each = languages; *each; each++) {
		if (!(*each)->manifests)
			continue;
		AUTO_FREE char *pattern = xformat("(?:\\A|/)(?:%s)\\z", (*each)->manifests);

		if (regex_test(span_of(path), pattern))
			return true;
	}
	return false;
}

static bool suite_compares_with(const struct suite_steps *steps, const char *path)
{
	AUTO_STRVEC comparisons = {0};
	AUTO_STRVEC words = {0};

	EACH(command, &steps->commands)
		regex_all(&comparisons, span_of(*command), "\\b(?:diff|cmp) [^;&|\\n]*");
	EACH(comparison, &comparisons)
		regex_all(&words, span_of(*comparison), "(?:\\./)?([\\w.][\\w./-]*)");
	return strvec_has(&words, path);
}

/* Cases and expected values may lie anywhere. What marks them is that nothing but tests reads them. */
static bool is_test_data(const char *path, struct fileset *files, const struct suite_steps *steps)
{
	bool is_data = kind_of(path) == KIND_DATA || path_is_listed(path, ".yml .yaml .toml") ||
		       (kind_of(path) == KIND_OTHER && *kind_extension(path) &&
			!language_comments(path, span_of("")));
	bool is_compared = kind_of(path) != KIND_SOURCE && suite_compares_with(steps, path);

	if (!is_compared && (!is_data || is_manifest(path) || regex_test(span_of(path), settings)))
		return false;
	struct file_use use = file_use_of(files, path, &steps->scripts);

	return !use.by_product && (is_compared || (use.by_tests && !use.by_tooling));
}

/* A script of the suite is a program as well if product code imports it, or if it runs its own examples. */
static bool is_program(const char *path, struct fileset *files, const struct suite_steps *steps)
{
	return strvec_has(&steps->programs, path) ||
	       (strvec_has(&steps->scripts, path) && !path_is_test(path) &&
		(fileset_matches(files, path, "\\btestmod\\(\\)") ||
		 file_use_of(files, path, &steps->scripts).by_product));
}

static bool is_test_file(const struct edit *edit, struct fileset *files, const struct suite_steps *steps)
{
	struct span before = buf_span(&edit->before.bytes), after = buf_span(&edit->after.bytes);
	struct span text = edit->before.exists ? before : after;
	const char *path = edit->path;

	if (strvec_has(&steps->scripts, path) || path_is_for_runner(path))
		return true;
	if (!path_is_test(path))
		return is_test_data(path, files, steps);
	if (file_defines_tests(path, before) || file_defines_tests(path, after))
		return !only_resembles_test(path, text, files, steps);
	return serves_tests(path, text, files, steps);
}

bool edit_changes_tests(const struct edit *edit, struct fileset *files, const char *suite_command)
{
	struct span before = buf_span(&edit->before.bytes), after = buf_span(&edit->after.bytes);
	const char *path = edit->path;
	AUTO_SUITE_STEPS steps = {0};

	suite_steps_find(&steps, files, suite_command ? suite_command : "");
	if (suite_steps_changed(&steps, edit) || changes_inner_tests(language_of(path), before, after) ||
	    (changes_doctests(before, after) && runs_doctests(files, &steps)))
		return true;
	if (is_program(path, files, &steps))
		return changes_self_test(before, after);
	if (is_test_file(edit, files, &steps))
		return true;
	for (const struct language *const *each = languages; *each; each++)
		for (size_t i = 0; i < LANGUAGE_ROWS && (*each)->mixed_files[i].glob; i++)
			if (path_matches(path_name(path), (*each)->mixed_files[i].glob))
				return changes_test_section(before, after, (*each)->mixed_files[i].heading);
	return false;
}
