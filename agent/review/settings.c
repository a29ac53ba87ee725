#include "agent/review/settings.h"

#include "agent/record/finding.h"
#include "llm/llm.h"
#include "util/regex.h"
#include "util/text.h"

enum type {
	SWITCH,
	TEXT,	/* one of the choices, if the option has any */
	CHOICE, /* stored as its place among them */
	LIST,
	WHOLE,
	NUMBER,
};

/* Where a setting may come from. Each also allows those above it. */
enum reach {
	FLAG,
	CONFIG,
	PROJECT, /* .assay: never the endpoint, the spending or the sandbox */
};

#define AT(member) offsetof(struct settings, member)

// clang-format off
static const struct setting {
	struct option option;
	size_t offset;
	enum type type;
	enum reach reach;
} table[] = {
	{{"base", "REF", "compare with the merge base of REF and head (default: the default branch)"}, AT(base), TEXT, CONFIG},
	{{"head", "REF", "the commit to look at (default: HEAD)"}, AT(head), TEXT, FLAG},
	{{"staged", NULL, "look at what is staged, against HEAD"}, AT(staged), SWITCH, FLAG},
	{{"worktree", NULL, "look at the work tree and its new files, against HEAD"}, AT(worktree), SWITCH, FLAG},
	{{"model", "MODEL", "the model", "anthropic/claude-sonnet-5.5"}, AT(model), TEXT, CONFIG},
	{{"base-url", "URL", "the model's API", LLM_DEFAULT_URL}, AT(base_url), TEXT, CONFIG},
	{{"dialect", "openrouter|openai|local|chat|messages", "what the API accepts (default: from the URL)"}, AT(dialect), TEXT, CONFIG},
	{{"key-header", "NAME", "the header in which a gateway wants ASSAY_API_KEY"}, AT(key_header), TEXT, CONFIG},
	{{"price", "IN,OUT", "the model's price, in dollars per million tokens"}, AT(price), TEXT, CONFIG},
	{{"effort", "none|minimal|low|medium|high|xhigh|max", "how long the model reasons"}, AT(effort), TEXT, CONFIG},
	{{"max-cost", "USD", "never spend more than this", "1"}, AT(max_cost), NUMBER, CONFIG},
	{{"max-turns", "N", "the most turns in one conversation", "20"}, AT(max_turns), WHOLE, CONFIG},
	{{"deadline", "SECONDS", "stop after this long; 0 is never"}, AT(deadline), NUMBER, CONFIG},
	{{"no-model", NULL, "ask no model, so a review only compares the suite and runs saved proofs"}, AT(no_model), SWITCH, CONFIG},
	{{"no-challenge", NULL, "skip the second opinion on confirmed findings"}, AT(no_challenge), SWITCH, CONFIG},
	{{"no-cache", NULL, "reuse no earlier review or suite result"}, AT(no_cache), SWITCH, CONFIG},
	{{"replay", "FILE", "play the model's side of a saved events.jsonl"}, AT(replay), TEXT, FLAG},
	{{"resume", NULL, "keep an interrupted review's findings, and go on"}, AT(resume), SWITCH, FLAG},
	{{"sandbox", "microvm|bwrap|podman|docker", "where commands run", "microvm"}, AT(sandbox), CHOICE, CONFIG},
	{{"image", "REF", "run in this image of Podman's or Docker's, or OCI archive; '' for none"}, AT(image), TEXT, CONFIG},
	{{"setup", "CMD", "installs the dependencies; '' for none (default: the stack's)"}, AT(setup), TEXT, PROJECT},
	{{"test", "CMD", "runs the suite; '' for none (default: the stack's)"}, AT(test), TEXT, PROJECT},
	{{"tests", "all|affected", "which tests run (default: all; in the hook, affected)"}, AT(tests), CHOICE, CONFIG},
	{{"test-timeout", "SECONDS", "limits one run of the suite; emulation gets more", "600"}, AT(test_timeout), NUMBER, PROJECT},
	{{"skip", "GLOB", "keep these files' diffs from the model; may repeat"}, AT(skip), LIST, PROJECT},
	{{"mount", "DIR", "show the sandbox this folder, read-only; may repeat"}, AT(mounts), LIST, CONFIG},
	{{"allow-host", "HOST", "let set-up reach HOST or HOST:PORT; may repeat"}, AT(hosts), LIST, CONFIG},
	{{"setup-env", "NAME", "pass this variable to set-up alone; may repeat"}, AT(setup_variables), LIST, CONFIG},
	{{"untrusted", NULL, "take no commands from a .assay that base lacks, as for a fork"}, AT(untrusted), SWITCH, CONFIG},
	{{"block-at", "low|medium|high", "the least severity that blocks", "low"}, AT(block_at), CHOICE, PROJECT},
	{{"strict", NULL, "let an incomplete review stop the push"}, AT(strict), SWITCH, CONFIG},
	{{"format", "text|json|markdown|sarif|github", "the form of the report", "text"}, AT(format), TEXT, CONFIG},
	{{"show-dropped", NULL, "list the findings that the referee dropped"}, AT(show_dropped), SWITCH, CONFIG},
	{{"out", "DIR", "write the results to this folder too"}, AT(out), TEXT, CONFIG},
};
// clang-format on

