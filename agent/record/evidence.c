#include "agent/record/evidence.h"

#include "util/text.h"

void evidence_release(struct evidence *evidence)
{
	EACH(run, evidence) {
		free(run->gate);
		free(run->tree);
		free(run->output);
	}
	array_release(evidence);
}

static void append(struct evidence *evidence, const char *gate, const char *tree, int status,
		   const char *output)
{
	*PUSH(evidence) = (struct command_run){
		.gate = span_dup(span_of(gate)),
		.tree = span_dup(span_of(tree)),
		.status = status,
		.output = span_dup(span_of(output)),
	};
}

void evidence_add(struct evidence *evidence, const char *gate, const char *tree, int status,
		  struct span output, const char *focus)
{
	const char *at = focus && *focus ? memmem(output.data, output.len, focus, strlen(focus)) : NULL;
	AUTO_BUF clipped = {0};
	AUTO_BUF text = {0};

	if (at && output.len > EVIDENCE_LIMIT) {
		/* The focus ends the first part, and the end of a clipped part is always kept. */
		struct span lead = text_head(output, (size_t)(at - output.data) + strlen(focus));

		text_clip(&clipped, lead, EVIDENCE_LIMIT / 2);
		text_clip(&clipped, span_skip(output, lead.len), EVIDENCE_LIMIT / 2);
	} else {
		text_clip(&clipped, output, EVIDENCE_LIMIT);
	}
	text_repair(&text, buf_span(&clipped));
	append(evidence, gate, tree, status, buf_text(&text));
}

void evidence_add_all(struct evidence *evidence, const struct evidence *from)
{
	EACH(run, from) {
		append(evidence, run->gate, run->tree, run->status, run->output);
		evidence->items[evidence->len - 1].denials = run->denials;
	}
}

const struct command_run *evidence_find(const struct evidence *evidence, const char *gate, const char *tree)
{
	EACH(run, evidence)
		if (streq(run->gate, gate) && (!tree || streq(run->tree, tree)))
			return run;
	return NULL;
}

struct span command_run_excerpt(const struct command_run *run, const char *focus, size_t count)
{
	struct span text = span_trim_end(span_of(run->output));
	const char *at = focus && *focus ? strstr(run->output, focus) : NULL;

	if (at) {
		struct span rest = span_skip(text, (size_t)(at - text.data) + strlen(focus) - 1), line;

		for (size_t i = 0; i <= count / 4; i++)
			span_next(&rest, '\n', &line);
		text = span_trim_end(span_head(text, text.len - rest.len));
	}
	size_t start = text.len;

	while (start && (text.data[start - 1] != '\n' || --count))
		start--;
	return span_skip(text, start);
}

void evidence_to_json(cJSON *array, const struct evidence *evidence)
{
	EACH(run, evidence) {
		cJSON *json = json_add_object(array, NULL);

		json_add_text(json, "gate", run->gate);
		json_add_text(json, "tree", run->tree);
		json_add_number(json, "exit", run->status);
		json_add_text(json, "output", run->output);
	}
}

void evidence_from_json(struct evidence *evidence, const cJSON *array)
{
	const cJSON *json;

	cJSON_ArrayForEach(json, array)
		append(evidence, json_text(json, "gate"), json_text(json, "tree"), json_int(json, "exit", -1),
		       json_text(json, "output"));
}
