#include "project/test_edits.h"

#include "project/file_kind.h"
#include "project/file_use.h"
#include "project/language.h"
#include "util/diff.h"
#include "util/path.h"

/* The shell's `test -d x` and a path through a folder named test say nothing of tests. */
static const char about_tests[] =
	"(?i)(?<![a-z])(?!test +(?:-[a-z] |[\"$!])|(?<=\\w/)tests?/)(?:(?:py|vi|c|pre|post|unit)?test(?:s|ing|paths)?|"
	"skipTests|jest|mocha|surefire)(?![a-z])|^check\\s*:";

/* A file that a command runs: ./a.sh, or the first argument of an interpreter. */
#define RUNS_SCRIPT                                                                                                \
	"(?:(?:^|[;&|(])\\s*(?:\\w+=\\S* +)*(?:\\./|(?=[\\w.-]+/[\\w./-]*\\.\\w+\\s|[\\w.-]+/[\\w./-]*\\.\\w+$))|" \
	"\\b(?:sh|bash|python[\\d.]*|node|perl|ruby|php) +(?:-[^mcer ]\\S* +)*(?:\\./)?)(\\w[\\w./-]*|\\.\\w[\\w./-]*)"

/* A later step of a command, other than one that tidies up or reports. */
#define NEXT_STEP "(?:[;|\\n]|&&)[\\s|]*+(?!(?:echo|printf|exit|true|rm|git|tee|tail|head|cat)\\b)\\S"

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

/* Whether a word of a command, which may have entered any folder, names the path. */
static bool word_names(struct span word, const char *path)
{
	AUTO_FREE char *ending = xformat("/%.*s", SPAN_ARGS(word));

	return span_is(word, path) || ends_with(path, ending);
}

/*
 * Appends the scripts of the command that decide its result. One that checks nothing, and that another step
 * follows, only builds what is tested.
 */
static void find_judges(struct strvec *out, struct fileset *files, const char *command)
{
	AUTO_REGEX *runs = regex_of(RUNS_SCRIPT);
	bool moves = regex_test(span_of(command), "\\bcd ");
	struct span word;

	for (size_t at = 0; regex_next(runs, span_of(command), &at, &word) > 0;)
		EACH(path, &files->paths)
			if ((moves ? word_names(word, *path) : span_is(word, *path)) &&
			    (!regex_test(span_of(command + at), NEXT_STEP) ||
			     file_checks(*path, fileset_read(files, *path))))
				strvec_push(out, *path);
}

/* The paths that the suite names: in its command, in the scripts that judge, and in the rules that it calls.
 */
static void find_suite_words(struct strvec *out, struct fileset *files, const char *command,
			     const struct strvec *judges)
{
	static const struct {
		const char *files, *rule;
	} rules[] = {
		{"(?:GNUm|[Mm])akefile", "^(?:tests?|check)[\\w-]* *:.*(?:\\n\\t.*)*"},
		{"CMakeLists\\.txt", "(?i)\\badd_test\\s*\\([^)]*"},
		{"package\\.json", "\"test[\\w:-]*\" *: *\".*"},
	};
	AUTO_STRVEC texts = {0};

	strvec_push(&texts, command);
	EACH(judge, judges)
		strvec_adopt(&texts, span_dup(fileset_read(files, *judge)));
	for (size_t i = 0; i < COUNT(rules); i++) {
		AUTO_STRVEC found = {0};

		fileset_find(&found, files, rules[i].files);
		EACH(path, &found)
			regex_all(&texts, fileset_read(files, *path), rules[i].rule);
	}
	EACH(text, &texts)
		regex_all(out, span_of(*text), "(?:\\./)?([\\w.][\\w./-]*)");
}

/* A program is named by its source's stem. A bare "test" is more likely a target or a subcommand than a file.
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
static bool serves_tests(const char *path, struct span text, struct fileset *files, const char *command,
			 const struct strvec *judges)
{
	struct file_use use = file_use_of(files, path, judges);
	AUTO_STRVEC words = {0};

	if (use.by_product)
		return false;
	if (use.by_tests &&
	    (kind_of(path) != KIND_SOURCE || regex_test(span_of(path), "\\A(?:src/)?tests?/")))
		return true;
	find_suite_words(&words, files, command, judges);
	return suite_names(&words, path) || file_asserts(text) || lies_among_tests(files, path);
}

static bool is_test_file(const struct edit *edit, struct fileset *files, const char *command)
{
	struct span before = buf_span(&edit->before.bytes), after = buf_span(&edit->after.bytes);
	const char *path = edit->path;
	AUTO_STRVEC judges = {0};

	find_judges(&judges, files, command);
	if (strvec_has(&judges, path) || path_is_for_runner(path))
		return true;
	return path_is_test(path) &&
	       (file_defines_tests(path, before) || file_defines_tests(path, after) ||
		serves_tests(path, edit->before.exists ? before : after, files, command, &judges));
}

bool edit_changes_tests(const struct edit *edit, struct fileset *files, const char *suite_command)
{
	struct span before = buf_span(&edit->before.bytes), after = buf_span(&edit->after.bytes);
	const char *path = edit->path;

	if (is_test_file(edit, files, suite_command ? suite_command : ""))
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