_Static_assert(COUNT(table) <= 64, "settings.chosen has a bit for each row");

/* "max-cost", "maxCost" and "maxcost" are one name. */
static bool same_name(const char *name, struct span given)
{
	for (;; name++, given = span_skip(given, 1)) {
		name += *name == '-';
		span_eat(&given, "-");
		if (!*name || !given.len)
			return !*name && !given.len;
		if (*name != tolower((unsigned char)*given.data))
			return false;
	}
}

static const struct setting *find(struct span name)
{
	for (size_t i = 0; i < COUNT(table); i++)
		if (same_name(table[i].option.name, name))
			return &table[i];
	return NULL;
}

const struct option *settings_option(const char *name)
{
	const struct setting *setting = find(span_of(name));

	return setting ? &setting->option : NULL;
}

const struct option *settings_option_at(size_t index)
{
	return index < COUNT(table) ? &table[index].option : NULL;
}

static void *member(struct settings *settings, const struct setting *setting)
{
	return (char *)settings + setting->offset;
}

void settings_release(struct settings *settings)
{
	for (size_t i = 0; i < COUNT(table); i++)
		if (table[i].type == TEXT)
			replace(member(settings, &table[i]), NULL);
		else if (table[i].type == LIST)
			strvec_release(member(settings, &table[i]));
	project_config_release(&settings->projects);
}

/* The place of `value` among "a|b|c", or -1. */
static int choose(const char *choices, const char *value)
{
	struct span rest = span_of(choices), choice;

	for (int place = 0; span_next(&rest, '|', &choice); place++)
		if (choice.len == strlen(value) && strncasecmp(choice.data, value, choice.len) == 0)
			return place;
	return -1;
}

static bool parse_number(double *out, const char *text)
{
	char *end;

	*out = strtod(text, &end);
	return end != text && !*end && isfinite(*out) && *out >= 0;
}

static char *lower_case(const char *text)
{
	char *lower = span_dup(span_of(text));

	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return lower;
}

/* Returns NULL, or what the value should have been. */
static const char *assign(void *slot, const struct setting *setting, const char *value)
{
	const char *choices =
		setting->option.value && strchr(setting->option.value, '|') ? setting->option.value : NULL;
	int choice = choose(choices ? choices : "false|true|no|yes|off|on|0|1", value);
	double number;

	if (choices && choice < 0)
		return choices;
	switch (setting->type) {
	case SWITCH:
		*(bool *)slot = choice % 2 == 1;
		return choice < 0 && *value ? "true or false" : NULL;
	case TEXT:
		replace(slot, choices ? lower_case(value) : xstrdup(value));
		return NULL;
	case CHOICE:
		*(int *)slot = choice;
		return NULL;
	case LIST:
		strvec_push(slot, value);
		return *value ? NULL : "something other than an empty value";
	case WHOLE:
		if (!parse_number(&number, value) || number < 1 || number > 1e6 || number != floor(number))
			return "a whole number from 1 on";
		*(int *)slot = (int)number;
		return NULL;
	case NUMBER:
		return parse_number(slot, value) ? NULL : "a number, such as 0.5 or 60";
	}
	return NULL;
}

/* `origin` goes before the name in a message: "--", say. */
static int set(struct settings *settings, const struct setting *setting, const char *pair, const char *origin,
	       struct error *err)
{
	const char *value = strchr(pair, '=') + 1;
	const char *wanted = assign(member(settings, setting), setting, value);

	if (wanted)
		return error_set(err, ERROR_INPUT, "%s%.*s takes %s, not '%s'", origin,
				 (int)(value - pair - 1), pair, wanted, value);
	return 0;
}

