/* util/file.h: whole files and folders on the host. */
#pragma once

#include "util/buf.h"
#include "util/error.h"
#include "util/strvec.h"

#include <sys/types.h>

/* Append everything to `out`. More than `limit` bytes is an ERROR_INPUT that names `name`. */
int file_read(struct buf *out, const char *path, size_t limit, struct error *err);
int fd_read_all(struct buf *out, int fd, const char *name, size_t limit, struct error *err);

/* Writes a draft beside `path` and renames it, so no reader sees half. Makes missing folders. */
int file_write(const char *path, struct span bytes, mode_t mode, struct error *err);

/* Returns -1 with errno set. */
int fd_write_all(int fd, struct span bytes);

/* For AUTO on the two ends of a pipe. */
void close_pair(int (*pair)[2]);

bool file_exists(const char *path);

/* Waits for an exclusive lock on `path`, made if need be. Returns a descriptor; closing it unlocks. */
int file_lock(const char *path, struct error *err);

/* As `mkdir -p`. */
int folder_make(const char *path, struct error *err);

/* The names in a folder, sorted. One that cannot be read is empty. */
void folder_list(struct strvec *out, const char *path);

/* As `rm -rf`, even through folders with no permissions. Follows no link. */
void folder_remove(const char *path);
