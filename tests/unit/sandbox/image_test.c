/* The parts of images and containers that need no engine: layers, packs and the duplex. */
#include "sandbox/duplex.h"
#include "sandbox/frame.h"
#include "sandbox/image/apply.h"
#include "sandbox/pack.h"
#include "tests/unit/fixture.h"

#include <sys/socket.h>

#define DESCRIBE "find . -printf '%%p %%y %%m %%l %%T@\\n' -type f -exec cksum {} + | sort"

static char *random_path(uint64_t *seed)
{
	static const char *const names[] = {"a",    "a",     "b",	 "b",		"outside",
					    "file", ".wh.a", ".wh.file", ".wh..wh..opq"};
	struct buf path = {0};

	for (size_t depth = roll(seed, 3) + 1; depth--;)
		buf_printf(&path, "%s%s", names[roll(seed, depth ? 5 : COUNT(names))], depth ? "/" : "");
	return path.data;
}

static void add_random_entry(struct archive *tar, uint64_t *seed, const char *outside)
{
	static const mode_t types[] = {AE_IFREG, AE_IFDIR, AE_IFLNK, AE_IFLNK};
	/* None leads above the test's own folder, so that a fault cannot do harm. */
	const char *const targets[] = {outside, "../outside", "../outside/file", "../outside/a"};
	AUTO_FREE char *path = random_path(seed);
	AUTO_FREE char *other = random_path(seed);
	struct archive_entry *entry = archive_entry_new();
	mode_t type = types[roll(seed, COUNT(types))];

	archive_entry_set_pathname(entry, path);
	archive_entry_set_mode(entry, type | (mode_t)roll(seed, 010000));
	if (type == AE_IFLNK)
		archive_entry_set_symlink(entry, roll(seed, 4) ? targets[roll(seed, COUNT(targets))] : other);
	else if (type == AE_IFREG && !roll(seed, 3))
		archive_entry_set_hardlink(entry, other);
	archive_write_header(tar, entry);
	archive_entry_free(entry);
}

static bool apply_random_layer(const char *root, uint64_t *seed, const char *outside)
{
	AUTO_BUF bytes = {0};
	AUTO_ARCHIVE *tar = archive_write_new();
	AUTO_ARCHIVE *layer = archive_read_new();

	archive_write_set_format_gnutar(tar);
	archive_open_buf(tar, &bytes);
	for (size_t count = roll(seed, 4) + 1; count--;)
		add_random_entry(tar, seed, outside);
	archive_write_close(tar);
	archive_read_support_format_tar(layer);
	assert_int_equal(archive_read_open_memory(layer, bytes.data, bytes.len), ARCHIVE_OK);
	return layer_apply(root, layer, &(size_t){MIB}, NULL, &(struct error){0}) == 0;
}

TEST(random_layers_change_nothing_outside)
{
	AUTO_SCRATCH folder = scratch_make();
	AUTO_FREE char *root = xformat("%s/root", folder);
	AUTO_FREE char *outside = xformat("%s/outside", folder);
	AUTO_FREE char *before =
		shell(folder, "mkdir -p root outside/a; echo 1 >outside/file; cd outside; " DESCRIBE);
	uint64_t seed = 15;
	size_t applied = 0;

	for (int round = 0; round < 3000; round++)
		applied += apply_random_layer(root, &seed, outside);
	AUTO_FREE char *after = shell(outside, DESCRIBE);

	assert_string_equal(after, before);
	assert_in_range(applied, 500, 2900);
	free(shell(folder,
		   "test \"$(echo *)\" = 'outside root'; test -z \"$(find . -perm /6000 ! -type l)\"\n"
		   "test $(stat -c %%h outside/file) = 1"));
}

TEST(a_pack_carries_a_folder_exactly)
{
	AUTO_SCRATCH folder = scratch_make();
	AUTO_FREE char *from = xformat("%s/from", folder);
	AUTO_FREE char *to = xformat("%s/new/to", folder);
	AUTO_FREE char *sent =
		shell(folder, "mkdir -p from/empty 'from/a\nb'; cd from; seq 1500000 >large; : >none\n"
			      "echo >run; chmod 750 run; ln -s /nowhere link; " DESCRIBE);
	AUTO_PACK pack = pack_start(from);
	struct error err;
	size_t pieces = 0;

	for (bool more = true; more; pieces += more) {
		AUTO_BUF piece = {0};

		assert_ok(pack_next(&piece, &pack, &err), err);
		assert_ok(pack_unpack(to, buf_span(&piece), &err), err);
		more = piece.len;
	}
	AUTO_FREE char *received = shell(to, DESCRIBE);

	assert_string_equal(received, sent);
	assert_int_equal(pieces, 3);
}

/* Returns only if the duplex ends by itself, since everything stays open. */
static void run_duplex_on(struct span arriving, double patience)
{
	AUTO(close_pair) int stream[2] = {-1, -1};
	AUTO(close_pair) int sockets[2] = {-1, -1};

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, stream), 0);
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
	assert_int_equal(fd_write_all(stream[1], arriving), 0);
	duplex_run(
		&(struct duplex_end){stream[0], stream[0], {sockets[0], sockets[1]}, .patience = patience});
}

TEST(a_duplex_gives_up_on_silence_and_on_nonsense)
{
	AUTO_BUF stray = {0};

	alarm(240);
	frame_put(&stray, (struct frame){FRAME_DATA, DUPLEX_SOCKETS, span_of("")});
	run_duplex_on(span_of(""), 0.01);
	run_duplex_on(span_of("this is no frame"), 0);
	run_duplex_on(buf_span(&stray), 0);
	alarm(0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_layers_change_nothing_outside),
		cmocka_unit_test(a_pack_carries_a_folder_exactly),
		cmocka_unit_test(a_duplex_gives_up_on_silence_and_on_nonsense),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
