#include "sandbox/image/manifest.h"

#include "sandbox/image/member.h"
#include "util/json.h"
#include "util/processor.h"

#define DEEPEST_INDEX 4
#define MOST_LAYERS 256

struct reader {
	const char *archive;
	const struct halt *halt;
	char *config; /* its member's name */
	struct strvec *layers;
};

static void reader_release(struct reader *reader)
{
	free(reader->config);
}

void manifest_release(struct manifest *manifest)
{
	buf_release(&manifest->config);
	strvec_release(&manifest->layers);
	strvec_release(&manifest->checksums);
}

static int is_malformed(const char *what, struct error *err)
{
	return error_set(err, ERROR_INPUT, "its %s is malformed; save it again", what);
}

static int has_several(struct error *err)
{
	return error_set(err, ERROR_INPUT, "it holds several images; save only the one that you mean");
}

static int parse_member(cJSON **out, struct archive *member, struct error *err)
{
	AUTO_BUF text = {0};

	if (member_read(&text, member, err) < 0)
		return -1;
	return json_parse(out, buf_span(&text), err) < 0 ? is_malformed("manifest", err) : 0;
}

/* The member that an OCI descriptor points to. The caller frees it. */
static char *blob_of(const cJSON *descriptor)
{
	struct span digest = span_of(json_text(descriptor, "digest")), method = {0};

	span_next(&digest, ':', &method);
	return xformat("blobs/%.*s/%.*s", SPAN_ARGS(method), SPAN_ARGS(digest));
}

static bool runs_here(const cJSON *platform)
{
	return streq(json_text(platform, "os"), "linux") &&
	       streq(json_text(platform, "architecture"), PROCESSOR_NAME);
}

/* An index lists an image once for each of its names, and beside it those for other processors. */
static int choose(const cJSON **out, const cJSON *index, struct error *err)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, json_get(index, "manifests")) {
		if (json_get(entry, "platform") && !runs_here(json_get(entry, "platform")))
			continue;
		if (*out && !streq(json_text(*out, "digest"), json_text(entry, "digest")))
			return has_several(err);
		*out = entry;
	}
	return *out ? 0
		    : error_set(err, ERROR_INPUT,
				"it has no image for linux/" PROCESSOR_NAME "; save one for that platform");
}

static int read_oci(struct reader *reader, struct archive *member, int depth, struct error *err)
{
	AUTO_JSON *json = NULL;
	AUTO_ARCHIVE *next = NULL;
	const cJSON *entry = NULL;

	if (parse_member(&json, member, err) < 0)
		return -1;
	if (json_get(json, "config")) {
		reader->config = blob_of(json_get(json, "config"));
		cJSON_ArrayForEach(entry, json_get(json, "layers"))
			strvec_adopt(reader->layers, blob_of(entry));
		return 0;
	}
	if (depth == DEEPEST_INDEX)
		return is_malformed("index", err);
	if (choose(&entry, json, err) < 0)
		return -1;
	AUTO_FREE char *name = blob_of(entry);

	if (member_open(&next, reader->archive, name, reader->halt, err) < 0)
		return -1;
	return read_oci(reader, next, depth + 1, err);
}

static int read_docker(struct reader *reader, struct archive *member, struct error *err)
{
	AUTO_JSON *json = NULL;

	if (parse_member(&json, member, err) < 0)
		return -1;
	if (!cJSON_IsArray(json) || !json_text(json->child, "Config"))
		return is_malformed("manifest", err);
	if (json->child->next)
		return has_several(err);
	reader->config = json_copy_text(json->child, "Config");
	json_get_strings(reader->layers, json->child, "Layers");
	return 0;
}

/* Newer versions of Docker write both layouts, and their index names images that the archive lacks. */
static int read_layout(struct reader *reader, struct error *err)
{
	AUTO_ARCHIVE *member = NULL;

	if (member_find(&member, reader->archive, "manifest.json", reader->halt, err) < 0)
		return -1;
	if (member)
		return read_docker(reader, member, err);
	if (member_find(&member, reader->archive, "index.json", reader->halt, err) < 0)
		return -1;
	if (member)
		return read_oci(reader, member, 0, err);
	return error_set(err, ERROR_INPUT,
			 "it has neither index.json nor manifest.json; make it with `podman save` or `docker "
			 "save`, not with `export`");
}

int manifest_read(struct manifest *out, const char *archive, const struct halt *halt, struct error *err)
{
	AUTO(reader_release) struct reader reader = {archive, halt, .layers = &out->layers};
	AUTO_ARCHIVE *member = NULL;
	AUTO_JSON *config = NULL;

	if (read_layout(&reader, err) < 0 || member_open(&member, archive, reader.config, halt, err) < 0 ||
	    member_read(&out->config, member, err) < 0)
		return -1;
	if (json_parse(&config, buf_span(&out->config), err) < 0 || !json_text(config, "os") ||
	    !json_text(config, "architecture"))
		return is_malformed("configuration", err);
	if (!runs_here(config))
		return error_set(err, ERROR_INPUT,
				 "it is for %.20s/%.20s, and assay runs on linux/" PROCESSOR_NAME
				 " here; use one for that platform",
				 json_text(config, "os"), json_text(config, "architecture"));
	json_get_strings(&out->checksums, json_get(config, "rootfs"), "diff_ids");
	if (out->layers.len > MOST_LAYERS)
		return error_set(err, ERROR_INPUT, "it has more than %d layers; use a smaller image",
				 MOST_LAYERS);
	return out->checksums.len == out->layers.len ? 0 : is_malformed("list of layers", err);
}
