#include "cli/hook/script.h"

#include "util/embed.h"
#include "util/hash.h"
#include "util/regex.h"
#include "util/text.h"

/* A digest of the rest follows, so that nobody's edit is overwritten. */
#define HEADER "#!/bin/sh\n# Written by `assay hook install`, format 1: "

EMBED(body, "cli/hook/pre-push.sh")

/* The interpreter of a shell script that serves several hooks, and tells them apart by its own name. */
static bool needs_its_name(struct span script, struct span *interpreter)
{
	AUTO_REGEX *shell = regex_of("\\A#! *(/[\\w/]+(?:/|/env +)(?:ba|da|k|z)?sh(?: +-[a-z]+)?) *$");
	AUTO_REGEX *name = regex_of("basename.*\\$\\{?0|\\$\\{0##|\\$\\{?0\\}?\"?\\.\\w|/husky\\.sh");

	return regex_next(shell, script, &(size_t){0}, interpreter) == 1 && regex_matches(name, script);
}

static void add_earlier_call(struct buf *out, const struct script *script)
{
	struct span interpreter;

	buf_puts(out, "run_earlier() { ");
	if (script->husky)
		buf_puts(out, "sh -e \"$earlier\" \"$@\"");
	else if (needs_its_name(script->earlier, &interpreter))
		buf_printf(out, "[ ! -x \"$earlier\" ] || %.*s -c '. \"$0" EARLIER_SUFFIX "\"' \"$0\" \"$@\"",
			   SPAN_ARGS(interpreter));
	else
		buf_puts(out, "[ ! -x \"$earlier\" ] || \"$earlier\" \"$@\"");
	buf_puts(out, "; }\n");
}

void script_write(struct buf *out, const struct script *script)
{
	AUTO_BUF rest = {0};

	buf_puts(&rest, "program=");
	text_shell_word(&rest, script->program ? script->program : "");
	buf_putc(&rest, '\n');
	add_earlier_call(&rest, script);
	buf_add(&rest, body());
	buf_printf(out, HEADER "%s\n%s", digest_of(buf_span(&rest)).hex, buf_text(&rest));
}

enum script_state script_recognise(struct span text)
{
	struct span digest;

	if (!span_eat(&text, HEADER) || !span_next_line(&text, &digest))
		return SCRIPT_FOREIGN;
	return span_is(digest, digest_of(text).hex) ? SCRIPT_OURS : SCRIPT_EDITED;
}
