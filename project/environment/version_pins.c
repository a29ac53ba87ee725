#include "project/environment/version_pins.h"

#include "project/environment/version.h"
#include "util/path.h"
#include "util/text.h"

#define PIN_FILE_LIMIT (64 * KIB)
#define PACKAGE_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_.-"

struct pin_file {
	struct stack_draft *draft;
	const char *path;
	const char *tool; /* the one tool that such a file is about, or NULL */
	struct span text;
};

static void pin(const struct pin_file *file, const char *tool, const char *version)
{
	if (version && *version && !streq(version, "system"))
		declare_version(&file->draft->declared, version_tool(tool), version, file->path,
				VERSION_PINNED);
}

/* Takes the next word of a line, up to a comment. The caller frees it; NULL if there is none. */
static char *next_word(struct span *line, const char *separators)
{
	size_t len = 0;

	while (line->len && strchr(separators, *line->data))
		*line = span_skip(*line, 1);
	while (len < line->len && line->data[len] != '#' && !strchr(separators, line->data[len]))
		len++;
	struct span word = span_head(*line, len);

	*line = span_skip(*line, len);
	return len ? span_dup(word) : NULL;
}

char *version_pins_plain(struct span text)
{
	char *word = NULL;

	for (struct span line; !word && span_next_line(&text, &line);)
		word = next_word(&line, " \t");
	return word;
}

char *version_pins_listed(struct span text, const char *tool)
{
	for (struct span line; span_next_line(&text, &line);) {
		AUTO_FREE char *name = next_word(&line, " \t");

		if (streq(version_tool(name), tool))
			return next_word(&line, " \t");
	}
	return NULL;
}

static void read_plain(const struct pin_file *file)
{
	AUTO_FREE char *version = version_pins_plain(file->text);

	pin(file, file->tool, version);
}

/* Lines of "node 22.1.0", or of "java=21.0.2-tem". */
static void read_list(const struct pin_file *file)
{
	for (struct span rest = file->text, line; span_next_line(&rest, &line);) {
		AUTO_FREE char *name = next_word(&line, " \t=");
		AUTO_FREE char *version = next_word(&line, " \t=");

		pin(file, name, version);
	}
}

/* Heroku's "python-3.12.4". */
static void read_runtime(const struct pin_file *file)
{
	AUTO_FREE char *runtime = version_pins_plain(file->text);

	if (runtime && starts_with(runtime, "python-"))
		pin(file, "python", runtime + strlen("python-"));
}

static void read_rustup(const struct pin_file *file)
{
	const cJSON *toml = fileset_document(file->draft->tree, file->path);

	if (toml)
		pin(file, "rust", document_text(toml, STRINGS("toolchain", "channel")));
	else if (!ends_with(file->path, ".toml"))
		read_plain(file);
}

/* A tool's value is a version, a table with one, or a list of either, in which the first counts. */
static void read_mise(const struct pin_file *file)
{
	const cJSON *tools = json_get(fileset_document(file->draft->tree, file->path), "tools"), *tool;

	if (!cJSON_IsObject(tools))
		return;
	cJSON_ArrayForEach(tool, tools) {
		const cJSON *first = cJSON_IsArray(tool) ? tool->child : tool;
		const char *name = tool->string + (starts_with(tool->string, "core:") ? strlen("core:") : 0);

		pin(file, name,
		    cJSON_IsString(first) ? cJSON_GetStringValue(first) : json_text(first, "version"));
	}
}

static void read_volta(const struct pin_file *file)
{
	pin(file, "nodejs",
	    document_text(fileset_document(file->draft->tree, file->path), STRINGS("volta", "node")));
}

/* Within one folder, earlier rows win. */
static const struct {
	const char *name, *tool;
	void (*read)(const struct pin_file *file);
} pin_files[] = {
	{".python-version", "python", read_plain},
	{".nvmrc", "nodejs", read_plain},
	{".node-version", "nodejs", read_plain},
	{".go-version", "go", read_plain},
	{".java-version", "openjdk", read_plain},
	{".ruby-version", "ruby", read_plain},
	{".php-version", "php", read_plain},
	{".bun-version", "bun", read_plain},
	{"rust-toolchain", "rust", read_rustup},
	{"rust-toolchain.toml", "rust", read_rustup},
	{"mise.toml", NULL, read_mise},
	{".mise.toml", NULL, read_mise},
	{"mise/config.toml", NULL, read_mise},
	{".mise/config.toml", NULL, read_mise},
	{".config/mise.toml", NULL, read_mise},
	{".config/mise/config.toml", NULL, read_mise},
	{".tool-versions", NULL, read_list},
	{".sdkmanrc", NULL, read_list},
	{"package.json", NULL, read_volta},
	{"runtime.txt", NULL, read_runtime},
};

static void read_folder(struct stack_draft *draft, const char *folder)
{
	for (size_t i = 0; i < COUNT(pin_files); i++) {
		AUTO_FREE char *path = xformat("%s%s%s", folder, *folder ? "/" : "", pin_files[i].name);
		AUTO_BUF text = {0};
		struct error ignored;

		if (fileset_has(draft->tree, path) &&
		    text_decode(&text, span_head(fileset_read(draft->tree, path), PIN_FILE_LIMIT),
				&ignored) == 0)
			pin_files[i].read(
				&(struct pin_file){draft, path, pin_files[i].tool, buf_span(&text)});
	}
}

/* A tool is "name", "name=1.2" or "name>=1.2". The name can spell no channel, address or option. */
static void read_choice(struct stack_draft *draft, const char *choice)
{
	size_t len = strspn(choice, PACKAGE_LETTERS);
	AUTO_FREE char *name = span_dup(span_head(span_of(choice), len));
	const char *tool = version_tool(name), *sign = choice + len + strspn(choice + len, " \t");
	const char *range = *sign ? sign + (*sign == '@' || (*sign == '=' && sign[1] != '=')) : "*";
	struct version_range parsed;

	if (isalnum((unsigned char)*name) && range_parse(&parsed, range, tool) && parsed.len)
		declare_version(&draft->declared, tool, range, ".assay", VERSION_CHOSEN);
	else if (!draft->stack->problem)
		draft->stack->problem = xformat(
			"'%.80s' in the setting 'tools' is no tool and version; write a package's name on "
			"conda-forge, as in 'ruby', 'python=3.12' or 'nodejs>=22'",
			choice);
}

/* One value may list several tools. Each starts with a letter, after a space or a comma. */
static void read_choices(struct stack_draft *draft, const char *value)
{
	for (const char *start = value + strspn(value, " \t,"), *end; *start;
	     start = end + strspn(end, " \t,")) {
		for (end = start + strcspn(start, " \t,"); *end; end += strcspn(end, " \t,")) {
			const char *next = end + strspn(end, " \t,");

			if (!*next || isalpha((unsigned char)*next))
				break;
			end = next;
		}
		AUTO_FREE char *choice = span_dup((struct span){start, (size_t)(end - start)});

		read_choice(draft, choice);
	}
}

void version_pins_read(struct stack_draft *draft)
{
	AUTO_FREE char *folder = xstrdup(draft->project->root);

	for (read_folder(draft, folder); *folder; read_folder(draft, folder))
		folder[path_folder(folder).len] = '\0';
	for (const char *const *value = draft->overrides->tools; value && *value; value++)
		read_choices(draft, *value);
}
