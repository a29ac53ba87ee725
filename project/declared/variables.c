#include "project/declared/variables.h"

#include "util/text.h"

#define TOTAL_LIMIT (64 * KIB)
#define FILE_LIMIT (256 * KIB)
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

char *variable_name(const char *variable)
{
	return span_dup((struct span){variable, strcspn(variable, "=")});
}

const char *variable_value(const char *variable)
{
	const char *equals = strchr(variable, '=');

	return equals ? equals + 1 : "";
}

bool variable_is_name(const char *name)
{
	return *name && !isdigit((unsigned char)*name) && !name[strspn(name, NAME_LETTERS)];
}

static char **find(const struct strvec *list, const char *name)
{
	size_t len = strlen(name);

	EACH(variable, list)
		if (!strncmp(*variable, name, len) && (*variable)[len] == '=')
			return variable;
	return NULL;
}

const char *variables_get(const struct strvec *list, const char *name)
{
	char **found = find(list, name);

	return found ? variable_value(*found) : NULL;
}

static void remove_at(struct strvec *list, char **variable)
{
	free(*variable);
	memmove(variable, variable + 1, (size_t)(list->items + list->len - variable) * sizeof(*variable));
	list->len--;
}

void variables_set(struct strvec *list, const char *name, const char *value)
{
	AUTO_FREE char *variable = value && variable_is_name(name) ? xformat("%s=%s", name, value) : NULL;
	char **old = find(list, name);

	if (old)
		remove_at(list, old);
	if (variable && list->len < VARIABLES_MOST && strlen(variable) <= VARIABLE_LONGEST)
		strvec_adopt(list, TAKE(variable));
}

void variables_set_all(struct strvec *list, const struct strvec *from)
{
	EACH(variable, from) {
		AUTO_FREE char *name = variable_name(*variable);

		variables_set(list, name, variable_value(*variable));
	}
}

size_t variables_weight(const struct strvec *list)
{
	size_t weight = 0;

	EACH(variable, list)
		weight += 32 + strlen(*variable);
	return weight;
}

void variables_limit(struct strvec *list)
{
	while (variables_weight(list) > TOTAL_LIMIT)
		remove_at(list, list->items);
}

void variables_drop(struct strvec *list, bool (*unwanted)(const char *name, const char *value))
{
	for (size_t i = list->len; i--;) {
		AUTO_FREE char *name = variable_name(list->items[i]);

		if (unwanted(name, variable_value(list->items[i])))
			remove_at(list, &list->items[i]);
	}
}

/* The length of what precedes the brace that closes a reference, or of all the text if none does. */
static size_t inside_braces(const char *text)
{
	size_t len = 0;

	for (size_t depth = 1; text[len]; len++) {
		depth += text[len] == '{';
		depth -= text[len] == '}';
		if (!depth)
			break;
	}
	return len;
}

/* `reference` is what follows the dollar sign, without its braces. */
static char *resolve(const char *reference, const struct strvec *known)
{
	AUTO_FREE char *name = span_dup((struct span){reference, strspn(reference, NAME_LETTERS)});
	const char *value = variables_get(known, name), *rest = reference + strlen(name);
	bool is_set = value && (*rest != ':' || *value);

	rest += *rest == ':';
	if (*rest == '-' && !is_set)
		return variables_expand(rest + 1, known);
	if (*rest == '+')
		return variables_expand(is_set ? rest + 1 : "", known);
	return is_set && (!*rest || *rest == '-' || *rest == '?') ? xstrdup(value) : NULL;
}

/* Many readers of .env files know only ${NAME}, so there an unknown $NAME is taken for part of the value. */
static char *expand(const char *text, const struct strvec *known, bool is_env_file)
{
	AUTO_BUF out = {0};

	if (!text || strlen(text) > VARIABLE_LONGEST)
		return NULL;
	while (*text && out.len <= VARIABLE_LONGEST) {
		bool braced = starts_with(text, "${");

		if (!braced && (*text != '$' || !(isalpha((unsigned char)text[1]) || text[1] == '_'))) {
			buf_putc(&out, *text);
			text += !is_env_file && starts_with(text, "$$") ? 2 : 1;
			continue;
		}
		const char *start = text + 1 + braced;
		size_t len = braced ? inside_braces(start) : strspn(start, NAME_LETTERS);
		AUTO_FREE char *reference = span_dup((struct span){start, len});
		AUTO_FREE char *value = braced && !start[len] ? NULL : resolve(reference, known);

		if (!value && (braced || !is_env_file))
			return NULL;
		buf_add(&out, value ? span_of(value) : (struct span){text, 1 + len});
		text = start + len + braced;
	}
	return *text ? NULL : xstrdup(buf_text(&out));
}

char *variables_expand(const char *text, const struct strvec *known)
{
	return expand(text, known, false);
}

/* Reads from an opening quote to the closing one, which may be on a later line. Returns what follows. */
static const char *read_quoted(struct buf *value, const char *text)
{
	char quote = *text++;

	for (; *text && *text != quote; text++) {
		if (quote == '"' && *text == '\\' && text[1] && strchr("n\"\\", text[1])) {
			text++;
			buf_add(value, (struct span){*text == 'n' ? "\n" : text, 1});
		} else if (*text != '\r') {
			buf_putc(value, *text);
		}
	}
	return text;
}

/* `text` follows an equals sign, so there is a byte before it. */
static const char *read_bare(struct buf *value, const char *text)
{
	size_t len = 0;

	while (text[len] && text[len] != '\n' &&
	       !(text[len] == '#' && isblank((unsigned char)*(text + len - 1))))
		len++;
	buf_add(value, span_trim((struct span){text, len}));
	return text + len;
}

/* Returns a place on the last line that it has read. */
static const char *read_assignment(struct strvec *list, const char *text)
{
	AUTO_BUF value = {0};

	if (starts_with(text, "export "))
		text += strlen("export ");
	text += strspn(text, " \t");
	AUTO_FREE char *name = span_dup((struct span){text, strspn(text, NAME_LETTERS)});

	text += strlen(name);
	text += strspn(text, " \t");
	if (!*name || *text != '=')
		return text;
	text += 1 + strspn(text + 1, " \t");
	const char *end = *text == '"' || *text == '\'' ? read_quoted(&value, text) : read_bare(&value, text);
	AUTO_FREE char *expanded =
		*text == '\'' ? xstrdup(buf_text(&value)) : expand(buf_text(&value), list, true);

	variables_set(list, name, expanded);
	return end;
}

void variables_read_file(struct strvec *list, struct span text)
{
	AUTO_BUF decoded = {0};

	if (text.len > FILE_LIMIT || text_decode(&decoded, text, &(struct error){0}) < 0)
		return;
	for (const char *at = buf_text(&decoded); *at; at += strcspn(at, "\n"))
		at = read_assignment(list, at + strspn(at, " \t\r\n"));
}
