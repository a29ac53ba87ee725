#include "project/declared/ci_script.h"

#include "project/declared/variables.h"
#include "project/declared/words.h"

#define WEIGHT_MOST (2 * MIB)
#define WORDS_MOST 200
#define OPENERS "sudo env time then else elif if do ! { exec xvfb-run -e"
#define SEPARATORS ";&|()\n"

struct reader {
	struct ci_script *out;
	struct strvec known, exported;
	char *folder, *previous; /* the second is where `cd -` and `popd` lead */
	struct strvec outer;	 /* the folders of the enclosing shells; "$" stands for an unknown one */
	int conditions;
};

static void command_release(struct ci_command *command)
{
	strvec_release(&command->words);
	strvec_release(&command->env);
	free(command->folder);
}

void ci_script_release(struct ci_script *script)
{
	RELEASE_ALL(script, command_release);
}

static void reader_release(struct reader *reader)
{
	strvec_release(&reader->known);
	strvec_release(&reader->exported);
	strvec_release(&reader->outer);
	free(reader->folder);
	free(reader->previous);
}

/* Returns what follows the word. A $(command) stays in the word. */
static const char *read_word(struct buf *word, const char *text)
{
	char quote = 0;

	for (int depth = 0; *text && (quote || depth || !strchr(" \t\r" SEPARATORS, *text)); text++) {
		if (*text == '\\' && quote != '\'' && text[1]) {
			if (*++text != '\n')
				buf_putc(word, *text);
		} else if (quote ? *text == quote : *text == '\'' || *text == '"') {
			quote = (char)(quote ? 0 : *text);
		} else {
			depth += !quote && starts_with(text, "$(");
			depth -= !quote && *text == ')';
			buf_putc(word, *text);
			if (starts_with(text, "$("))
				buf_putc(word, *++text);
		}
	}
	return text;
}

/* Reads the words up to the next separator, and returns its place. */
static const char *read_words(struct strvec *out, const char *text, const struct strvec *known)
{
	while (*(text += strspn(text, " \t\r")) && !strchr(SEPARATORS, *text)) {
		AUTO_BUF word = {0};

		if (*text == '#')
			return text + strcspn(text, "\n");
		text = read_word(&word, text);
		AUTO_FREE char *expanded = variables_expand(word.data, known);

		if (word.len && out->len < WORDS_MOST)
			strvec_push(out, expanded ? expanded : word.data);
	}
	return text;
}

/* False if the word is no assignment. A value that is not known removes the variable. */
static bool assign(struct strvec *env, const char *word)
{
	AUTO_FREE char *name = variable_name(word);
	const char *value = variable_value(word);

	if (!strchr(word, '=') || !variable_is_name(name))
		return false;
	variables_set(env, name, strpbrk(value, "$`") ? NULL : value);
	return true;
}

static void change_folder(struct reader *reader, const char *path)
{
	char *next = !path || streq(path, "-") ? xstrdup(reader->previous) : tree_path(reader->folder, path);

	replace(&reader->previous, reader->folder);
	reader->folder = next;
}

static void take_command(struct reader *reader, const char *const *words)
{
	AUTO(command_release) struct ci_command command = {0};

	strvec_push_all(&command.env, strvec_strings(&reader->exported));
	reader->conditions += streq(*words, "if") || streq(*words, "case");
	reader->conditions -= streq(*words, "fi") || streq(*words, "esac");
	while (*words && (word_is_among(span_of(*words), OPENERS) || assign(&command.env, *words)))
		words++;
	if (streq(*words, "export")) {
		while (*++words && !reader->conditions) {
			assign(&reader->exported, *words);
			assign(&reader->known, *words);
		}
	} else if (word_is_among(span_of(*words), "cd pushd popd")) {
		change_folder(reader, words[1]);
	} else if (*words) {
		strvec_push_all(&command.words, words);
		command.folder = xstrdup(reader->folder);
		command.is_conditional = reader->conditions > 0;
		*PUSH(reader->out) = TAKE(command);
	}
}

static void take_separator(struct reader *reader, char separator)
{
	struct strvec *outer = &reader->outer;

	if (separator == '(') {
		strvec_push(outer, reader->folder ? reader->folder : "$");
	} else if (separator == ')' && outer->len) {
		AUTO_FREE char *folder = outer->items[--outer->len];

		outer->items[outer->len] = NULL;
		replace(&reader->folder, tree_path("", folder));
	}
}

bool ci_script_is_full(const struct ci_script *script)
{
	return script->weight > WEIGHT_MOST;
}

void ci_script_read(struct ci_script *out, const char *text, const char *folder, const struct strvec *known,
		    const struct strvec *own)
{
	AUTO(reader_release) struct reader reader = {out, .folder = xstrdup(folder)};

	strvec_push_all(&reader.known, strvec_strings(known));
	variables_set_all(&reader.known, own);
	variables_set_all(&reader.exported, own);
	out->weight += variables_weight(&reader.known);
	while (*text && !ci_script_is_full(out)) {
		AUTO_STRVEC words = {0};

		text = read_words(&words, text, &reader.known);
		if (words.len)
			take_command(&reader, strvec_strings(&words));
		if (*text)
			take_separator(&reader, *text++);
		out->weight += variables_weight(&words) + variables_weight(&reader.exported) +
			       span_of(reader.folder).len;
	}
}
