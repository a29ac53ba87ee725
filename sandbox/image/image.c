#include "sandbox/image/image.h"

#include "sandbox/image/copy.h"
#include "sandbox/image/flatten.h"
#include "sandbox/image/source.h"
#include "sandbox/kind.h"
#include "util/file.h"
#include "util/json.h"
#include "util/root.h"
#include "util/seal.h"

/* In an image's entry. The last is there only if image_hides_files. */
#define ROOT "root"
#define CONFIG "config.json"
#define HIDES_FILES "hides-files"

struct unpacking {
	const struct image_source *source;
	const struct sandbox_options *options;
};

void image_release(struct image *image)
{
	cache_entry_release(&image->entry);
	free(image->root);
	strvec_release(&image->env);
	free(image->in_engine);
	*image = (struct image){0};
}

static int unpack_archive(const struct unpacking *unpacking, const char *archive, const char *draft,
			  struct error *err)
{
	const struct image_source *source = unpacking->source;
	const struct halt *halt = unpacking->options->halt;
	AUTO_FREE char *root = xformat("%s/" ROOT, draft);
	AUTO_FREE char *config = xformat("%s/" CONFIG, draft);
	AUTO_FREE char *mark = xformat("%s/" HIDES_FILES, draft);
	AUTO_MANIFEST manifest = {0};

	if (manifest_read(&manifest, archive, halt, err) < 0)
		return -1;
	if (!source->engine && !streq(image_digest_of(buf_span(&manifest.config)).hex, source->digest.hex))
		return error_set(err, ERROR_FATAL, "it changed while it was being read; try again");
	if (folder_make(root, err) < 0 || image_flatten(root, archive, &manifest, halt, err) < 0 ||
	    (image_hides_files(root) && file_write(mark, span_of(""), 0644, err) < 0))
		return -1;
	return file_write(config, buf_span(&manifest.config), 0644, err);
}

static int unpack(void *context, const char *draft, struct error *err)
{
	const struct unpacking *unpacking = context;
	const struct image_source *source = unpacking->source;
	AUTO(cache_discard) struct cache_entry scratch = {0};

	observer_progress(unpacking->options->observer, "unpacking the image (once)");
	if (source->archive)
		return unpack_archive(unpacking, source->archive, draft, err);
	if (cache_scratch(&scratch, err) < 0)
		return -1;
	AUTO_FREE char *saved = xformat("%s/image.tar", scratch.path);

	if (engine_ask(NULL, source->engine, STRINGS("save", "--output", saved, source->id),
		       unpacking->options->halt, err) < 0)
		return -1;
	return unpack_archive(unpacking, saved, draft, err);
}

static int read_variables(struct image *image, struct error *err)
{
	AUTO_FREE char *path = xformat("%s/" CONFIG, image->entry.path);
	AUTO_STRVEC listed = {0};
	AUTO_BUF text = {0};
	AUTO_JSON *config = NULL;

	if (file_read(&text, path, IMAGE_LIMIT, err) < 0 || json_parse(&config, buf_span(&text), err) < 0)
		return -1;
	json_get_strings(&listed, json_get(config, "config"), "Env");
	EACH(variable, &listed)
		if (**variable != '=' && strchr(*variable, '='))
			strvec_push(&image->env, *variable);
	return 0;
}

static int open_image(struct image *image, const char *reference, const struct sandbox_options *options,
		      struct error *err)
{
	const struct engine *engine = sandbox_type_of(options->kind)->engine;
	AUTO_IMAGE_SOURCE source = {0};
	struct unpacking unpacking = {&source, options};
	struct seal_recipe recipe = {{"seal", "image"}, unpack, &unpacking, options->halt};

	if (image_source_find(&source, reference, engine, options->halt, err) < 0)
		return -1;
	AUTO_FREE char *path = cache_path("images/unpacked/%s", source.digest.hex);

	if (seal_obtain(&image->entry, NULL, path, &recipe, err) < 0 || read_variables(image, err) < 0)
		return -1;
	AUTO_FREE char *mark = xformat("%s/" HIDES_FILES, image->entry.path);

	image->root = xformat("%s/" ROOT, image->entry.path);
	image->digest = source.digest;
	if (root_stat(image->root, "/bin/bash", &(struct stat){0}) < 0)
		return error_set(
			err, ERROR_INPUT,
			"it has no /bin/bash, in which assay runs every command; add bash to the image");
	if (engine && (!source.engine || file_exists(mark)))
		return image_copy_to(engine, image, options, err);
	image->in_engine = engine ? TAKE(source.id) : NULL;
	return 0;
}

int image_open(struct image *out, const char *reference, const struct sandbox_options *options,
	       struct error *err)
{
	AUTO_IMAGE image = {0};

	if (open_image(&image, reference, options, err) == 0) {
		*out = TAKE(image);
		return 0;
	}
	if (err->kind == ERROR_HALTED)
		return -1;
	return error_set(err, err->kind, "cannot use the image %.300s: %s", reference, err->message);
}

int image_hold(struct image *out, const char *entry, const char *in_engine, struct error *err)
{
	if (!cache_hold(&out->entry, entry))
		return error_errno(err, ERROR_FATAL, "cannot open %s", entry);
	out->root = xformat("%s/" ROOT, entry);
	out->in_engine = xstrdup(in_engine);
	return 0;
}
