#include "agent/loop/arguments.h"

#include "agent/loop/loose_json.h"
#include "project/file_kind.h"
#include "sandbox/sandbox.h"
#include "util/redact.h"
#include "util/regex.h"
#include "util/spelling.h"
#include "util/text.h"

#define WRAPPER_LIMIT 4
#define QUOTE_LIMIT 60
#define COMPLAINT_LIMIT KIB

/* Our tools, arguments and values, and what other agents that models have learnt call them. */
static const struct {
	const char *name, *others;
} synonyms[] = {
	{"shell", "bash sh exec runcommand"},
	{"read", "readfile"},
	{"search", "grep"},
	{"submit_finding", "submit submitfindings"},
	{"command", "cmd script"},
	{"content", "contents text code source"},
	{"explanation", "description"},
	{"file", "content contents text"},
	{"files", "testfiles"},
	{"finding", "id number findingid findingnumber"},
	{"findings", "bugs"},
	{"first", "start startline firstline from offset"},
	{"fix", "patch diff"},
	{"glob", "path include"},
	{"last", "end endline lastline to"},
	{"line", "linenumber lineno"},
	{"path", "file filename filepath"},
	{"pattern", "regex query"},
	{"rulings", "ruling findings"},
	{"test_command", "command"},
	{"test_files", "files tests testfile"},
	{"high", "critical blocker major severe"},
	{"medium", "moderate"},
	{"low", "minor trivial"},
	{"true", "yes"},
	{"false", "no"},
};

static char *fold(struct span name)
{
	AUTO_BUF folded = {0};

	for (size_t i = 0; i < name.len; i++)
		if (isalnum((unsigned char)name.data[i]))
			buf_putc(&folded, (char)tolower((unsigned char)name.data[i]));
	return xstrdup(buf_text(&folded));
}

bool name_is_meant(struct span given, const char *name)
{
	AUTO_FREE char *theirs = fold(given);
	AUTO_FREE char *ours = fold(span_of(name));

	for (size_t i = 0; i < COUNT(synonyms); i++)
		if (streq(synonyms[i].name, name) && spelling_is_among(span_of(theirs), synonyms[i].others))
			return true;
	return streq(theirs, ours);
}

static bool has_type(const cJSON *schema, const char *type)
{
	return streq(json_text(schema, "type"), type);
}

static void become(cJSON **value, cJSON *other)
{
	cJSON_Delete(*value);
	*value = other;
}

static void become_text(cJSON **value, struct span text)
{
	AUTO_FREE char *copy = span_dup(text);

	become(value, cJSON_CreateString(copy));
}

static void wrap(cJSON **value, cJSON *container, const char *key)
{
	json_add(container, key, *value);
	*value = container;
}

/* JSON inside a string, however many times it was encoded. */
static void decode(cJSON **value)
{
	for (int depth = 0; depth < WRAPPER_LIMIT && cJSON_IsString(*value); depth++) {
		cJSON *inner = NULL;

		if (loose_json_parse(&inner, span_of((*value)->valuestring), &(struct error){0}) < 0)
			return;
		become(value, inner);
	}
}

/* The member that is meant as a property, unless it bears the name of another. */
static cJSON *member_for(const cJSON *object, const cJSON *property, const cJSON *properties)
{
	cJSON *member = json_get(object, property->string);

	if (member || !cJSON_IsObject(object))
		return member;
	cJSON_ArrayForEach(member, object)
		if (!json_get(properties, member->string) &&
		    name_is_meant(span_of(member->string), property->string))
			return member;
	return NULL;
}

static bool has_any_property(const cJSON *object, const cJSON *schema)
{
	const cJSON *properties = json_get(schema, "properties"), *property;

	cJSON_ArrayForEach(property, properties)
		if (member_for(object, property, properties))
			return true;
	return false;
}

/* Takes off a list of one, or an object such as {"name": ..., "arguments": {...}}. */
static bool unwrap(cJSON **value, const cJSON *schema)
{
	const cJSON *child;

	if (cJSON_IsArray(*value) ? cJSON_GetArraySize(*value) != 1 : has_any_property(*value, schema))
		return false;
	cJSON_ArrayForEach(child, *value) {
		AUTO_JSON *inner = cJSON_Duplicate(child, true);

		decode(&inner);
		if (has_any_property(inner, schema)) {
			become(value, TAKE(inner));
			return true;
		}
	}
	return false;
}

/* A tool that needs only one argument may have been given its value alone. */
static void name_bare_value(cJSON **value, const cJSON *schema)
{
	const cJSON *required = json_get(schema, "required");

	if (cJSON_GetArraySize(required) != 1 || has_any_property(*value, schema))
		return;
	const char *key = required->child->valuestring;
	const cJSON *property = json_get(json_get(schema, "properties"), key);
	bool fits = has_type(property, "array")
			    ? cJSON_IsArray(*value) || has_any_property(*value, json_get(property, "items"))
			    : cJSON_IsString(*value) && !strpbrk(cJSON_GetStringValue(*value), "{\\");

	if (fits)
		wrap(value, cJSON_CreateObject(), key);
}

