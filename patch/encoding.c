#include "patch/encoding.h"

#include "util/lines.h"
#include "util/lookup.h"
#include "util/regex.h"
#include "util/text.h"

#include <iconv.h>

/* How far into a file its encoding may be declared. */
#define DECLARATION_LIMIT KIB

/* As Python, Ruby and Emacs, XML, HTML and CSS declare an encoding. */
#define DECLARATION                                                                                          \
	"(?i)(?:\\A(?:.*\\n)?(?:[ \\t]*#|.*-\\*-|<\\?xml ).*?coding[:=]|<meta [^>]*charset=|\\A@charset)"    \
	"[ \\t]*[\"']?([-\\w]+)"

struct encoding {
	const char *name;
	struct span mark;
};

/* UTF-32LE comes before UTF-16LE, since its mark starts with the other's. */
static const struct encoding encodings[] = {
	{"UTF-8", {BOM, 3}},	       {"UTF-32LE", {"\xff\xfe\0\0", 4}}, {"UTF-32BE", {"\0\0\xfe\xff", 4}},
	{"UTF-16LE", {"\xff\xfe", 2}}, {"UTF-16BE", {"\xfe\xff", 2}},
};

static const struct encoding *const utf8 = &encodings[0];

void decoded_release(struct decoded *decoded)
{
	buf_release(&decoded->storage);
}

/* Appends nothing if `text` is not valid. */
static bool convert(struct buf *out, const struct encoding *to, const struct encoding *from, struct span text)
{
	iconv_t converter = iconv_open(to->name, from->name);

	if ((intptr_t)converter == -1)
		return false;
	size_t room = text.len * 4;
	char *source = (char *)text.data, *target = buf_reserve(out, room);
	bool valid = iconv(converter, &source, &text.len, &target, &room) != (size_t)-1;

	iconv_close(converter);
	buf_set_len(out, valid ? (size_t)(target - out->data) : out->len);
	return valid;
}

void encoding_decode(struct decoded *out, struct span saved)
{
	*out = (struct decoded){.text = saved};
	for (const struct encoding *known = encodings; known < encodings + COUNT(encodings); known++) {
		struct span rest = span_skip(saved, known->mark.len);

		if (span_equal(span_head(saved, known->mark.len), known->mark) &&
		    (known == utf8 || convert(&out->storage, utf8, known, rest))) {
			out->text = known == utf8 ? rest : buf_span(&out->storage);
			out->marked = known;
			return;
		}
	}
}

struct span encoding_narrow(struct decoded *scratch, struct span saved)
{
	encoding_decode(scratch, saved);
	return scratch->marked == utf8 ? saved : scratch->text;
}

bool encoding_is_utf8(struct span bytes)
{
	for (uint32_t code; bytes.len;) {
		size_t len = text_character(bytes, &code);

		if (!len)
			return false;
		bytes = span_skip(bytes, len);
	}
	return true;
}

/* Takes the next run of bytes that are not ASCII. */
static bool next_run(struct span *rest, struct span *run)
{
	size_t start = 0;

	while (start < rest->len && !(rest->data[start] & 0x80))
		start++;
	size_t end = start;

	while (end < rest->len && (rest->data[end] & 0x80))
		end++;
	*run = span_skip(span_head(*rest, end), start);
	*rest = span_skip(*rest, end);
	return run->len > 0;
}

static bool is_ascii(struct span text)
{
	return !next_run(&text, &(struct span){0});
}

/* In UTF-16 and UTF-32 a NUL stands beside every line feed, and beside every other ASCII character too. */
static bool is_unmarked_wide(struct span text)
{
	size_t nuls = 0, feeds = 0, wide_feeds = 0;

	if (!span_has(text, (struct span){"", 1}))
		return false;
	for (size_t i = 0; i < text.len; i++) {
		bool beside_nul = (i && !text.data[i - 1]) || (i + 1 < text.len && !text.data[i + 1]);

		nuls += !text.data[i];
		feeds += text.data[i] == '\n';
		wide_feeds += text.data[i] == '\n' && beside_nul;
	}
	return nuls > 1 && (nuls * 3 > text.len || wide_feeds * 2 > feeds);
}

/* Whether text that is all ASCII is still meant to be read as something other than UTF-8. */
static bool declares_another(struct span text)
{
	AUTO_FREE char *name = regex_first(span_head(text, DECLARATION_LIMIT), DECLARATION);

	if (span_has(text, span_of("\033$B"))) /* ISO-2022-JP switches to kanji with this. */
		return true;
	return name && strncasecmp(name, "utf", 3) != 0;
}

/* Whether all that is not ASCII in `added` is spelt as the file already spells it somewhere. */
static bool only_repeats(struct span added, struct span file)
{
	AUTO_LOOKUP known = {0};

	for (struct span run; next_run(&file, &run);)
		lookup_add(&known, run, 0);
	for (struct span run; next_run(&added, &run);)
		if (!lookup_find(&known, run))
			return false;
	return true;
}

static int refuse_utf8(struct error *err)
{
	return error_set(
		err, ERROR_INPUT,
		"the file is not in UTF-8, and the added lines hold characters that may be in another "
		"encoding than its own; write them as escapes, or convert the file to UTF-8 first");
}

static int check_added(const struct decoded *file, const struct revision *revision, struct error *err)
{
	if (!file->marked && is_unmarked_wide(file->text) && !span_equal(file->text, revision->text) &&
	    span_has(revision->text, (struct span){"", 1}))
		return error_set(
			err, ERROR_INPUT,
			"the file is binary, or UTF-16 with no byte-order mark; convert it to UTF-8 first");
	if (is_ascii(revision->added) || only_repeats(revision->added, file->text))
		return 0;
	bool was_utf8 = encoding_is_utf8(file->text);
	bool was_surely_utf8 = file->marked || (was_utf8 && !is_ascii(file->text));

	if (encoding_is_utf8(revision->text))
		return !was_surely_utf8 && declares_another(revision->text) ? refuse_utf8(err) : 0;
	if (was_surely_utf8 && !encoding_is_utf8(revision->added))
		return error_set(
			err, ERROR_INPUT,
			"the file is in %s, and the added lines are not Unicode; save the patch as UTF-8",
			(file->marked ? file->marked : utf8)->name);
	return was_utf8 || file->marked || revision->is_native ? 0 : refuse_utf8(err);
}

int encoding_encode(struct buf *out, const struct decoded *file, const struct revision *revision,
		    struct error *err)
{
	struct span text = revision->text;

	if (check_added(file, revision, err) < 0)
		return -1;
	if (file->marked) {
		span_eat(&text, BOM);
		buf_add(out, file->marked->mark);
	}
	if (!file->marked || file->marked == utf8)
		buf_add(out, text);
	else if (!convert(out, file->marked, utf8, text))
		return error_set(err, ERROR_INPUT,
				 "the new text cannot be written in %s; save the patch as UTF-8",
				 file->marked->name);
	return 0;
}
