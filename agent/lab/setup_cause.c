/* Installers and compilers write no report that a program could read, so their own words are all there is. */
#include "agent/lab/setup_cause.h"

#include "util/regex.h"
#include "util/text.h"

#define LINE_BYTES 240
#define LINES_AFTER 4 /* shown after the decisive one */
#define LAST_LINES 6  /* shown if none is known to be decisive */

/* The first row that matches any line wins, since the later ones also match what follows from a failure. */
static const struct sign {
	const char *pattern;
	enum cause_kind kind;
	bool takes_last; /* a chain of exceptions ends with the one that nobody caught */
} signs[] = {
	{"^error: micromamba could not install ", CAUSE_TOOL},
	{"(?i)requires? a different python|is incompatible with the project's python|current python version.*(?:not|n't) |"
	 "python version .* is not supported by the project|no interpreter found for python|"
	 "(?:requires?|needs?) (?:at least )?(?:node(?:\\.js)?|python|rustc|go|ruby|php|java|jdk|jvm)(?: version)? [v>=~^ ]*\\d|"
	 "engine \"node\" is incompatible|(?:error|ERR)\\S* .*(?:UNSUPPORTED_ENGINE|unsupported engine)|"
	 "(?:cmake|meson) .*(?:or higher is required|but project requires)|"
	 "rustc [\\d.]+ is not supported|feature `edition\\d+` is required|"
	 "release version \\d+ not supported|invalid (?:source|target) release|UnsupportedClassVersionError",
	 CAUSE_VERSION},
	{"(?i)fatal error: \\S+(?: No such file| file not found)|cannot find -l|No package '.*' found|"
	 "was not found in the pkg-config|^\\s*Could NOT find \\w+ \\(missing|error: Dependency .* not found|"
	 "executable not found|error: linker .* not found|can't find rust compiler|"
	 "configure: error: .*(?:not found|required|missing)|error while loading shared libraries",
	 CAUSE_MISSING},
	{"\\S:\\d+(?::\\d+)?: (?:fatal )?error\\b|\\berror(?:\\[E\\d+\\]| TS\\d+| CS\\d+):|"
	 "^\\[ERROR\\] \\S+:\\[\\d+,\\d+\\]|^e: \\S+\\.kts?:|undefined reference to",
	 CAUSE_COMPILER},
	{"(?i)could not solve for environment|no solution found|unable to resolve dependency tree|"
	 "could not find a version that|no matching (?:version|package)|cannot install .* conflicting|"
	 "version solving failed|failed to select a version|could not resolve dependencies|could not find gem",
	 CAUSE_UNRESOLVED},
	{"(?:^|[ :])(?:[\\w$]+\\.)*[A-Z]\\w*(?:Error|Exception)(?:$|:| \\[)|^Error(?::| \\[)", CAUSE_OTHER,
	 true},
	{"(?i)^\\W*(?:[\\w.-]+:? )?\\W*(?:error|fatal|critical)\\b(?![.-]\\w)|\\bERR_\\w+ |^E: |^curl: \\(",
	 CAUSE_OTHER},
	{"command not found|: \\d+: \\S+: not found$", CAUSE_MISSING, true},
};

/* A warning is never the cause, unless a tool warns of its own version and then crashes. */
static const char warning[] = "(?i)^\\W*(?:\\w+ )?\\W*(?:warn(?:ing)?|deprecation|notice)\\b|\\d: warning:";
static const char warning_of_version[] = "(?i)this version of \\S+ requires";

/* Frames of a stack trace, and what only says that some other command failed. */
static const char noise[] =
	"^\\W*$|^(?:npm \\S+)?\\s+at \\S|^\\s*File \".*\", line \\d|^\\s*\\.\\.\\. \\d+ more|^Traceback \\(|^Node\\.js v|"
	"subprocess-exited-with-error|metadata-generation-failed|CalledProcessError|originates from a subprocess|"
	"^npm (?:error|ERR!)(?:$| (?:code|errno|syscall|path|command|A complete log)\\b)|ELIFECYCLE|"
	"^g?make(?:\\[\\d+\\])?: (?:\\*\\*\\* \\[|Entering|Leaving)|^\\[ERROR\\] (?:$|COMPILATION ERROR|-> |To see|Re-run)";