static struct span name_of(const char *pair)
{
	return (struct span){pair, strcspn(pair, "=")};
}

static uint64_t bit_of(const struct setting *setting)
{
	return (uint64_t)1 << (setting - table);
}

void settings_mark_chosen(struct settings *settings, const char *name)
{
	settings->chosen |= bit_of(find(span_of(name)));
}

bool settings_is_chosen(const struct settings *settings, const char *name)
{
	return settings->chosen & bit_of(find(span_of(name)));
}

static int set_all(struct settings *settings, const char *const *pairs, enum reach reach, struct error *err)
{
	for (; pairs && *pairs; pairs++) {
		const struct setting *setting = find(name_of(*pairs));

		if (!setting && reach == FLAG)
			return error_set(err, ERROR_INPUT, "there is no setting '%.*s'",
					 SPAN_ARGS(name_of(*pairs)));
		/* git config may hold keys that a later release wrote. */
		if (!setting || setting->reach < reach)
			continue;
		if (set(settings, setting, *pairs, reach == FLAG ? "--" : "git config assay.", err) < 0)
			return -1;
		settings->chosen |= bit_of(setting);
	}
	return 0;
}

/* A path in git config must mean the same from every folder. */
static void anchor_image(struct settings *settings, const struct repo *repo)
{
	if (repo && repo_root(repo) && settings->image)
		replace(&settings->image, image_anchor(settings->image, repo_root(repo)));
}

int settings_load(struct settings *out, struct repo *repo, const char *const *defaults,
		  const char *const *flags, struct error *err)
{
	AUTO_STRVEC config = {0};

	for (size_t i = 0; i < COUNT(table); i++)
		if (table[i].option.initial)
			assign(member(out, &table[i]), &table[i], table[i].option.initial);
	if (set_all(out, defaults, FLAG, err) < 0)
		return -1;
	out->chosen = 0;
	if (repo_config(repo, &config, err) < 0 || set_all(out, strvec_strings(&config), CONFIG, err) < 0)
		return -1;
	anchor_image(out, repo);
	if (set_all(out, flags, FLAG, err) < 0)
		return -1;
	if ((out->head != NULL) + out->staged + out->worktree > 1)
		return error_set(err, ERROR_INPUT,
				 "--head, --staged and --worktree each name what to look at; give one");
	if (out->no_model && out->replay)
		return error_set(err, ERROR_INPUT,
				 "--replay plays a model, and --no-model has none; give one");
	return 0;
}

/* A command, not quoted as a whole, in which git would drop a quote or take the rest for a comment. */
#define MANGLED_COMMAND                                                                                        \
	"(?i)^[ \\t]*+((?:test|setup|env)[ \\t]*+=[ \\t]*+(?!\"(?:[^\"\\\\\\n]|\\\\.)*+\"[ \\t]*(?:[;#].*)?$)" \
	"(?:[^\"\\\\;#\\n]|\\\\.)*+(?:\"|;[ \\t]*+\\S|(?<=\\S)#).*)"

/* Half of a suite's command may well pass, and would then read as the suite. */
static void notice_mangled(struct span text, const struct observer *observer)
{
	AUTO_REGEX *mangled = regex_of(MANGLED_COMMAND);
	struct span line;

	for (size_t offset = 0; regex_next(mangled, text, &offset, &line) > 0;)
		observer_notice(
			observer,
			".assay: git-config syntax drops quotes, and all after a ; or #, from `%.*s`; "
			"put the whole command in double quotes, and write \\\" for a quote inside it",
			SPAN_ARGS(text_head(line, 200)));
}

/* Gives UTF-8 with LF endings. git reads a lone CR as a blank, so that a comment would hide all after it. */
static int decode_project(struct buf *out, struct span saved, struct error *err)
{
	AUTO_BUF text = {0};

	if (text_decode(&text, saved, err) < 0)
		return -1;
	for (struct span rest = buf_span(&text), line; span_next(&rest, '\r', &line);) {
		buf_add(out, line);
		if (!span_starts(rest, "\n") && !span_starts(rest, "\r\n"))
			buf_putc(out, '\n');
	}
	return 0;
}

/* A .assay while it is read. */
struct reading {
	struct settings *settings;
	const char *name;
	const struct observer *observer;
	bool has_sections;
};

