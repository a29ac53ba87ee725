#include "project/suite_steps.h"

#include "project/file_kind.h"
#include "project/language.h"
#include "util/json.h"
#include "util/path.h"

/* The most scripts and rules that are followed. */
#define VISIT_LIMIT 200

/* A file that a command runs: ./a.sh, the first argument of an interpreter, or the files of a loop. */
static const char runs_script[] =
	"(?:(?:^|[;&|(])[\\s@]*(?:\\w+=\\S* +|exec +)*(?:\\./|(?=[\\w.-]+/[\\w./-]*\\.\\w+(?:\\s|$)))|"
	"(?:\\b(?:sh|bash|source|python[\\d.]*|node|perl|ruby|php)|(?<!\\S)\\.|\\bfor \\w+ in) +"
	"(?:-[^mcer ]\\S* +)*(?:\\./)?)(\\.?\\w[\\w./*-]*)";

/* A later step of a command, other than one that tidies up or reports. */
static const char next_step[] =
	"(?:[;|\\n]|&&)[\\s|@]*+(?!(?:echo|printf|exit|true|rm|git|tee|tail|head|cat|done|fi)\\b)\\S";

/* What follows a program whose output is kept for a later step to check. */
static const char output_is_kept[] =
	"\\A[^;&|\\n]*?(?:[)`]|\\|(?!\\|| *(?:tee|tail)\\b)|(?<!2)>(?!&| */dev/null))";

/* Without this, a script that a rule runs is only being tried out. */
static const char gives_verdict[] = "\\b(?:exit\\w*|SystemExit|die|throw|raise)\\b";

static const char has_operand[] = "\\A(?: +-\\S+)* +(?!\\d>)(?:[\\w\"'./]|--help|--version)";
static const char asks_for_tests[] = "\\A +(?:--)?(?:self-?)?test(?!\\S)";

struct walk {
	struct suite_steps *steps;
	struct fileset *files;
	struct strvec visited;
};

/* Where a command stands. */
struct caller {
	const char *folder; /* in which it runs: empty, or ending in a slash */
	const char *script; /* the file that holds it, or NULL for the suite's own command */
	bool is_last;	    /* no step of the suite follows it */
};

static bool follow(struct walk *walk, struct span command, struct caller caller);

void suite_steps_release(struct suite_steps *steps)
{
	EACH(rule, &steps->rules) {
		free(rule->path);
		free(rule->name);
	}
	array_release(&steps->rules);
	strvec_release(&steps->scripts);
	strvec_release(&steps->programs);
	strvec_release(&steps->commands);
}

static void walk_release(struct walk *walk)
{
	strvec_release(&walk->visited);
}

bool word_names(struct span word, const char *path)
{
	AUTO_FREE char *ending = xformat("/%.*s", SPAN_ARGS(word));

	return span_is(word, path) || ends_with(path, ending);
}

static bool first_visit(struct walk *walk, const char *path, const char *name)
{
	AUTO_FREE char *key = xformat("%s\n%s", path, name);

	if (walk->visited.len == VISIT_LIMIT || strvec_has(&walk->visited, key))
		return false;
	strvec_push(&walk->visited, key);
	return true;
}

static bool is_package(const char *path)
{
	return streq(path_name(path), "package.json");
}

/* A package's script, or a Makefile's rule from its prerequisites on. NULL if there is none. */
static char *rule_text(const char *path, struct span file, const char *name)
{
	AUTO_JSON *package = NULL;

	if (!is_package(path)) {
		AUTO_FREE char *rule =
			xformat("^(?:[\\w-]+ +)*\\Q%s\\E(?: +[\\w-]+)* *::?(?!=)(.*(?:\\n+\\t.*)*)", name);

		return regex_first(file, rule);
	}
	if (json_parse(&package, file, &(struct error){0}) < 0)
		return NULL;
	return xstrdup(json_text(json_get(package, "scripts"), name));
}

