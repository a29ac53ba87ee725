#include "agent/brief/init_brief.h"

#include "agent/brief/brief.h"
#include "util/redact.h"
#include "util/text.h"

#define LISTING_LIMIT (4 * KIB)
#define FILE_LIMIT (5 * KIB)
#define FILES_LIMIT (28 * KIB)

/* Patterns for fileset_find, the most telling first. */
static const char *const telling_files[] = {
	"^\\.github/workflows/[^/\\n]*(?:test|ci|build|main|check)[^/\\n]*\\.ya?ml|^\\.gitlab-ci\\.yml",
	"^(?:docker-)?compose\\.ya?ml|^Dockerfile|^(?:[^/\\n]+/)?\\.env\\.(?:example|sample|test)",
	"^(?i:contributing|readme)(?:\\.\\w+)?",
};

/* Every workflow is named, since the one that tests may be called anything. */
static void list_files(struct buf *out, const struct fileset *files)
{
	AUTO_STRVEC found = {0};
	AUTO_BUF all = {0};

	fileset_find(&found, files, "^[^/\\n]+|^\\.github/workflows/.*");
	EACH(path, &files->paths) {
		AUTO_FREE char *folder = xformat("%.*s/", (int)strcspn(*path, "/"), *path);

		if (strchr(*path, '/') && !(found.len && streq(found.items[found.len - 1], folder)))
			strvec_adopt(&found, TAKE(folder));
	}
	strvec_join(&all, &found, " ");
	text_clip(out, buf_span(&all), LISTING_LIMIT);
}

void init_brief_render(struct buf *out, struct fileset *files)
{
	AUTO_BUF listing = {0};
	AUTO_STRVEC telling = {0};
	size_t start = out->len;

	list_files(&listing, files);
	brief_section(out, "Files at the top", buf_span(&listing));
	for (size_t i = 0; i < COUNT(telling_files); i++)
		fileset_find(&telling, files, telling_files[i]);
	EACH(path, &telling) {
		AUTO_BUF redacted = {0};
		AUTO_BUF text = {0};

		if (out->len - start > FILES_LIMIT)
			break;
		redact(&redacted, text_head(fileset_read(files, *path), MIB));
		text_clip(&text, buf_span(&redacted), FILE_LIMIT);
		brief_section(out, *path, buf_span(&text));
	}
}
