#include "project/ini.h"

#include "util/regex.h"

static size_t indent_of(struct span line)
{
	size_t indent = 0;

	while (indent < line.len && isblank((unsigned char)line.data[indent]))
		indent++;
	return indent;
}

/* A value goes on while lines are indented further than its key. */
static void take_continuation(struct span *rest, struct span *value, size_t indent)
{
	for (struct span ahead = *rest, line; span_next_line(&ahead, &line); *rest = ahead) {
		if (span_trim(line).len && indent_of(line) <= indent)
			return;
		value->len = (size_t)(line.data + line.len - value->data);
	}
}

bool ini_next(struct span *rest, struct ini_entry *entry)
{
	span_eat(rest, "\xEF\xBB\xBF");
	for (struct span line; span_next_line(rest, &line);) {
		struct span bare = span_trim(line), key;

		if (span_eat(&bare, "[")) {
			span_next(&bare, ']', &entry->section);
		} else if (!span_starts(bare, "#") && !span_starts(bare, ";") &&
			   span_has(bare, span_of("="))) {
			span_next(&bare, '=', &key);
			entry->key = span_trim(key);
			entry->value = (struct span){key.data + key.len + 1, bare.len};
			take_continuation(rest, &entry->value, indent_of(line));
			return true;
		}
	}
	return false;
}

static bool is_key(struct span key, const char *name)
{
	if (key.len != strlen(name))
		return false;
	for (size_t i = 0; i < key.len; i++)
		if (key.data[i] != name[i] && !(key.data[i] == '_' && name[i] == '-'))
			return false;
	return true;
}

struct span ini_find(struct span text, const char *section, const char *key)
{
	struct span value = {0};

	for (struct ini_entry entry = {0}; ini_next(&text, &entry);)
		if (span_is(entry.section, section) && is_key(entry.key, key))
			value = entry.value;
	return value;
}

char *ini_words(struct span value)
{
	if (!value.len)
		return NULL;
	AUTO_REGEX *token = regex_of("[#;].*(*SKIP)(*F)|\"(.*?)\"|'(.*?)'|(\\S+)");
	AUTO_BUF words = {0};
	struct span word;

	for (size_t at = 0; regex_next(token, value, &at, &word) > 0;)
		buf_printf(&words, "%s%.*s", words.len ? " " : "", SPAN_ARGS(word));
	return words.len ? buf_take(&words) : NULL;
}
