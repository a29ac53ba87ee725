#include "repo/conversion.h"

#include <ctype.h>
#include <git2.h>
#include <iconv.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\uFEFF"

static void become(struct buf *bytes, struct buf *converted)
{
	buf_release(bytes);
	*bytes = TAKE(*converted);
}

/* The length of "$Id$" or "$Id: word $" at the start of `text`, or 0. With more words it is not git's. */
static size_t ident_length(struct span text)
{
	struct span rest = text, inside;

	if (span_starts(text, "$Id$"))
		return strlen("$Id$");
	if (!span_eat(&rest, "$Id:") || !span_next(&rest, '$', &inside) ||
	    inside.data + inside.len == text.data + text.len || span_has(inside, span_of("\n")) ||
	    span_has(span_trim(inside), span_of(" ")))
		return 0;
	return text.len - rest.len;
}

static void expand_ident(struct buf *bytes)
{
	AUTO_BUF out = {0};
	git_oid id;

	if (git_odb_hash(&id, buf_text(bytes), bytes->len, GIT_OBJECT_BLOB) < 0)
		return;
	for (struct span rest = buf_span(bytes); rest.len;) {
		size_t len = *rest.data == '$' ? ident_length(rest) : 0;

		if (len)
			buf_printf(&out, "$Id: %s $", git_oid_tostr_s(&id));
		else
			buf_putc(&out, *rest.data);
		rest = span_skip(rest, MAX(len, 1));
	}
	become(bytes, &out);
}

/* Git's test for text=auto. A file that was stored with a carriage return is left alone too. */
static bool is_plain_text(struct span bytes)
{
	size_t printable = 0, unprintable = 0;

	bytes.len -= span_ends(bytes, "\032");
	for (size_t i = 0; i < bytes.len; i++) {
		unsigned char byte = (unsigned char)bytes.data[i];

		if (!byte || byte == '\r')
			return false;
		if (byte != '\n')
			++*(iscntrl(byte) && !strchr("\b\t\033\f", byte) ? &unprintable : &printable);
	}
	return printable / 128 >= unprintable;
}

static bool wants_crlf(struct span bytes, const struct file_attributes *attributes)
{
	const char *text =
		attributes->values[attributes->values[ATTRIBUTE_TEXT] ? ATTRIBUTE_TEXT : ATTRIBUTE_CRLF];

	return streq(attributes->values[ATTRIBUTE_EOL], "crlf") && !streq(text, "false") &&
	       (!streq(text, "auto") || is_plain_text(bytes));
}

static void convert_to_crlf(struct buf *bytes)
{
	AUTO_BUF out = {0};

	for (size_t i = 0; i < bytes->len; i++) {
		if (bytes->data[i] == '\n' && (!i || bytes->data[i - 1] != '\r'))
			buf_putc(&out, '\r');
		buf_putc(&out, bytes->data[i]);
	}
	become(bytes, &out);
}

/* As in git, text that cannot be encoded stays as it is, and "-BOM" after a name asks for the mark. */
static void encode(struct buf *bytes, const char *encoding)
{
	AUTO_FREE char *name = xstrdup(encoding);
	char *suffix = strrchr(name, '-');
	AUTO_BUF text = {0};
	AUTO_BUF out = {0};

	if (suffix && strcasecmp(suffix, "-BOM") == 0) {
		*suffix = '\0';
		buf_puts(&text, BYTE_ORDER_MARK);
	}
	buf_add(&text, buf_span(bytes));
	iconv_t encoder = iconv_open(name, "UTF-8");
	size_t unread = text.len, room = 4 * (text.len + 1);
	char *from = text.data, *to = buf_reserve(&out, room + KIB);

	if ((intptr_t)encoder == -1)
		return;
	if (iconv(encoder, &from, &unread, &to, &room) != SIZE_MAX) {
		buf_set_len(&out, (size_t)(to - out.data));
		become(bytes, &out);
	}
	iconv_close(encoder);
}

void conversion_apply(struct buf *bytes, const struct file_attributes *attributes)
{
	if (streq(attributes->values[ATTRIBUTE_IDENT], "true"))
		expand_ident(bytes);
	if (wants_crlf(buf_span(bytes), attributes))
		convert_to_crlf(bytes);
	if (attributes->values[ATTRIBUTE_ENCODING] && bytes->len)
		encode(bytes, attributes->values[ATTRIBUTE_ENCODING]);
}

void conversion_describe(struct buf *out, const struct file_attributes *attributes)
{
	for (size_t i = ATTRIBUTE_TEXT; i <= ATTRIBUTE_ENCODING; i++)
		buf_printf(out, "%s ", attributes->values[i] ? attributes->values[i] : "");
}
