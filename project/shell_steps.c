#include "project/shell_steps.h"

#include "project/project.h"
#include "util/regex.h"

/* Each runs the rest of its command in the same folder. */
static const char *const launchers[][2] = {
	{"env"},       {"cross-env"},	  {"npx"},	  {"bunx"},	     {"pnpm", "exec"},
	{"uv", "run"}, {"poetry", "run"}, {"pdm", "run"}, {"pipenv", "run"},
};

static void step_release(struct shell_step *step)
{
	free(step->folder);
	strvec_release(&step->words);
	strvec_release(&step->spellings);
}

void shell_steps_release(struct shell_steps *steps)
{
	RELEASE_ALL(steps, step_release);
}

/* Moves one word from `*rest` to the step. False if the shell would do more with it than remove quotes. */
static bool take_word(struct shell_step *step, const char **rest)
{
	const char *at = *rest;
	AUTO_BUF word = {0};

	while (*at && !strchr(" \t&", *at)) {
		if (*at == '\'' || *at == '"') {
			size_t len = strcspn(at + 1, *at == '"' ? "\"$`\\" : "'");

			if (at[1 + len] != *at)
				return false;
			buf_add(&word, (struct span){at + 1, len});
			at += len + 2;
		} else if (*at == '\\' && at[1] && at[1] != '\n') {
			buf_putc(&word, at[1]);
			at += 2;
		} else if (strchr("$`\\|;<>(){}#~!\n", *at)) {
			return false;
		} else {
			buf_putc(&word, *at++);
		}
	}
	if (at == *rest)
		return false;
	strvec_push(&step->words, buf_text(&word));
	strvec_adopt(&step->spellings, span_dup((struct span){*rest, (size_t)(at - *rest)}));
	*rest = at;
	return true;
}

/* The folder in which the next step runs, or NULL if that cannot be told. */
static char *folder_after(const struct shell_step *step)
{
	if (!streq(step->words.items[0], "cd"))
		return xstrdup(step->folder);
	const char *target = step->words.items[1];

	if (step->words.len != 2 || strchr("/-", *target) || strpbrk(target, "*?["))
		return NULL;
	return folder_follow(step->folder, span_of(target));
}

bool shell_steps_parse(struct shell_steps *out, const char *command)
{
	AUTO_FREE char *folder = xstrdup("");

	for (const char *rest = command; folder; rest += strlen("&&")) {
		struct shell_step *step = PUSH(out);

		step->folder = TAKE(folder);
		for (rest += strspn(rest, " \t"); *rest && !starts_with(rest, "&&");
		     rest += strspn(rest, " \t"))
			if (!take_word(step, &rest))
				return false;
		if (!step->words.len || !*rest)
			return step->words.len;
		folder = folder_after(step);
	}
	return false;
}

void shell_steps_print(struct buf *out, const struct shell_steps *steps)
{
	EACH(step, steps) {
		buf_puts(out, step > steps->items ? " && " : "");
		strvec_join(out, &step->spellings, " ");
	}
}

/* How many of the words, which end in NULL, set a variable or name a launcher. */
static size_t prefix_length(char *const *words)
{
	if (regex_test(span_of(words[0]), "\\A\\w+="))
		return 1;
	for (size_t i = 0; i < COUNT(launchers); i++)
		if (streq(words[0], launchers[i][0]) &&
		    (!launchers[i][1] || streq(words[1], launchers[i][1])))
			return launchers[i][1] ? 2 : 1;
	return 0;
}

size_t shell_step_program(const struct shell_step *step)
{
	size_t at = 0;

	for (size_t len; (len = prefix_length(step->words.items + at)) && at + len < step->words.len;)
		at += len;
	return at;
}
