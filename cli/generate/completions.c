/*
 * cli/generate/completions.c: each shell's script finds the longest command that the line spells so far,
 * and offers that command's options, or else the words that may follow.
 */
#include "cli/generate/generate.h"
#include "util/text.h"

#define LIST_REFS "git for-each-ref --format=\"%(refname:short)\" 2>/dev/null"

static bool has_choices(const struct option *option)
{
	return option->value && strchr(option->value, '|');
}

static bool takes_path(const struct option *option)
{
	return streq(option->value, "FILE") || streq(option->value, "DIR");
}

static void add_choices(struct buf *out, const struct option *option)
{
	for (const char *at = option->value; *at; at++)
		buf_putc(out, (char)(*at == '|' ? ' ' : *at));
}

/* Every proper beginning of a command's name: "", "hook", "bench" and the like. */
static void list_groups(struct strvec *out)
{
	strvec_push(out, "");
	for (const struct command *const *command = commands; *command; command++) {
		AUTO_FREE char *word =
			span_dup((struct span){(*command)->name, strcspn((*command)->name, " ")});

		if (!streq(word, (*command)->name) && !strvec_has(out, word))
			strvec_push(out, word);
	}
}

/* The words that may follow `group`, separated by spaces. */
static void add_followers(struct buf *out, const char *group)
{
	AUTO_STRVEC words = {0};

	for (const struct command *const *command = commands; *command; command++) {
		struct span rest = span_of((*command)->name), word;

		if ((*group && (!span_eat(&rest, group) || !span_eat(&rest, " "))) ||
		    !span_next(&rest, ' ', &word))
			continue;
		AUTO_FREE char *text = span_dup(word);

		if (!strvec_has(&words, text))
			strvec_push(&words, text);
	}
	strvec_join(out, &words, " ");
}

static void add_bash_command(struct buf *out, const struct command *command)
{
	const struct option *option;

	buf_printf(out, "\t'%s '*)\n\t\tcase $previous in\n", command->name);
	for (size_t i = 0; (option = command_option_at(command, i)); i++) {
		if (!option->value)
			continue;
		buf_printf(out, "\t\t--%s) words=", option->name);
		if (has_choices(option)) {
			buf_putc(out, '\'');
			add_choices(out, option);
			buf_putc(out, '\'');
		}
		buf_printf(out, "%s ;;\n", streq(option->value, "REF") ? "$(" LIST_REFS ")" : "");
	}
	buf_puts(out, "\t\t*) [[ $current == -* ]] && words='--help");
	for (size_t i = 0; (option = command_option_at(command, i)); i++)
		buf_printf(out, " --%s", option->name);
	buf_puts(out, "' ;;\n\t\tesac ;;\n");
}

void generate_bash(struct buf *out)
{
	AUTO_STRVEC groups = {0};

	list_groups(&groups);
	buf_puts(
		out,
		"_assay() {\n\tlocal current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words= word\n"
		"\tcase \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n");
	EACH(group, &groups) {
		buf_printf(out, "\t'%s ') words='", *group);
		add_followers(out, *group);
		buf_puts(out, "' ;;\n");
	}
	for (const struct command *const *command = commands; *command; command++)
		add_bash_command(out, *command);
	/* Not compgen -W, which would expand a branch named $(...). */
	buf_puts(out, "\tesac\n\tCOMPREPLY=()\n\tfor word in $words; do\n"
		      "\t\t[[ $word == \"$current\"* ]] && COMPREPLY+=(\"$(printf %q \"$word\")\")\n"
		      "\tdone\n\treturn 0\n}\ncomplete -o default -F _assay assay\n");
}

static void add_zsh_option(struct buf *out, const struct option *option)
{
	AUTO_BUF spec = {0};

	buf_printf(&spec, "*--%s%s[", option->name, option->value ? "=" : "");
	for (const char *at = option->help; *at; at++)
		buf_printf(&spec, "%s%c", strchr("[]:", *at) ? "\\" : "", *at);
	buf_putc(&spec, ']');
	if (has_choices(option)) {
		buf_puts(&spec, ":value:(");
		add_choices(&spec, option);
		buf_putc(&spec, ')');
	} else if (takes_path(option)) {
		buf_puts(&spec, ":value:_files");
	} else if (option->value) {
		buf_puts(&spec, streq(option->value, "REF") ? ":value:_assay_refs" : ":value: ");
	}
	buf_puts(out, " \\\n\t\t");
	text_shell_word(out, buf_text(&spec));
}

void generate_zsh(struct buf *out)
{
	AUTO_STRVEC groups = {0};
	const struct option *option;

	list_groups(&groups);
	buf_puts(out, "#compdef assay\n\n_assay_refs() { compadd -- ${(f)\"$(" LIST_REFS ")\"} }\n\n"
		      "case \"${words[2,CURRENT-1]} \" in\n");
	EACH(group, &groups) {
		buf_printf(out, "'%s ') compadd ", *group);
		add_followers(out, *group);
		buf_puts(out, " ;;\n");
	}
	for (const struct command *const *command = commands; *command; command++) {
		buf_printf(out, "'%s '*)\n\t_arguments -S '--help[list the options]' '*:operand:_files'",
			   (*command)->name);
		for (size_t i = 0; (option = command_option_at(*command, i)); i++)
			add_zsh_option(out, option);
		buf_puts(out, " ;;\n");
	}
	buf_puts(out, "esac\n");
}

static void add_fish_option(struct buf *out, const struct command *command, const struct option *option)
{
	buf_printf(out, "complete -c assay -n '__assay_line_is \"%s *\"' -l %s", command->name, option->name);
	if (option->value)
		buf_puts(out, takes_path(option) ? " -r" : " -x");
	buf_puts(out, " -d ");
	text_shell_word(out, option->help);
	if (has_choices(option)) {
		buf_puts(out, " -a '");
		add_choices(out, option);
		buf_putc(out, '\'');
	}
	buf_puts(out, streq(option->value, "REF") ? " -a '(" LIST_REFS ")'\n" : "\n");
}

void generate_fish(struct buf *out)
{
	AUTO_STRVEC groups = {0};
	const struct option *option;

	list_groups(&groups);
	buf_puts(out,
		 "function __assay_line_is\n"
		 "\tstring match -q -- $argv[1] (string join ' ' -- (commandline -opc)[2..] '.')\nend\n");
	EACH(group, &groups) {
		buf_printf(out, "complete -c assay -f -n '__assay_line_is \"%s%s.\"' -a '", *group,
			   **group ? " " : "");
		add_followers(out, *group);
		buf_puts(out, "'\n");
	}
	for (const struct command *const *command = commands; *command; command++)
		for (size_t i = 0; (option = command_option_at(*command, i)); i++)
			add_fish_option(out, *command, option);
}
