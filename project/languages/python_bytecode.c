#include "project/languages/python_bytecode.h"

#include "util/embed.h"
#include "util/text.h"

/* A project with nothing to install gets a layer for its bytecode alone if it reaches either of these. */
#define MUCH_SOURCE (512 * KIB)
#define MANY_MODULES 200

EMBED(compiler_source, "project/languages/python_bytecode.py")
EMBED(loader_source, "project/languages/python_bytecode_loader.py")

static bool is_large(struct fileset *files)
{
	AUTO_STRVEC modules = {0};
	size_t size = 0;

	EACH(path, &files->paths)
		if (ends_with(*path, ".py"))
			strvec_push(&modules, *path);
	if (modules.len >= MANY_MODULES)
		return true;
	for (size_t i = 0; i < modules.len && size < MUCH_SOURCE; i++) {
		AUTO_CONTENT module = {0};

		fileset_copy(&module, files, modules.items[i]);
		size += module.bytes.len;
	}
	return size >= MUCH_SOURCE;
}

void python_finish_layer(struct buf *script, const struct stack_draft *draft)
{
	if (!draft->stack->setup && !is_large(draft->workspace))
		return;
	buf_puts(script, "cd ");
	text_shell_word(script, draft->workspace_root);
	buf_puts(script, " && hash -r && python3 -I -c ");
	text_shell_word(script, compiler_source().data);
	buf_putc(script, ' ');
	text_shell_word(script, loader_source().data);
	buf_putc(script, '\n');
}
