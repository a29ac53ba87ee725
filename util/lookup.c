#include "util/lookup.h"

struct lookup_slot {
	struct span key; /* NULL data: free */
	size_t value;
};

void lookup_release(struct lookup *lookup)
{
	free(lookup->slots);
	*lookup = (struct lookup){0};
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	__uint128_t product = (__uint128_t)(hash ^ word) * 0x9e3779b97f4a7c15;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t lookup_hash(struct span bytes)
{
	uint64_t hash = mix(0x243f6a8885a308d3, bytes.len), word = 0;

	if (bytes.len < sizeof(word)) {
		for (size_t i = 0; i < bytes.len; i++)
			word = word << 8 | (unsigned char)bytes.data[i];
		return mix(hash, word);
	}
	for (size_t at = 0; at < bytes.len; at += sizeof(word)) {
		memcpy(&word, bytes.data + MIN(at, bytes.len - sizeof(word)), sizeof(word));
		hash = mix(hash, word);
	}
	return hash;
}

static struct lookup_slot *slot_of(const struct lookup *lookup, struct span key)
{
	for (size_t at = lookup_hash(key);; at++) {
		struct lookup_slot *slot = &lookup->slots[at & (lookup->capacity - 1)];

		if (!slot->key.data || span_equal(slot->key, key))
			return slot;
	}
}

size_t *lookup_find(const struct lookup *lookup, struct span key)
{
	struct lookup_slot *slot = lookup->len ? slot_of(lookup, key) : NULL;

	return slot && slot->key.data ? &slot->value : NULL;
}

static void grow(struct lookup *lookup)
{
	AUTO_LOOKUP old = *lookup;

	lookup->capacity = MAX(old.capacity * 2, 16);
	lookup->slots = xalloc(lookup->capacity, sizeof(*lookup->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].key.data)
			*slot_of(lookup, old.slots[i].key) = old.slots[i];
}

size_t *lookup_add(struct lookup *lookup, struct span key, size_t value)
{
	if (lookup->len >= lookup->capacity / 2)
		grow(lookup);
	struct lookup_slot *slot = slot_of(lookup, key);

	if (!slot->key.data) {
		*slot = (struct lookup_slot){key.len ? key : span_of(""), value};
		lookup->len++;
	}
	return &slot->value;
}
