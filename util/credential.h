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
