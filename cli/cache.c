/* cli/cache.c: `assay cache` and `assay cache clear`. */
#include "util/cache.h"
#include "cli/command.h"
#include "cli/console.h"
#include "report/words.h"
#include "util/file.h"
#include "util/text.h"

static int show(const struct invocation *invocation)
{
	AUTO_FREE char *root = cache_path("%s", "");
	AUTO_STRVEC kinds = {0};
	AUTO_BUF text = {0};
	size_t total = 0;

	(void)invocation;
	text_one_line(&text, span_of(root));
	buf_putc(&text, '\n');
	folder_list(&kinds, root);
	EACH(kind, &kinds) {
		AUTO_FREE char *path = cache_path("%s", *kind);
		AUTO_FREE char *label = xformat("  %-12s", *kind);
		size_t size = cache_size(path);

		total += size;
		if (!size)
			continue;
		text_one_line(&text, span_of(label));
		buf_printf(&text, "%10s\n", words_size(size).text);
	}
	buf_printf(&text, "  %-12s%10s, of at most %s\n", "total", words_size(total).text,
		   words_size(CACHE_LIMIT).text);
	console_write(buf_span(&text));
	return EXIT_CLEAN;
}

static int clear(const struct invocation *invocation)
{
	AUTO_FREE char *root = cache_path("%s", "");
	size_t before = cache_size(root);

	(void)invocation;
	cache_trim(0);
	size_t after = cache_size(root);
	AUTO_FREE char *text = xformat("Freed %s.%s\n", words_size(before - MIN(before, after)).text,
				       after > MIB ? " What running reviews are using was kept." : "");

	console_write(span_of(text));
	return EXIT_CLEAN;
}

const struct command cache_command = {
	.name = "cache",
	.summary = "show where the cache is, and its size",
	.description = "The cache holds the guest's kernel, copies of trees and images, installed\n"
		       "dependencies and suite results. What was used least recently goes when it grows\n"
		       "past its limit. `assay cache clear` empties it; XDG_CACHE_HOME moves it.",
	.run = show,
};

const struct command cache_clear_command = {
	.name = "cache clear",
	.summary = "empty the cache",
	.description = "Removes all that no running review is using. It is made again when needed. Runs,\n"
		       "proofs and dismissals are kept in each repository, and are not touched.",
	.run = clear,
};
