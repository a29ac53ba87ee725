/* tests/fuzz/document_fuzz.c: any bytes as a file of each syntax. What is accepted must print as JSON. */
#include "project/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum syntax syntax = SYNTAX_JSON; syntax <= SYNTAX_XML; syntax++) {
		AUTO_JSON *document = NULL;
		AUTO_JSON *again = NULL;
		AUTO_BUF printed = {0};
		struct error err;

		if (document_parse(&document, syntax, (struct span){(const char *)data, size}, &err) < 0)
			continue;
		json_print(&printed, document);
		if (json_parse(&again, buf_span(&printed), &err) < 0)
			abort();
	}
	return 0;
}