static const char proxy_refusal[] =
	"(?i)assay does not allow|\\b(?:E|status\\w*\\W*|HTTP\\D{0,9}|response |error:? )403\\b|"
	"403\\W+forbidden|tunnel|ProxyError";

/* The proxy sees only whether a host answered. What went wrong inside TLS shows in the clients' words. */
static const char network_trouble[] =
	"(?i)ECONNRE(?:SET|FUSED)|ETIMEDOUT|EAI_AGAIN|timed? ?out|connection (?:reset|refused|closed|aborted)|"
	"ProxyError|certificate|could not resolve host|name resolution|network (?:error|is unreachable)|"
	"too many requests|bad gateway|service unavailable|internal server error|unauthorized|\\bE(?:40[13]|429|5\\d\\d)\\b";

struct line {
	struct span text;
	bool is_warning;
};

struct lines {
	struct line *items;
	size_t len;
};

void setup_cause_release(struct setup_cause *cause)
{
	strvec_release(&cause->lines);
}

/* A progress bar redraws its line after a CR, so each drawing counts as a line. */
static void split(struct lines *out, struct span output)
{
	AUTO_REGEX *is_noise = regex_of(noise);
	AUTO_REGEX *is_warning = regex_of(warning);
	AUTO_REGEX *is_of_version = regex_of(warning_of_version);

	for (struct span whole; span_next_line(&output, &whole);)
		for (struct span text; span_next(&whole, '\r', &text);) {
			text = span_trim_end(text_head(text, KIB));
			if (text.len && !regex_matches(is_noise, text))
				*PUSH(out) = (struct line){text, regex_matches(is_warning, text) &&
									 !regex_matches(is_of_version, text)};
		}
}

static const struct line *find_sign(const struct lines *lines, const struct sign *sign)
{
	AUTO_REGEX *regex = regex_of(sign->pattern);
	const struct line *found = NULL;

	EACH(line, lines)
		if ((!found || sign->takes_last) && !line->is_warning && regex_matches(regex, line->text))
			found = line;
	return found;
}

/* Quotes from `first` to `last`, and takes the clues from `decisive` to `last`. */
static void quote(struct setup_cause *cause, const struct line *first, const struct line *decisive,
		  const struct line *last)
{
	for (const struct line *line = first; line <= last; line++) {
		struct span text = span_trim(line->text);
		AUTO_BUF shown = {0};

		text_one_line(&shown, text_head(text, LINE_BYTES));
		strvec_pushf(&cause->lines, "%s%s", buf_text(&shown), text.len > LINE_BYTES ? "…" : "");
	}
	cause->decisive = (size_t)(decisive - first);
	cause->network_clues = (struct span){
		decisive->text.data, (size_t)(last->text.data - decisive->text.data) + last->text.len};
}

struct setup_cause setup_cause_find(struct span output)
{
	AUTO(array_release) struct lines lines = {0};
	struct setup_cause cause = {0};
	const struct line *found = NULL;

	split(&lines, output);
	if (!lines.len)
		return cause;
	const struct line *last = &lines.items[lines.len - 1];

	/* A command that the sandbox stopped ends with the reason, and nothing before that was fatal. */
	bool was_stopped = span_starts(last->text, "[assay: ");

	for (size_t i = 0; !was_stopped && !found && i < COUNT(signs); i++) {
		found = find_sign(&lines, &signs[i]);
		cause.kind = found ? signs[i].kind : CAUSE_OTHER;
	}
	if (found)
		quote(&cause, found, found, found + MIN(last - found, LINES_AFTER));
	else
		quote(&cause, last - MIN(lines.len - 1, LAST_LINES - 1), last, last);
	/* A package manager only warns of a registry that it cannot reach, and then finds no package. */
	if (cause.kind == CAUSE_UNRESOLVED || cause.kind == CAUSE_TOOL)
		cause.network_clues = output;
	else if (cause.kind != CAUSE_OTHER)
		cause.network_clues = span_of("");
	return cause;
}

bool setup_cause_is_refusal(const struct setup_cause *cause, const struct strvec *refused)
{
	EACH(host, refused) {
		const char *port = strrchr(*host, ':');

		if (span_has(cause->network_clues, (struct span){*host, (size_t)(port - *host)}))
			return true;
	}
	return refused->len && regex_test(cause->network_clues, proxy_refusal);
}

bool speaks_of_network_trouble(struct span text)
{
	return regex_test(text, network_trouble);
}
