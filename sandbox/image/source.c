#include "sandbox/image/source.h"

#include "sandbox/image/manifest.h"
#include "sandbox/image/member.h"
#include "util/file.h"
#include "util/regex.h"

#define INSPECT_SECONDS 60

static const char *const transports[] = {"oci-archive:", "docker-archive:"};

void image_source_release(struct image_source *source)
{
	free(source->archive);
	free(source->id);
}

static const char *without_transport(const char *reference)
{
	for (size_t i = 0; i < COUNT(transports); i++)
		if (starts_with(reference, transports[i]))
			return reference + strlen(transports[i]);
	return reference;
}

/* By its spelling and not by what exists, or a repository's file could stand in for an image. */
static bool is_path(const char *reference)
{
	return without_transport(reference) != reference ||
	       regex_test(span_of(reference), "\\A[/.~]|\\.(?:oci|tgz|tar(?:\\.(?:gz|zst|xz|bz2))?)\\z");
}

char *image_anchor(const char *reference, const char *folder)
{
	const char *path = without_transport(reference);

	return is_path(reference) && !strchr("/~", *path) ? xformat("%s/%s", folder, path)
							  : xstrdup(reference);
}

struct digest image_digest_of(struct span config)
{
	struct hasher hasher = hasher_start();

	hasher_extend(&hasher, config);
	return hasher_finish(&hasher);
}

struct reading {
	const char *archive;
	const struct halt *halt;
};

static int store_config(void *context, const char *draft, struct error *err)
{
	const struct reading *reading = context;
	AUTO_FREE char *path = xformat("%s/config", draft);
	AUTO_MANIFEST manifest = {0};

	if (manifest_read(&manifest, reading->archive, reading->halt, err) < 0)
		return -1;
	return file_write(path, buf_span(&manifest.config), 0644, err);
}

/* A compressed archive takes long to search, so what a file was found to hold is kept until it changes. */
static int find_archive(struct image_source *out, const char *path, const struct halt *halt,
			struct error *err)
{
	const char *home = starts_with(path, "~/") ? getenv("HOME") : NULL;
	AUTO_CACHE_ENTRY entry = {0};
	AUTO_BUF config = {0};
	struct stat info;

	out->archive = home ? xformat("%s%s", home, path + 1) : xstrdup(path);
	if (stat(out->archive, &info) < 0 || access(out->archive, R_OK) < 0)
		return error_errno(err, ERROR_INPUT, "cannot read it");
	if (!S_ISREG(info.st_mode))
		return error_set(
			err, ERROR_INPUT,
			"it is no file; make an archive with `podman save --format oci-archive` or `docker save`");
	if ((size_t)info.st_size > IMAGE_LIMIT)
		return image_is_too_large(err);
	AUTO_FREE char *identity =
		xformat("%ju %ju %jd %jd.%ld", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino,
			(intmax_t)info.st_size, (intmax_t)info.st_ctime, info.st_ctim.tv_nsec);
	AUTO_FREE char *folder = cache_path("images/archives/%s", digest_of(span_of(identity)).hex);
	AUTO_FREE char *file = xformat("%s/config", folder);

	if (cache_obtain(&entry, folder, store_config, &(struct reading){out->archive, halt}, halt, err) < 0)
		return -1;
	if (file_read(&config, file, IMAGE_LIMIT, err) < 0) {
		cache_discard(&entry);
		return error_set(err, ERROR_FATAL, "%s; try again", err->message);
	}
	out->digest = image_digest_of(buf_span(&config));
	return 0;
}

/* If the engine only lacks the image, this succeeds and leaves `out` as it is. */
static int find_in(struct image_source *out, const char *name, const struct engine *engine,
		   const struct halt *halt, struct error *err)
{
	struct halt limit = {.deadline = clock_seconds() + INSPECT_SECONDS, .parent = halt};
	AUTO_BUF answer = {0};

	if (engine_check(engine, err) < 0)
		return -1;
	if (engine_ask(&answer, engine,
		       STRINGS("image", "inspect", "--format", "{{.Id}} {{.Size}}", "--", name), &limit,
		       err) < 0)
		return engine_check_afresh(engine, halt, err);
	out->id = regex_first(buf_span(&answer), "\\A(?:sha256:)?([0-9a-f]{64}) ");
	if (!out->id)
		return error_set(err, ERROR_FATAL, "%s gives it no id", engine->title);
	if (strtod(strchr(answer.data, ' '), NULL) > (double)IMAGE_LIMIT)
		return image_is_too_large(err);
	out->engine = engine;
	memcpy(out->digest.hex, out->id, sizeof(out->digest.hex) - 1);
	return 0;
}

static int find_in_engines(struct image_source *out, const char *name, const struct engine *const *engines,
			   const struct halt *halt, struct error *err)
{
	const struct engine *lacking = NULL;
	AUTO_BUF reasons = {0};

	for (; *engines && !out->engine; engines++) {
		buf_puts(&reasons, reasons.len ? "; " : "");
		if (find_in(out, name, *engines, halt, err) == 0) {
			lacking = lacking ? lacking : *engines;
			buf_printf(&reasons, "%s does not have it", (*engines)->title);
		} else if (err->kind == ERROR_FATAL) {
			buf_puts(&reasons, err->message);
		} else {
			return -1;
		}
	}
	if (out->engine)
		return 0;
	if (file_exists(name))
		return error_set(err, ERROR_INPUT, "%s. To use the file of that name, write ./%s",
				 reasons.data, name);
	if (!lacking)
		return error_set(err, ERROR_FATAL, "%s", reasons.data);
	return error_set(err, ERROR_INPUT, "%s. assay pulls nothing: build it, or run `%s pull %s`",
			 reasons.data, lacking->program, name);
}

int image_source_find(struct image_source *out, const char *reference, const struct engine *engine,
		      const struct halt *halt, struct error *err)
{
	const struct engine *const chosen[] = {engine, NULL}, *const any[] = {&podman_engine, &docker_engine,
									      NULL};

	if (is_path(reference))
		return find_archive(out, without_transport(reference), halt, err);
	if (!regex_test(span_of(reference), "\\A\\w[\\w./:@-]*\\z"))
		return error_set(err, ERROR_INPUT,
				 "that is no image's name; start the path of an archive with ./ or /");
	return find_in_engines(out, reference, engine ? chosen : any, halt, err);
}