static bool is_required(const cJSON *schema, const char *key)
{
	AUTO_STRVEC required = {0};

	json_get_strings(&required, schema, "required");
	return strvec_has(&required, key);
}

static bool says_nothing(const cJSON *value)
{
	return cJSON_IsNull(value) || (cJSON_IsString(value) && !*value->valuestring);
}

static void conform(cJSON **value, const cJSON *schema, const cJSON *parent);

static void conform_object(cJSON **value, const cJSON *schema)
{
	const cJSON *properties = json_get(schema, "properties"), *property;

	decode(value);
	unwrap(value, schema);
	name_bare_value(value, schema);
	cJSON_ArrayForEach(property, properties) {
		AUTO_JSON *member =
			cJSON_DetachItemViaPointer(*value, member_for(*value, property, properties));

		if (cJSON_IsObject(*value))
			cJSON_DeleteItemFromObjectCaseSensitive(*value, property->string);
		if (!member)
			continue;
		conform(&member, property, *value);
		if (!says_nothing(member) || is_required(schema, property->string))
			json_add(*value, property->string, TAKE(member));
	}
}

/* {"a.py": "text"} for [{"path": "a.py", "content": "text"}]. */
static void list_pairs(cJSON **value, const cJSON *item_schema)
{
	const cJSON *keys = json_get(item_schema, "required"), *member;

	if (cJSON_GetArraySize(keys) != 2)
		return;
	cJSON *list = cJSON_CreateArray();

	cJSON_ArrayForEach(member, *value) {
		cJSON *item = json_add_object(list, NULL);

		json_add_text(item, keys->child->valuestring, member->string);
		json_add(item, keys->child->next->valuestring, cJSON_Duplicate(member, true));
	}
	become(value, list);
}

static void conform_array(cJSON **value, const cJSON *item_schema)
{
	decode(value);
	if (has_any_property(*value, item_schema))
		wrap(value, cJSON_CreateArray(), NULL);
	else if (cJSON_IsObject(*value))
		list_pairs(value, item_schema);
	if (!cJSON_IsArray(*value))
		return;
	cJSON *list = cJSON_CreateArray();

	for (cJSON *item; (item = cJSON_DetachItemFromArray(*value, 0));) {
		conform(&item, item_schema, list);
		json_add(list, NULL, item);
	}
	become(value, list);
}

/* "12", "12.0", "line 12", "#12" and the first of "12-14". */
static void conform_integer(cJSON **value)
{
	AUTO_FREE char *digits =
		regex_first(span_of(cJSON_GetStringValue(*value)),
			    "(?i)\\A\\s*(?:lines?|l|finding)?[ #]*(-?\\d+)(?:\\.0+| *- *\\d+| ?s)?\\s*\\z");

	if (digits)
		become(value, cJSON_CreateNumber(strtod(digits, NULL)));
}

static void conform_boolean(cJSON **value)
{
	struct span word = span_of(cJSON_GetStringValue(*value));
	double number = cJSON_GetNumberValue(*value);

	if (name_is_meant(word, "true") || span_is(word, "1") || number == 1)
		become(value, cJSON_CreateTrue());
	else if (name_is_meant(word, "false") || span_is(word, "0") || number == 0)
		become(value, cJSON_CreateFalse());
}

/* A list of strings is a program and its arguments if it starts with a single word, and otherwise lines. */
static void join_strings(cJSON **value, bool is_command)
{
	const char *first = cJSON_GetStringValue((*value)->child);
	bool as_words = is_command && first && !strchr(first, ' ');
	AUTO_BUF text = {0};
	const cJSON *item;

	cJSON_ArrayForEach(item, *value) {
		if (!cJSON_IsString(item))
			return;
		if (item != (*value)->child)
			buf_putc(&text, as_words ? ' ' : '\n');
		if (as_words)
			text_shell_word(&text, item->valuestring);
		else
			buf_puts(&text, item->valuestring);
	}
	become_text(value, buf_span(&text));
}

static struct span without_backticks(struct span text)
{
	const char *second = span_starts(text, "`") ? memchr(text.data + 1, '`', text.len - 1) : NULL;

	return second && second == text.data + text.len - 1 ? (struct span){text.data + 1, text.len - 2}
							    : text;
}

