#include "util/spelling.h"

#define SEPARATORS "_-./: "
#define HEX_DIGITS 16
#define RANDOM_RUN 8
#define ODD_PAIRS 4

/* For each letter, those that often follow it. They make 98% of the pairs in the words of Python and libc. */
/* clang-format off */
static const char *const followers[26] = {
	"bcdfgiklmnprstuvwxy", "aceijlorsuy", "acehiklorstu", "adeilorsuy", "abcdefgilmnopqrstvwxy",
	"adefilnorstuy", "aehilnorsu", "aeiortu", "abcdefgklmnoprstvxz", "eou", "eins", "adefilopstuy",
	"abeimopsuv", "acdefgiklnopstuvy", "abcdefgiklmnoprstuvw", "adeiloprstuy", "u", "acdefgiklmnoprstuvwy",
	"acefghiklmnopstuwy", "acdefhilmoprstuwy", "abcdefgilmnprst", "aeio", "aehinorsw", "aceipt", "imnoprst", "e",
};
/* clang-format on */

/* The numbers in the names of types, encodings and algorithms. */
static const char technical_numbers[] = "16 32 64 128 192 224 256 384 509 512 1024 2048 4096 25519";

/* The byte at `at`, or 0 outside the text. */
static int byte_at(struct span text, size_t at)
{
	return at < text.len ? (unsigned char)text.data[at] : 0;
}

static bool is_separator(int byte)
{
	return byte && strchr(SEPARATORS, byte);
}

static bool continues_word(struct span text, size_t at)
{
	int before = byte_at(text, at - 1), here = byte_at(text, at);

	if (isdigit(before))
		return isdigit(here);
	return islower(here) || (isupper(here) && isupper(before) && !islower(byte_at(text, at + 1)));
}

bool spelling_next_word(struct span *rest, struct span *word)
{
	size_t len = 1;

	while (rest->len && !isalnum(byte_at(*rest, 0)))
		*rest = span_skip(*rest, 1);
	while (continues_word(*rest, len))
		len++;
	*word = span_head(*rest, len);
	*rest = span_skip(*rest, len);
	return word->len > 0;
}

bool spelling_is_among(struct span word, const char *words)
{
	for (struct span rest = span_of(words), each; span_next(&rest, ' ', &each);)
		if (each.len == word.len && strncasecmp(each.data, word.data, word.len) == 0)
			return true;
	return false;
}

bool spelling_has_any(struct span text, const char *words)
{
	for (struct span word; spelling_next_word(&text, &word);)
		if (spelling_is_among(word, words))
			return true;
	return false;
}

bool spelling_has_only(struct span text, const char *words)
{
	for (struct span word; spelling_next_word(&text, &word);)
		if (!isdigit(byte_at(word, 0)) && !spelling_is_among(word, words))
			return false;
	return true;
}

/* Dashes are allowed, as in a UUID. */
static bool is_hexadecimal(struct span text)
{
	size_t digits = 0, letters = 0;

	for (size_t i = 0; i < text.len; i++) {
		int byte = byte_at(text, i);

		if (!isxdigit(byte) && byte != '-')
			return false;
		digits += isdigit(byte) != 0;
		letters += isalpha(byte) != 0;
	}
	return digits && letters && digits + letters >= HEX_DIGITS;
}

/* Whether the byte at `at` and the one before it would be usual neighbours in a name. */
static bool is_usual_pair(struct span text, size_t at)
{
	int before = byte_at(text, at - 1), here = byte_at(text, at);

	if (isdigit(before) && isdigit(here))
		return true;
	if (!isalpha(before) || !isalpha(here))
		return false;
	if (islower(before) && isupper(here))
		return islower(byte_at(text, at + 1)) && islower(byte_at(text, at + 2));
	return strchr(followers[tolower(before) - 'a'], tolower(here));
}

/*
 * About three quarters of the pairs are odd in random text of both cases, and over half in that of one. In a
 * name few are, unless it is full of abbreviations.
 */
bool spelling_is_random(struct span text)
{
	size_t alphanumeric = 0, pairs = 0, odd = 0, run = 0, longest = 0;
	bool upper = false, lower = false;

	for (size_t i = 0; i < text.len; i++) {
		int byte = byte_at(text, i);

		alphanumeric += isalnum(byte) != 0;
		upper |= isupper(byte) != 0;
		lower |= islower(byte) != 0;
		run = is_separator(byte) ? 0 : run + 1;
		longest = MAX(longest, run);
		pairs += run > 1;
		odd += run > 1 && !is_usual_pair(text, i);
	}
	if (is_hexadecimal(text))
		return true;
	return longest >= RANDOM_RUN && 2 * alphanumeric > text.len && odd >= ODD_PAIRS &&
	       100 * odd >= (upper && lower ? 42 : 34) * pairs;
}

bool spelling_is_decorated(struct span text)
{
	size_t words = 0;
	bool digit = false;

	for (size_t i = 0; i < text.len; i++)
		if (ispunct(byte_at(text, i)) && !is_separator(byte_at(text, i)))
			return true;
	for (struct span rest = text, word; spelling_next_word(&rest, &word);) {
		if (!isdigit(byte_at(word, 0)))
			words++;
		else if (word.len == 1 && !islower(byte_at(rest, 0)))
			digit = true;
		else if (!spelling_is_among(word, technical_numbers))
			return true;
	}
	return digit && words == 1;
}
