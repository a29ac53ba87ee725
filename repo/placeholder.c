#include "repo/placeholder.h"

#include <ctype.h>

#define POINTERS_FILE ".git/assay-pointers"
#define CIPHERTEXTS_FILE ".git/assay-ciphertexts"
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
#define SHORTEST_BASE64 16

void placeholders_release(struct placeholders *placeholders)
{
	strvec_release(&placeholders->pointers);
	strvec_release(&placeholders->ciphertexts);
}

/* Ciphertext is binary, as git-crypt's is; or base64, as transcrypt's is; or it says what made it. */
static bool is_ciphertext(struct span bytes)
{
	static const char *const marks[] = {"age-encryption.org/",    "-----BEGIN AGE ",
					    "-----BEGIN PGP MESSAGE", "# STRONGBOX ENCRYPTED",
					    "$ANSIBLE_VAULT;",	      "ENC[AES256_GCM,"};
	struct span start = span_head(bytes, 8 * KIB);
	AUTO_FREE char *text = span_dup(start);
	size_t encoded = strspn(text, BASE64);

	for (size_t i = 0; i < start.len; i++)
		if (iscntrl((unsigned char)text[i]) && !isspace((unsigned char)text[i]))
			return true;
	for (size_t i = 0; i < COUNT(marks); i++)
		if (strstr(text, marks[i]))
			return true;
	return encoded >= SHORTEST_BASE64 && (!text[encoded] || text[encoded] == '\n');
}

/* Other filters, such as one that strips notebooks, store a file that works as it is. */
void placeholders_consider(struct placeholders *placeholders, const char *path, const char *filter,
			   struct span bytes)
{
	if (span_starts(bytes, "version https://git-lfs.github.com/spec/"))
		strvec_push(&placeholders->pointers, path);
	else if (!streq(filter, "lfs") && is_ciphertext(bytes))
		strvec_push(&placeholders->ciphertexts, path);
}

int placeholders_save(const struct placeholders *placeholders, const struct draft *draft, struct error *err)
{
	if (draft_write_list(draft, POINTERS_FILE, &placeholders->pointers, err) < 0)
		return -1;
	return draft_write_list(draft, CIPHERTEXTS_FILE, &placeholders->ciphertexts, err);
}

int placeholders_load(struct placeholders *out, const char *folder, struct error *err)
{
	if (draft_read_list(&out->pointers, folder, POINTERS_FILE, err) < 0)
		return -1;
	return draft_read_list(&out->ciphertexts, folder, CIPHERTEXTS_FILE, err);
}

void placeholders_notice(const struct placeholders *placeholders, const struct observer *observer)
{
	if (placeholders->pointers.len)
		observer_notice(
			observer,
			"files kept in Git LFS are only pointers in the sandbox, so tests that read them fail there");
	if (placeholders->ciphertexts.len)
		observer_notice(
			observer,
			"files that git-crypt or a similar filter encrypts, such as %s, are only ciphertext "
			"in the sandbox, so tests that read them fail there",
			placeholders->ciphertexts.items[0]);
}