static void conform_string(cJSON **value, const cJSON *schema, const cJSON *parent)
{
	bool is_command = ends_with(schema->string, "command"), is_path = streq(schema->string, "path");
	const char *file = streq(schema->string, "content") ? json_text(parent, "path") : NULL;
	const cJSON *choice;

	if (cJSON_IsArray(*value) && (*value)->child)
		join_strings(value, is_command);
	if (cJSON_IsNumber(*value) && !is_command) {
		AUTO_BUF digits = {0};

		json_print(&digits, *value);
		become_text(value, buf_span(&digits));
	}
	if (!cJSON_IsString(*value))
		return;
	struct span text = span_of((*value)->valuestring);

	if (!file || !path_is_prose(file))
		text = without_fence(text);
	if (is_command || is_path)
		text = without_backticks(text);
	if (is_path && !span_eat(&text, SANDBOX_REPO "/") && span_is(text, SANDBOX_REPO))
		text = span_of(".");
	cJSON_ArrayForEach(choice, json_get(schema, "enum"))
		if (name_is_meant(text, choice->valuestring))
			text = span_of(choice->valuestring);
	become_text(value, text);
}

/* `parent` has the members that come earlier in its schema, conformed. */
static void conform(cJSON **value, const cJSON *schema, const cJSON *parent)
{
	if (has_type(schema, "object"))
		conform_object(value, schema);
	else if (has_type(schema, "array"))
		conform_array(value, json_get(schema, "items"));
	else if (has_type(schema, "integer"))
		conform_integer(value);
	else if (has_type(schema, "boolean"))
		conform_boolean(value);
	else
		conform_string(value, schema, parent);
}

void arguments_conform(cJSON **arguments, const cJSON *schema)
{
	conform(arguments, schema, NULL);
}

/* What the schema wants, if `value` is something else; or NULL. The tools check ranges and choices. */
static const char *wanted_instead(const cJSON *value, const cJSON *schema)
{
	if (has_type(schema, "object"))
		return cJSON_IsObject(value) ? NULL : "a JSON object";
	if (has_type(schema, "array"))
		return cJSON_IsArray(value) ? NULL : "a list";
	if (has_type(schema, "integer"))
		return cJSON_IsNumber(value) ? NULL : "an integer";
	if (has_type(schema, "boolean"))
		return cJSON_IsBool(value) ? NULL : "true or false";
	return cJSON_IsString(value) ? NULL : "a string";
}

/* It is redacted before it is cut, since half a secret has no shape. */
static void add_quoted(struct buf *out, const cJSON *value)
{
	AUTO_JSON *copy = cJSON_CreateArray();
	AUTO_BUF text = {0};

	json_add(copy, NULL, cJSON_Duplicate(value, true));
	redact_json(copy);
	json_print(&text, copy->child);
	buf_add(out, text_head(buf_span(&text), QUOTE_LIMIT));
	buf_puts(out, text.len > QUOTE_LIMIT ? "..." : "");
}

/* `place` is empty for the arguments as a whole. */
static void complain(struct strvec *out, const cJSON *value, const cJSON *schema, const char *place)
{
	const char *wanted = wanted_instead(value, schema);
	const cJSON *child;
	size_t index = 0;

	if (wanted) {
		AUTO_BUF given = {0};

		add_quoted(&given, value);
		strvec_pushf(out, *place ? "'%s' must be %s, not %s" : "%sthe arguments must be %s, not %s",
			     place, wanted, buf_text(&given));
		return;
	}
	cJSON_ArrayForEach(child, json_get(schema, "properties")) {
		AUTO_FREE char *inner = xformat("%s%s%s", place, *place ? "." : "", child->string);

		if (json_get(value, child->string))
			complain(out, json_get(value, child->string), child, inner);
		else if (is_required(schema, child->string))
			strvec_pushf(out, "'%s' is missing", inner);
	}
	for (child = cJSON_IsArray(value) ? value->child : NULL; child; child = child->next) {
		AUTO_FREE char *inner = xformat("%s[%zu]", place, index++);

		complain(out, child, json_get(schema, "items"), inner);
	}
}

int arguments_check(const cJSON *arguments, const cJSON *schema, struct error *err)
{
	AUTO_STRVEC complaints = {0};
	AUTO_BUF text = {0};

	complain(&complaints, arguments, schema, "");
	if (!complaints.len)
		return 0;
	strvec_join(&text, &complaints, "; ");
	return error_set(err, ERROR_INPUT, "%.*s", SPAN_ARGS(text_head(buf_span(&text), COMPLAINT_LIMIT)));
}

void arguments_list_unknown(struct buf *out, const cJSON *arguments, const cJSON *schema)
{
	const cJSON *properties = json_get(schema, "properties"), *member;
	AUTO_BUF unknown = {0};

	for (member = cJSON_IsObject(arguments) ? arguments->child : NULL; member; member = member->next)
		if (!json_get(properties, member->string) && unknown.len < COMPLAINT_LIMIT)
			buf_printf(&unknown, "%s'%.*s'", unknown.len ? ", " : "",
				   SPAN_ARGS(text_head(span_of(member->string), QUOTE_LIMIT)));
	if (!unknown.len)
		return;
	buf_printf(out, "\nIgnored: %s. This tool takes", buf_text(&unknown));
	cJSON_ArrayForEach(member, properties)
		buf_printf(out, " %s%c", member->string, member->next ? ',' : '.');
}
