#include "util/hash.h"

#include <nettle/base16.h>
#include <nettle/version.h>

struct hasher hasher_start(void)
{
	struct hasher hasher;

	sha256_init(&hasher.state);
	return hasher;
}

void hasher_add(struct hasher *hasher, struct span field)
{
	uint64_t len = field.len;

	hasher_extend(hasher, (struct span){(const char *)&len, sizeof(len)});
	if (field.len)
		hasher_extend(hasher, field);
}

void hasher_add_all(struct hasher *hasher, const char *const *fields)
{
	for (; fields && *fields; fields++)
		hasher_add(hasher, span_of(*fields));
}

struct digest hasher_finish(struct hasher *hasher)
{
	struct digest digest = {0};
	uint8_t bytes[SHA256_DIGEST_SIZE];

#if NETTLE_VERSION_MAJOR >= 4
	sha256_digest(&hasher->state, bytes);
#else
	sha256_digest(&hasher->state, sizeof(bytes), bytes);
#endif
	base16_encode_update(digest.hex, sizeof(digest.hex) / 2, bytes);
	return digest;
}

struct digest digest_of(struct span bytes)
{
	struct hasher hasher = hasher_start();

	hasher_add(&hasher, bytes);
	return hasher_finish(&hasher);
}

struct digest digest_of_all(const char *const *fields)
{
	struct hasher hasher = hasher_start();

	hasher_add_all(&hasher, fields);
	return hasher_finish(&hasher);
}

struct digest digest_random(void)
{
	char seed[16];

	if (getentropy(seed, sizeof(seed)) < 0)
		abort();
	return digest_of((struct span){seed, sizeof(seed)});
}
