#include "cli/generate/generate.h"

#include "cli/console.h"

static const struct {
	const char *name;
	void (*generate)(struct buf *out);
} generators[] = {
	{"man", generate_man}, {"bash", generate_bash}, {"zsh", generate_zsh}, {"fish", generate_fish}};

static int run(const struct invocation *invocation)
{
	AUTO_BUF text = {0};

	for (size_t i = 0; i < COUNT(generators); i++)
		if (streq(generators[i].name, invocation_operand(invocation, 0)))
			generators[i].generate(&text);
	if (!text.len)
		return usage_error("generate takes man, bash, zsh or fish");
	console_write(buf_span(&text));
	return EXIT_CLEAN;
}

const struct command generate_command = {
	.name = "generate",
	.operands = "man|bash|zsh|fish",
	.most_operands = 1,
	.summary = "print the man page, or a shell's completions",
	.description = "Prints the man page, or the completions for a shell. `make install` and the\n"
		       "package put all four in place.",
	.run = run,
};
