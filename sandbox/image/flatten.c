#include "sandbox/image/flatten.h"

#include "sandbox/image/apply.h"
#include "sandbox/image/image.h"
#include "sandbox/image/member.h"

#define BLOCK (256 * KIB)

/* Gives the current entry of one archive to another as its input. */
struct feed {
	struct archive *from;
	const struct halt *halt;
	struct hasher *hasher; /* may be NULL */
	size_t total;
	char block[BLOCK];
};

static la_ssize_t feed_read(struct archive *to, void *context, const void **out)
{
	struct feed *feed = context;
	la_ssize_t got = archive_read_data(feed->from, feed->block, sizeof(feed->block));

	if (got < 0)
		archive_copy_error(to, feed->from);
	if (got < 0 || feed->total > IMAGE_LIMIT || halt_check(feed->halt, &(struct error){0}) < 0)
		return ARCHIVE_FATAL;
	if (feed->hasher)
		hasher_extend(feed->hasher, (struct span){feed->block, (size_t)got});
	feed->total += (size_t)got;
	*out = feed->block;
	return got;
}

static int unpack(const char *root, struct feed *plain, size_t *room, struct error *err)
{
	AUTO_ARCHIVE *files = archive_read_new();
	const void *unwanted = NULL;
	la_ssize_t got = 0;

	archive_read_support_format_empty(files);
	archive_read_support_format_tar(files);
	if (archive_read_open(files, plain, NULL, feed_read, NULL) != ARCHIVE_OK)
		return member_is_damaged(files, err);
	if (layer_apply(root, files, room, plain->halt, err) < 0)
		return -1;
	/* The padding after the last file counts towards the checksum. */
	while ((got = feed_read(files, plain, &unwanted)) > 0)
		continue;
	return got < 0 ? member_is_damaged(files, err) : 0;
}

/* The checksum is that of the tar file, so decompressing and unpacking are separate steps. */
static int add_layer(const char *root, struct archive *member, const char *checksum, size_t *room,
		     const struct halt *halt, struct error *err)
{
	AUTO_FREE struct feed *feeds = xalloc(2, sizeof(*feeds));
	AUTO_ARCHIVE *bytes = archive_read_new();
	struct feed *stored = &feeds[0], *plain = &feeds[1];
	struct hasher hasher = hasher_start();
	struct archive_entry *entry = NULL;

	stored->from = member;
	plain->from = bytes;
	plain->halt = halt;
	plain->hasher = &hasher;
	member_allow_compression(bytes);
	archive_read_support_format_raw(bytes);
	if (archive_read_open(bytes, stored, NULL, feed_read, NULL) != ARCHIVE_OK ||
	    archive_read_next_header(bytes, &entry) != ARCHIVE_OK)
		return member_is_damaged(bytes, err);
	if (unpack(root, plain, room, err) < 0)
		return halt_check(halt, err) == 0 && plain->total > IMAGE_LIMIT ? image_is_too_large(err)
										: -1;
	AUTO_FREE char *expected = xformat("sha256:%s", hasher_finish(&hasher).hex);

	if (!starts_with(checksum, expected))
		return error_set(err, ERROR_INPUT,
				 "one of its layers does not match its checksum; save it again");
	return 0;
}

int image_flatten(const char *root, const char *archive, const struct manifest *manifest,
		  const struct halt *halt, struct error *err)
{
	size_t room = IMAGE_LIMIT;

	for (size_t i = 0; i < manifest->layers.len; i++) {
		AUTO_ARCHIVE *member = NULL;

		if (member_open(&member, archive, manifest->layers.items[i], halt, err) < 0 ||
		    add_layer(root, member, manifest->checksums.items[i], &room, halt, err) < 0)
			return -1;
	}
	return 0;
}
