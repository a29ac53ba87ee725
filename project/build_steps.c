#include "project/build_steps.h"

#include "util/regex.h"
#include "util/text.h"

#define COMMAND_READ (2 * KIB)

void build_calls_release(struct build_calls *calls)
{
	EACH(call, calls)
		strvec_release(&call->variables);
	array_release(calls);
	shell_steps_release(&calls->steps);
}

static bool may_end_at(const char *rest)
{
	return !*rest || strchr("|;>&\n", *rest) || starts_with(rest, " 2>");
}

/* The 2 of a redirection would parse as one more word, so the start never ends with it. */
static void parse_longest_start(struct shell_steps *out, const char *command)
{
	for (size_t len = strnlen(command, COMMAND_READ); len > 0; len--) {
		struct span start = {command, len};

		if (!may_end_at(command + len) || (command[len] == '>' && span_ends(start, " 2")))
			continue;
		AUTO_FREE char *text = span_dup(start);

		if (shell_steps_parse(out, text))
			return;
		shell_steps_release(out);
	}
}

static bool is_assignment(const char *word)
{
	return regex_test(span_of(word), "\\A\\w+=");
}

static void read_call(struct build_call *out, const struct shell_step *step)
{
	char *const *word = step->words.items;

	for (; word[1]; word++) {
		if (is_assignment(*word))
			strvec_push(&out->variables, *word);
		else if (streq(*word, "timeout") && isdigit((unsigned char)*word[1]) && word[2])
			word++;
		else if (!streq(*word, "env"))
			break;
	}
	out->folder = step->folder;
	out->program = *word;
	out->arguments = word + 1;
}

void build_calls_read(struct build_calls *out, const char *command)
{
	parse_longest_start(&out->steps, command);
	EACH(step, &out->steps)
		if (!streq(step->words.items[0], "cd"))
			read_call(PUSH(out), step);
}

bool build_flag_take(struct buf *command, char *const **arguments, const struct build_flag *table)
{
	const char *word = *(*arguments)++;
	const char *name = word + strspn(word, "-"), *end = name + strcspn(name, "=");
	const struct build_flag *flag = table;

	while (flag->name && !span_is((struct span){name, (size_t)(end - name)}, flag->name))
		flag++;
	if (!flag->name || (flag->has_value && !*end && !**arguments))
		return false;
	const char *value = *end ? end + 1 : flag->has_value ? *(*arguments)++ : NULL;

	if (!flag->compiles)
		return true;
	buf_printf(command, " %.*s", (int)(end - word), word);
	if (!value)
		return true;
	buf_putc(command, *end ? '=' : ' ');
	text_shell_word(command, value);
	return regex_test(span_of(value), "\\A(?!-)[\\w ,./-]*\\z");
}

void build_call_repeat(struct buf *script, const struct build_call *call, const char *words)
{
	AUTO_FREE char *folder = xformat("./%s", call->folder);

	buf_end_line(script);
	if (!*call->folder) {
		buf_puts(script, words);
		return;
	}
	buf_puts(script, "(cd ");
	text_shell_word(script, folder);
	buf_printf(script, " && %s)", words);
}