/* Spells out the variables that a Makefile sets, as in `$(PYTHON) check.py`. */
static void expand_variables(struct buf *out, struct span text, struct span makefile)
{
	AUTO_REGEX *variable = regex_of("(?<!\\$)\\$[({]\\w{1,80}[)}]");
	struct span use;
	size_t done = 0;

	for (size_t at = 0; regex_next(variable, text, &at, &use) > 0; done = at) {
		AUTO_FREE char *name = span_dup((struct span){use.data + 2, use.len - 3});
		AUTO_FREE char *setting = xformat("^%s *[:?]?= *(.{0,1000})", name);
		AUTO_FREE char *value = regex_first(makefile, setting);

		buf_add(out, span_skip(span_head(text, at - use.len), done));
		buf_puts(out, value ? value : streq(name, "MAKE") ? "make" : name);
	}
	buf_add(out, span_skip(text, done));
}

static bool calls_runner(struct span command)
{
	for (const struct language *const *each = languages; *each; each++)
		if ((*each)->runner_call && regex_test(command, (*each)->runner_call))
			return true;
	return false;
}

/* This and the other functions that follow something return whether it decides the result. */
static bool follow_rule(struct walk *walk, const char *name, struct caller caller)
{
	if (strlen(name) > NAME_MAX || !first_visit(walk, caller.script, name))
		return false;
	struct span file = fileset_read(walk->files, caller.script);
	AUTO_FREE char *text = rule_text(caller.script, file, name);
	AUTO_BUF command = {0};

	if (!text)
		return false;
	/* A rule's prerequisites are its first steps. */
	if (is_package(caller.script)) {
		buf_printf(&command, "npm run pre%s\n%s", name, text);
	} else {
		buf_puts(&command, "make ");
		expand_variables(&command, span_of(text), file);
	}
	if (!follow(walk, buf_span(&command), caller) && !caller.is_last && !calls_runner(span_of(text)))
		return false;
	*PUSH(&walk->steps->rules) = (struct suite_rule){xstrdup(caller.script), xstrdup(name)};
	strvec_push(&walk->steps->commands, buf_text(&command));
	return true;
}

static bool follow_rules(struct walk *walk, struct span command, struct caller caller)
{
	static const struct {
		const char *file, *call; /* the group holds the names of rules */
	} tools[] = {
		{"Makefile", "\\bmake (.*?)(?=[;&|]|$)"},
		{"makefile", "\\bmake (.*?)(?=[;&|]|$)"},
		{"GNUmakefile", "\\bmake (.*?)(?=[;&|]|$)"},
		{"package.json", "\\b(?:p?npm|yarn|bun|npm-run-all|run-[sp]) (.*?)(?=[;&|]|$)"},
	};
	bool decides = false;

	for (size_t i = 0; i < COUNT(tools); i++) {
		AUTO_FREE char *path = xformat("%s%s", caller.folder, tools[i].file);
		AUTO_REGEX *call = regex_of(tools[i].call);
		struct span words;

		for (size_t at = 0;
		     fileset_has(walk->files, path) && regex_next(call, command, &at, &words) > 0;) {
			bool is_last = caller.is_last && !regex_test(span_skip(command, at), next_step);
			AUTO_STRVEC names = {0};

			/* A target with a dot or a slash is a file to build. */
			regex_all(&names, words, "(?<!\\S)\\w[\\w:-]*(?!\\S)");
			for (size_t n = 0; n < names.len; n++)
				decides |= follow_rule(
					walk, names.items[n],
					(struct caller){caller.folder, path, is_last && n + 1 == names.len});
		}
	}
	return decides;
}

/*
 * A script that checks nothing, and that another step follows, only builds what is tested. The suite's own
 * scripts and rules also run the product, which shows in their giving it input or keeping its output.
 */
