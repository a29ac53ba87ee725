#include "project/syntax/yaml.h"

#include "project/document.h"
#include "util/lookup.h"

#include <yaml.h>

/* How much memory anchors and aliases may copy in all. A few lines of them can ask for terabytes. */
#define COPY_LIMIT (32 * MIB)

struct reader {
	yaml_parser_t parser;
	yaml_event_t event;
	cJSON *anchors;	       /* a copy of each anchored value, under the anchor's name */
	ARRAY(cJSON *) values; /* the same, by number */
	struct lookup numbers; /* for each name, the number of its latest value */
	size_t copied;
	struct error *err;
};

static void reader_release(struct reader *reader)
{
	yaml_event_delete(&reader->event);
	yaml_parser_delete(&reader->parser);
	lookup_release(&reader->numbers);
	array_release(&reader->values);
	json_release(&reader->anchors);
}

static int refuse(struct reader *reader, yaml_mark_t place, const char *why)
{
	return error_set(reader->err, ERROR_INPUT, "not valid YAML: line %zu: %s", place.line + 1, why);
}

static int advance(struct reader *reader)
{
	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(&reader->parser, &reader->event))
		return 0;
	return refuse(reader, reader->parser.problem_mark, reader->parser.problem);
}

/* Counts the memory that a copy of `json` takes at `depth`. */
static int charge(struct reader *reader, const cJSON *json, int depth)
{
	const cJSON *item;

	reader->copied += sizeof(*json) + span_of(json->string).len + span_of(json->valuestring).len;
	if (reader->copied > COPY_LIMIT || depth > DOCUMENT_DEPTH)
		return refuse(reader, reader->event.start_mark, "its aliases expand too far");
	cJSON_ArrayForEach(item, json)
		if (charge(reader, item, depth + 1) < 0)
			return -1;
	return 0;
}

static int keep_anchor(struct reader *reader, const char *name, const cJSON *value)
{
	if (charge(reader, value, 0) < 0)
		return -1;
	cJSON *copy = json_add(reader->anchors, name, cJSON_Duplicate(value, true));

	*lookup_add(&reader->numbers, span_of(copy->string), 0) = reader->values.len;
	*PUSH(&reader->values) = copy;
	return 0;
}

static int read_alias(cJSON **out, struct reader *reader, int depth)
{
	const size_t *number =
		lookup_find(&reader->numbers, span_of((char *)reader->event.data.alias.anchor));

	if (!number)
		return refuse(reader, reader->event.start_mark, "an alias names no anchor");
	if (charge(reader, reader->values.items[*number], depth) < 0)
		return -1;
	*out = cJSON_Duplicate(reader->values.items[*number], true);
	return 0;
}

static cJSON *scalar_of(const yaml_event_t *event)
{
	static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
	const char *text = (const char *)event->data.scalar.value;

	if (event->data.scalar.plain_implicit && name_index(nulls, COUNT(nulls), text) >= 0)
		return cJSON_CreateNull();
	return cJSON_CreateString(text);
}

static int read_value(cJSON **out, struct reader *reader, int depth);

static int read_sequence(cJSON *array, struct reader *reader, int depth)
{
	while (advance(reader) == 0) {
		AUTO_JSON *item = NULL;

		if (reader->event.type == YAML_SEQUENCE_END_EVENT)
			return 0;
		if (read_value(&item, reader, depth + 1) < 0)
			return -1;
		json_add(array, NULL, TAKE(item));
	}
	return -1;
}

/* Moves over the members of `from`, a mapping or a list of them, whose keys are not yet `taken`. */
static void merge(cJSON *object, struct lookup *taken, cJSON *from)
{
	while (from->child) {
		AUTO_JSON *item = cJSON_DetachItemViaPointer(from, from->child);

		if (cJSON_IsArray(from))
			merge(object, taken, item);
		else if (!lookup_find(taken, span_of(item->string)))
			lookup_add(taken, span_of(json_add(object, NULL, TAKE(item))->string), 0);
	}
}

/* Of members that share a key the last one counts, and a merged member never replaces a written one. */
static void settle(cJSON *object, cJSON *merged)
{
	AUTO_LOOKUP last = {0};
	size_t place = 0;
	AUTO_JSON *replaced = cJSON_CreateArray();
	cJSON *member, *next;

	cJSON_ArrayForEach(member, object)
		*lookup_add(&last, span_of(member->string), 0) = place++;
	for (member = object->child, place = 0; member; member = next) {
		next = member->next;
		if (*lookup_find(&last, span_of(member->string)) != place++)
			json_add(replaced, NULL, cJSON_DetachItemViaPointer(object, member));
	}
	merge(object, &last, merged);
}

static int read_mapping(cJSON *object, struct reader *reader, int depth)
{
	AUTO_JSON *merged = cJSON_CreateArray();

	while (advance(reader) == 0) {
		AUTO_JSON *key = NULL;
		AUTO_JSON *value = NULL;

		if (reader->event.type == YAML_MAPPING_END_EVENT) {
			settle(object, merged);
			return 0;
		}
		if (read_value(&key, reader, depth + 1) < 0 || advance(reader) < 0 ||
		    read_value(&value, reader, depth + 1) < 0)
			return -1;
		if (streq(key->valuestring, "<<"))
			json_add(merged, NULL, TAKE(value));
		else if (cJSON_IsString(key))
			json_add(object, key->valuestring, TAKE(value));
	}
	return -1;
}

/* Reads the value that starts at the current event. The caller owns `*out`, even after a failure. */
static int read_value(cJSON **out, struct reader *reader, int depth)
{
	const yaml_event_t *event = &reader->event;
	AUTO_FREE char *anchor = NULL;
	int status = 0;

	if (depth > DOCUMENT_DEPTH)
		return refuse(reader, event->start_mark, "it nests too deep");
	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(out, reader, depth);
	if (event->type == YAML_SCALAR_EVENT) {
		anchor = xstrdup((char *)event->data.scalar.anchor);
		*out = scalar_of(event);
	} else if (event->type == YAML_SEQUENCE_START_EVENT) {
		anchor = xstrdup((char *)event->data.sequence_start.anchor);
		status = read_sequence(*out = cJSON_CreateArray(), reader, depth);
	} else {
		anchor = xstrdup((char *)event->data.mapping_start.anchor);
		status = read_mapping(*out = cJSON_CreateObject(), reader, depth);
	}
	return status == 0 && anchor ? keep_anchor(reader, anchor, *out) : status;
}

int yaml_parse(cJSON **out, struct span text, struct error *err)
{
	AUTO(reader_release) struct reader reader = {.anchors = cJSON_CreateObject(), .err = err};
	AUTO_JSON *last = cJSON_CreateNull();

	yaml_parser_initialize(&reader.parser);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text.data, text.len);
	while (reader.event.type != YAML_STREAM_END_EVENT) {
		bool starts = reader.event.type == YAML_DOCUMENT_START_EVENT;
		AUTO_JSON *document = NULL;

		if (advance(&reader) < 0 || (starts && read_value(&document, &reader, 0) < 0))
			return -1;
		if (document && !cJSON_IsNull(document)) {
			json_release(&last);
			last = TAKE(document);
		}
	}
	*out = TAKE(last);
	return 0;
}
