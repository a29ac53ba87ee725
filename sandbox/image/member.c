#include "sandbox/image/member.h"

#include "sandbox/image/image.h"
#include "util/path.h"

#define BLOCK (256 * KIB)
#define MANIFEST_LIMIT (4 * MIB)
#define MOST_MEMBERS 10000
#define MOST_LINKS 4

int member_is_damaged(struct archive *archive, struct error *err)
{
	return error_set(err, ERROR_INPUT, "it is damaged or no tar file (%s); save it again",
			 archive_complaint(archive));
}

int image_is_too_large(struct error *err)
{
	return error_set(err, ERROR_INPUT, "it is larger than the limit of %zu GiB; use a smaller image",
			 IMAGE_LIMIT / MIB / KIB);
}

void member_allow_compression(struct archive *archive)
{
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
}

static bool is_named(const char *path, const char *name)
{
	return path && streq(path + (starts_with(path, "./") ? 2 : 0), name);
}

/* Docker stores a layer that it has already as a link. NULL for any other entry. */
static char *link_target(struct archive_entry *entry, const char *name)
{
	const char *symbolic = archive_entry_symlink(entry), *hard = archive_entry_hardlink(entry);

	if (!symbolic)
		return xstrdup(hard && starts_with(hard, "./") ? hard + 2 : hard);
	if (starts_with(symbolic, "../"))
		return xstrdup(symbolic + strlen("../"));
	return xformat("%.*s%s", (int)(path_name(name) - name), name, symbolic);
}

/* Gives the entry of that name, or NULL. */
static int seek(struct archive_entry **out, struct archive *archive, const char *name,
		const struct halt *halt, struct error *err)
{
	for (size_t count = 0, total = 0;; count++) {
		int status = archive_read_next_header(archive, out);

		if (status == ARCHIVE_EOF) {
			*out = NULL;
			return 0;
		}
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return member_is_damaged(archive, err);
		total += MIN((size_t)archive_entry_size(*out), IMAGE_LIMIT + 1);
		if (total > IMAGE_LIMIT)
			return image_is_too_large(err);
		if (count == MOST_MEMBERS)
			return error_set(
				err, ERROR_INPUT,
				"it has more than %d members, and so is no saved image; use `podman save` "
				"or `docker save`",
				MOST_MEMBERS);
		if (is_named(archive_entry_pathname(*out), name))
			return 0;
		if (halt_check(halt, err) < 0)
			return -1;
	}
}

int member_find(struct archive **out, const char *archive, const char *name, const struct halt *halt,
		struct error *err)
{
	AUTO_FREE char *wanted = xstrdup(name);

	for (int links = 0; links < MOST_LINKS; links++) {
		AUTO_ARCHIVE *members = archive_read_new();
		struct archive_entry *entry = NULL;

		member_allow_compression(members);
		archive_read_support_format_tar(members);
		if (archive_read_open_filename(members, archive, BLOCK) != ARCHIVE_OK)
			return member_is_damaged(members, err);
		if (seek(&entry, members, wanted, halt, err) < 0)
			return -1;
		if (!entry)
			break;
		replace(&wanted, link_target(entry, wanted));
		if (!wanted) {
			*out = TAKE(members);
			break;
		}
	}
	return 0;
}

int member_open(struct archive **out, const char *archive, const char *name, const struct halt *halt,
		struct error *err)
{
	if (member_find(out, archive, name, halt, err) < 0)
		return -1;
	return *out ? 0 : error_set(err, ERROR_INPUT, "it lacks %.200s; save it again", name);
}

int member_read(struct buf *out, struct archive *archive, struct error *err)
{
	while (out->len <= MANIFEST_LIMIT) {
		la_ssize_t got = archive_read_data(archive, buf_reserve(out, BLOCK), BLOCK);

		if (got <= 0)
			return got < 0 ? member_is_damaged(archive, err) : 0;
		buf_set_len(out, out->len + (size_t)got);
	}
	return error_set(err, ERROR_INPUT, "one of its manifests is larger than %zu MiB",
			 MANIFEST_LIMIT / MIB);
}