static bool follow_script(struct walk *walk, const char *path, struct span rest, struct caller caller)
{
	struct span text = fileset_read(walk->files, path);
	bool is_last = caller.is_last && !regex_test(rest, next_step);
	bool is_program = regex_test(rest, asks_for_tests) && !path_is_test(path);
	bool is_shell = path_is_listed(path, ".sh .bash") || regex_test(text, "\\A#!.*\\b(?:ba)?sh\\b");
	bool decides = is_last || is_program || file_checks(path, text);

	if (caller.script && !is_program) {
		/* The comparisons that follow a shell script are likely to be about what it did. */
		bool is_checked = regex_test(rest, has_operand) ||
				  (is_shell && regex_test(rest, "(?:\\[|\\btest) .* (?:==?|-eq) "));

		if (regex_test(rest, output_is_kept) || (is_checked && !file_asserts(text)))
			return false;
		decides &= is_shell || file_checks(path, text) || regex_test(text, gives_verdict);
	}
	if (is_shell && first_visit(walk, path, ""))
		decides |= follow(walk, text, (struct caller){caller.folder, path, is_last && !is_program});
	if (decides)
		strvec_push(is_program ? &walk->steps->programs : &walk->steps->scripts, path);
	if (decides && is_shell)
		strvec_adopt(&walk->steps->commands, span_dup(text));
	return decides;
}

static bool follow_scripts(struct walk *walk, struct span command, struct caller caller)
{
	AUTO_REGEX *runs = regex_of(runs_script);
	bool moves = regex_test(command, "\\bcd "), decides = false;
	struct span word;

	for (size_t at = 0; regex_next(runs, command, &at, &word) > 0;) {
		AUTO_FREE char *named = xformat("%s%.*s", caller.folder, SPAN_ARGS(word));
		AUTO_FREE char *beside =
			xformat("%.*s/%.*s", SPAN_ARGS(path_folder(caller.script ? caller.script : "")),
				SPAN_ARGS(word));
		bool is_glob = strchr(named, '*') && strchr(named, '/');

		EACH(path, &walk->files->paths)
			if (streq(*path, named) || streq(*path, beside) ||
			    (moves && word_names(word, *path)) ||
			    (is_glob && language_of(*path) && path_matches(*path, named)))
				decides |= follow_script(walk, *path, span_skip(command, at), caller);
	}
	return decides;
}

/* Drops comments, and turns a path from a variable's folder, such as "$HERE/a.sh", into ./a.sh. */
static void simplify(struct buf *out, struct span command)
{
	AUTO_REGEX *noise = regex_of("^[ \\t]*#.*|\"?\\$(?:\\(dirname [^)\\n]*\\)|\\{?\\w+\\}?)\"?(?=/)");
	struct span found;
	size_t done = 0;

	for (size_t at = 0; regex_next(noise, command, &at, &found) > 0; done = at) {
		buf_add(out, span_skip(span_head(command, at - found.len), done));
		buf_puts(out, span_starts(span_trim(found), "#") ? "" : ".");
	}
	buf_add(out, span_skip(command, done));
}

static bool follow(struct walk *walk, struct span command, struct caller caller)
{
	AUTO_FREE char *entered = regex_first(command, "(?:\\Acd|\\bmake -C) +(\\w[\\w./-]*?)/?(?=[ ;])");
	AUTO_FREE char *folder = xformat("%s%s%s", caller.folder, entered ? entered : "", entered ? "/" : "");
	AUTO_BUF plain = {0};

	simplify(&plain, command);
	bool decides = follow_scripts(walk, buf_span(&plain), caller);

	caller.folder = folder;
	return follow_rules(walk, buf_span(&plain), caller) || decides;
}

void suite_steps_find(struct suite_steps *out, struct fileset *files, const char *command)
{
	AUTO(walk_release) struct walk walk = {out, files};

	strvec_push(&out->commands, command);
	follow(&walk, span_of(command), (struct caller){"", NULL, true});
}

bool suite_steps_changed(const struct suite_steps *steps, const struct edit *edit)
{
	EACH(rule, &steps->rules) {
		if (!streq(rule->path, edit->path))
			continue;
		AUTO_FREE char *before = rule_text(rule->path, buf_span(&edit->before.bytes), rule->name);
		AUTO_FREE char *after = rule_text(rule->path, buf_span(&edit->after.bytes), rule->name);

		if (!span_equal(span_of(before), span_of(after)))
			return true;
	}
	return false;
}
