#include "cli/command.h"

#include "cli/console.h"
#include "report/report.h"

int usage_error(const char *format, ...)
{
	AUTO_BUF message = {0};

	BUF_ADD_FORMATTED(&message, format);
	console_say("%s", buf_text(&message));
	return EXIT_USAGE;
}

int run_failed(const struct error *err)
{
	return console_fail(err, err->kind == ERROR_INPUT ? EXIT_USAGE : EXIT_INCOMPLETE);
}

void command_print_report(const struct record *record, const struct settings *settings)
{
	struct style style = {
		.colour = console_has_colour(STDOUT_FILENO),
		.show_dropped = settings->show_dropped,
		.notices_seen = !record->reused && console_is_one_stream(),
	};
	AUTO_BUF report = {0};

	report_named(settings->format)(&report, record, &style);
	console_write(buf_span(&report));
}

const struct option *command_option_at(const struct command *command, size_t index)
{
	for (const struct option *option = command->options; option && option->name; option++)
		if (index-- == 0)
			return option;
	for (struct span rest = span_of(command->settings), name; span_next(&rest, ' ', &name);) {
		AUTO_FREE char *setting = span_dup(name);

		if (name.len && index-- == 0)
			return settings_option(setting);
	}
	return NULL;
}

static const struct option *find_option(const struct command *command, struct span name)
{
	const struct option *option;

	for (size_t i = 0; (option = command_option_at(command, i)); i++)
		if (span_is(name, option->name))
			return option;
	return NULL;
}

/* Reads the option at `*at`, and moves past its value if that is the next argument. */
static int parse_option(struct invocation *invocation, char *const **at, struct error *err)
{
	const char *given = **at, *equals = strchr(given, '=');
	struct span spelled = {given, strcspn(given, "=")}, name = spelled;
	const struct option *option = span_eat(&name, "--") ? find_option(invocation->command, name) : NULL;

	if (!option)
		return error_set(err, ERROR_INPUT, "unknown option '%.*s'", SPAN_ARGS(spelled));
	bool is_setting = option == settings_option(option->name);
	const char *value = "true";

	if (equals)
		value = equals + 1;
	else if (option->value)
		value = *++*at;
	if (!value)
		return error_set(err, ERROR_INPUT, "--%s needs a value: %s", option->name, option->value);
	if (equals && !option->value && !is_setting)
		return error_set(err, ERROR_INPUT, "--%s takes no value", option->name);
	strvec_pushf(is_setting ? &invocation->flags : &invocation->options, "%s=%s", option->name, value);
	return 0;
}

int invocation_parse(struct invocation *invocation, char *const *arguments, struct error *err)
{
	size_t most = invocation->command->most_operands;

	for (; *arguments && !streq(*arguments, "--"); arguments++) {
		if (**arguments != '-' || streq(*arguments, "-"))
			strvec_push(&invocation->operands, *arguments);
		else if (parse_option(invocation, &arguments, err) < 0)
			return -1;
	}
	if (*arguments)
		strvec_push_all(&invocation->operands, (const char *const *)arguments + 1);
	if (invocation->operands.len > most)
		return error_set(err, ERROR_INPUT, "unexpected argument '%s'",
				 invocation->operands.items[most]);
	return 0;
}

void invocation_release(struct invocation *invocation)
{
	strvec_release(&invocation->flags);
	strvec_release(&invocation->options);
	strvec_release(&invocation->operands);
}

static const char *value_of(const char *pair, const char *name)
{
	size_t len = strlen(name);

	return starts_with(pair, name) && pair[len] == '=' ? pair + len + 1 : NULL;
}

const char *invocation_operand(const struct invocation *invocation, size_t index)
{
	return index < invocation->operands.len ? invocation->operands.items[index] : NULL;
}

const char *invocation_option(const struct invocation *invocation, const char *name)
{
	const struct option *option = find_option(invocation->command, span_of(name));

	for (size_t i = invocation->options.len; i-- > 0;)
		if (value_of(invocation->options.items[i], name))
			return value_of(invocation->options.items[i], name);
	return option ? option->initial : NULL;
}

void invocation_option_all(struct strvec *out, const struct invocation *invocation, const char *name)
{
	EACH(pair, &invocation->options)
		if (value_of(*pair, name))
			strvec_push(out, value_of(*pair, name));
}

int command_context_open(struct command_context *out, const struct invocation *invocation,
			 const char *const *defaults, struct error *err)
{
	if (repo_open(&out->repo, NULL, err) < 0 ||
	    settings_load(&out->settings, out->repo, defaults, strvec_strings(&invocation->flags), err) < 0)
		return -1;
	out->request = (struct request){
		.repo = out->repo,
		.settings = &out->settings,
		.halt = invocation->halt,
		.observer = invocation->observer,
	};
	return 0;
}

void command_context_release(struct command_context *context)
{
	settings_release(&context->settings);
	repo_release(&context->repo);
}