/* Returns 1 if the key is one that says how to run a project, 0 if it is not, or -1. */
static int set_in_section(const struct reading *reading, const char *pair, struct error *err)
{
	struct project_section *section = &reading->settings->projects.common;
	struct span key = name_of(pair), folder = span_of(".");
	const char *last_dot = memrchr(key.data, '.', key.len);
	bool is_command = span_is(key, "setup") || span_is(key, "test");

	if (last_dot && !span_eat(&key, "project.") && !span_eat(&key, "projects."))
		return 0;
	if (last_dot && last_dot >= key.data) {
		folder = span_head(key, (size_t)(last_dot - key.data));
		key = span_skip(key, folder.len + 1);
	}
	/*
	 * Beside sections, the commands below [assay] are the top's. Alone, they are the whole repository's.
	 */
	if (is_command && !reading->has_sections)
		return 0;
	if ((last_dot || is_command) &&
	    project_config_add(&section, &reading->settings->projects, folder, err) < 0)
		return -1;
	return project_section_set(section, key, strchr(pair, '=') + 1, err);
}

static int set_from_file(const struct reading *reading, const char *pair, struct error *err)
{
	const struct setting *setting = find(name_of(pair));
	AUTO_FREE char *origin = xformat("in %s, ", reading->name);
	int taken = set_in_section(reading, pair, err);

	if (taken)
		return taken < 0 ? error_set(err, ERROR_INPUT, "%s%s", origin, err->message) : 0;
	if (starts_with(pair, "project."))
		observer_notice(reading->observer,
				".assay: ignoring %.*s; a project takes setup, test, tools, service and env",
				SPAN_ARGS(name_of(pair)));
	else if (span_has(name_of(pair), span_of(".")))
		observer_notice(reading->observer, ".assay: ignoring %.*s, which is not below `[assay]`",
				SPAN_ARGS(name_of(pair)));
	else if (!setting || setting->reach < PROJECT)
		observer_notice(reading->observer, ".assay: ignoring assay.%.*s, which %s",
				SPAN_ARGS(name_of(pair)),
				setting ? "only a flag or git config may set" : "is no setting");
	else if (setting->type == LIST || !(reading->settings->chosen & bit_of(setting)))
		return set(reading->settings, setting, pair, origin, err);
	return 0;
}

int settings_add_project(struct settings *settings, struct span text, const char *name,
			 const struct observer *observer, struct error *err)
{
	struct reading reading = {settings, name, observer};
	AUTO_BUF decoded = {0};
	AUTO_STRVEC pairs = {0};

	if (decode_project(&decoded, text, err) < 0)
		return error_set(err, ERROR_INPUT, "cannot read %s: %s", name, err->message);
	if (config_parse(&pairs, buf_span(&decoded), name, err) < 0)
		return -1;
	notice_mangled(buf_span(&decoded), observer);
	EACH(pair, &pairs)
		reading.has_sections |= starts_with(*pair, "project.") || starts_with(*pair, "projects.");
	EACH(pair, &pairs)
		if (set_from_file(&reading, *pair, err) < 0)
			return -1;
	return 0;
}

static void write_run_keys(struct buf *out, const struct settings *settings)
{
	project_section_write(out, &settings->projects.common);
	project_key_write(out, "setup", settings->setup);
	project_key_write(out, "test", settings->test);
}

void settings_write_project(struct buf *out, const struct settings *settings)
{
	AUTO_BUF keys = {0};

	write_run_keys(&keys, settings);
	if (settings->test_timeout > 0)
		buf_printf(&keys, "\ttestTimeout = %g\n", settings->test_timeout);
	EACH(glob, &settings->skip)
		project_key_write(&keys, "skip", *glob);
	if (settings->block_at)
		project_key_write(&keys, "blockAt", severity_names[settings->block_at]);
	if (keys.len || !settings->projects.sections.len)
		buf_printf(out, "[assay]\n%s", buf_text(&keys));
	project_sections_write(out, &settings->projects);
}

struct digest settings_run_key(const struct settings *settings)
{
	AUTO_BUF text = {0};

	write_run_keys(&text, settings);
	project_sections_write(&text, &settings->projects);
	return digest_of(buf_span(&text));
}

int settings_open_image(struct image *out, const struct settings *settings, const struct halt *halt,
			const struct observer *observer, struct error *err)
{
	struct sandbox_options options = {(enum sandbox_kind)settings->sandbox, .halt = halt,
					  .observer = observer};
	bool has_image = settings->image && *settings->image;

	if (sandbox_check_image(options.kind, has_image, err) < 0)
		return -1;
	return has_image ? image_open(out, settings->image, &options, err) : 0;
}
