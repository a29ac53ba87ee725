/* tests/fuzz/arguments_fuzz.c: a tool call's arguments, on their way to a finding and into the record. */
#include "agent/loop/turn.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever is accepted must survive being stored, and must keep its files inside the tree. */
static void check_round_trip(const struct finding *finding)
{
	AUTO_JSON *stored = cJSON_CreateObject();
	AUTO_JSON *parsed = NULL;
	AUTO_FINDING loaded = {0};
	AUTO_BUF text = {0};
	struct error err;

	finding_to_json(stored, finding);
	json_print(&text, stored);
	if (json_parse(&parsed, buf_span(&text), &err) < 0 || finding_from_json(&loaded, parsed, &err) < 0 ||
	    !streq(loaded.test_command, finding->test_command) || !streq(loaded.patch, finding->patch) ||
	    loaded.proof.len != finding->proof.len)
		abort();
	EACH(file, &loaded.proof)
		if (*file->path == '/' || starts_with(file->path, "../") || strstr(file->path, "/../") ||
		    starts_with(file->path, ".git/"))
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = span_dup((struct span){(const char *)data, size});
	AUTO_JSON *arguments = NULL;
	AUTO_FINDING finding = {0};
	AUTO_EDITS files = {0};
	struct error err;

	if (call_arguments(&arguments, &(struct call){.arguments = text}, &err) < 0)
		return 0;
	files_from_json(&files, arguments, "files", &err);
	if (finding_from_submission(&finding, arguments, &err) == 0)
		check_round_trip(&finding);
	return 0;
}
