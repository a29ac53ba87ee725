/*
 * util/credential.h: finds the secrets that are known by the name that they are given, as in `password: …`.
 *
 * The name says how much a value must look like a secret. That of a `key` must be random, since most keys are
 * those of tables, while that of a `password` may be a plain word. A value is never an expression, a
 * template, a path or a stock word such as "changeme".
 */
#pragma once

#include "util/secret.h"

/* Appends them in order. False if the search gave up. */
bool credentials_find(struct secrets *out, struct span text);

/* Whether what stands in a password's place, as in a URL, is one. */
bool credential_is_password(struct span value);

/* Whether a variable holds a secret that ordinary code is unlikely to spell, unlike "postgres". */
bool credential_is_distinctive(struct span name, struct span value);

/*
 * Whether an argument that may be a password is one. Its place says less than a name, so a plain word is not.
 */
bool credential_is_argument(struct span value);

/*
 * Whether a secret is spelt so unlike a name, a word or a version that it is the secret wherever it appears.
 */
bool credential_stands_out(struct span value);
