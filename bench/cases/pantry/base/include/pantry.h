#pragma once

#include <stddef.h>

/* The longest key and value, in bytes. Only memory limits the number of entries. */
#define PANTRY_MAX_KEY 64
#define PANTRY_MAX_VALUE 400

enum pantry_status {
	PANTRY_OK,
	PANTRY_MISSING,
	PANTRY_INVALID,
	PANTRY_NO_SPACE,
	PANTRY_IO,
};

struct pantry;

/* Returns an empty store, or NULL when out of memory. */
struct pantry *pantry_new(void);
void pantry_free(struct pantry *store);

/* Stores copies of both strings. A key is not empty, and has no '=' or newline. */
enum pantry_status pantry_set(struct pantry *store, const char *key, const char *value);

/* Returns the value, or NULL. It stays valid until that key is set or deleted. */
const char *pantry_get(const struct pantry *store, const char *key);

/* Returns PANTRY_MISSING if there was no such key. */
enum pantry_status pantry_delete(struct pantry *store, const char *key);

/* Gives `to` the value of `from`, replacing any that it had. */
enum pantry_status pantry_copy(struct pantry *store, const char *from, const char *to);

size_t pantry_count(const struct pantry *store);

/* Counts the keys that match. In a pattern, '*' is any run of bytes and '?' is any one byte. */
size_t pantry_count_matching(const struct pantry *store, const char *pattern);

/* Writes every entry, so that pantry_load() gives back exactly the same keys and values. */
enum pantry_status pantry_save(const struct pantry *store, const char *path);

/* Adds a file's entries to the store. On failure, those before the faulty line stay. */
enum pantry_status pantry_load(struct pantry *store, const char *path);
