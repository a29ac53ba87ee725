#include "project/syntax/xml.h"

#include "project/document.h"

#include <expat.h>

struct element {
	cJSON *json;
	struct buf text;
};

struct reader {
	XML_Parser parser;
	struct element open[DOCUMENT_DEPTH + 1]; /* the document itself, then each element not yet closed */
	size_t depth;
	const char *refusal;
};

static void refuse(struct reader *reader, const char *why)
{
	reader->refusal = why;
	XML_StopParser(reader->parser, XML_FALSE);
}

static void open_element(void *context, const char *name __attribute__((unused)), const char **attributes)
{
	struct reader *reader = context;

	if (reader->depth == DOCUMENT_DEPTH) {
		refuse(reader, "it nests too deep");
		return;
	}
	cJSON *json = reader->open[++reader->depth].json = cJSON_CreateObject();

	for (; *attributes; attributes += 2) {
		AUTO_FREE char *key = xformat("@%s", attributes[0]);

		json_add_text(json, key, attributes[1]);
	}
}

static void add_text(void *context, const char *text, int len)
{
	struct reader *reader = context;

	buf_add(&reader->open[reader->depth].text, (struct span){text, (size_t)len});
}

static void element_release(struct element *element)
{
	json_release(&element->json);
	buf_release(&element->text);
}

static void close_element(void *context, const char *name)
{
	struct reader *reader = context;

	if (reader->refusal)
		return;
	AUTO(element_release) struct element element = TAKE(reader->open[reader->depth]);
	cJSON *parent = reader->open[--reader->depth].json;
	struct span text = span_trim(buf_span(&element.text));

	if (!element.json->child) {
		json_add_span(parent, name, text);
		return;
	}
	if (text.len)
		json_add_span(element.json, "#text", text);
	json_add(parent, name, TAKE(element.json));
}

/* Old files name encodings that expat lacks, such as windows-1252. All that we look for is ASCII. */
static int read_as_latin1(void *context __attribute__((unused)), const char *name __attribute__((unused)),
			  XML_Encoding *encoding)
{
	for (int byte = 0; byte <= UINT8_MAX; byte++)
		encoding->map[byte] = byte;
	return XML_STATUS_OK;
}

/* Expat itself stops entities that expand without bound, and loads nothing from outside the text. */
int xml_parse(cJSON **out, struct span text, struct error *err)
{
	struct reader reader = {XML_ParserCreate(NULL), .open[0].json = cJSON_CreateObject()};

	XML_SetUserData(reader.parser, &reader);
	XML_SetElementHandler(reader.parser, open_element, close_element);
	XML_SetCharacterDataHandler(reader.parser, add_text);
	XML_SetUnknownEncodingHandler(reader.parser, read_as_latin1, NULL);
	XML_UseForeignDTD(reader.parser, XML_TRUE); /* This skips the entities of HTML, which Maven allows. */
	if (XML_Parse(reader.parser, text.data, (int)text.len, XML_TRUE) == XML_STATUS_OK)
		*out = TAKE(reader.open[0].json);
	else
		error_format(err, ERROR_INPUT, "not valid XML: line %lu: %s",
			     XML_GetCurrentLineNumber(reader.parser),
			     reader.refusal ? reader.refusal
					    : XML_ErrorString(XML_GetErrorCode(reader.parser)));
	for (size_t i = 0; i <= reader.depth; i++)
		element_release(&reader.open[i]);
	XML_ParserFree(reader.parser);
	return *out ? 0 : -1;
}
