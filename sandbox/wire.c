#include "sandbox/wire.h"

static struct span take(struct wire *wire, size_t len)
{
	wire->broken |= len > wire->in.len;
	struct span taken = span_head(wire->in, wire->broken ? 0 : len);

	wire->in = span_skip(wire->in, taken.len);
	return taken;
}

void wire_number(struct wire *wire, size_t *number)
{
	if (wire->out) {
		buf_add(wire->out, (struct span){(const char *)number, sizeof(*number)});
		return;
	}
	struct span bytes = take(wire, sizeof(*number));

	if (bytes.len)
		memcpy(number, bytes.data, bytes.len);
}

void wire_flag(struct wire *wire, bool *flag)
{
	size_t number = *flag;

	wire_number(wire, &number);
	*flag = number;
}

void wire_bytes(struct wire *wire, struct buf *bytes)
{
	size_t len = bytes->len;

	wire_number(wire, &len);
	if (wire->out)
		buf_add(wire->out, buf_span(bytes));
	else
		buf_add(bytes, take(wire, len));
}

void wire_text(struct wire *wire, char **text)
{
	AUTO_BUF bytes = {0};

	buf_add(&bytes, span_of(*text));
	wire_bytes(wire, &bytes);
	wire->broken |= strlen(buf_text(&bytes)) != bytes.len;
	if (!wire->out)
		*text = buf_take(&bytes);
}

void wire_strings(struct wire *wire, struct strvec *list)
{
	size_t count = list->len;

	wire_number(wire, &count);
	for (size_t i = 0; i < count && !wire->broken; i++) {
		char *text = wire->out ? list->items[i] : NULL;

		wire_text(wire, &text);
		if (!wire->out)
			strvec_adopt(list, text);
	}
}

void wire_edits(struct wire *wire, struct edits *edits)
{
	size_t count = edits->len;

	wire_number(wire, &count);
	for (size_t i = 0; i < count && !wire->broken; i++) {
		struct edit *edit = wire->out ? &edits->items[i] : PUSH(edits);

		wire_text(wire, &edit->path);
		wire_flag(wire, &edit->after.exists);
		wire_flag(wire, &edit->after.executable);
		wire_bytes(wire, &edit->after.bytes);
	}
}

bool wire_is_spent(const struct wire *wire)
{
	return !wire->broken && !wire->in.len;
}
