/* The text format. */
#include "pantry.h"
#include "table.h"

#include <stdio.h>
#include <string.h>

static void write_entry(FILE *file, const struct slot *slot)
{
	fprintf(file, "%s=", slot->key);
	for (const char *at = slot->value; *at; at++) {
		if (*at == '\n' || *at == '\\')
			fputc('\\', file);
		fputc(*at == '\n' ? 'n' : *at, file);
	}
	fputc('\n', file);
}

enum pantry_status pantry_save(const struct pantry *store, const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file)
		return PANTRY_IO;
	for (size_t i = 0; i < store->table.capacity; i++)
		if (store->table.slots[i].key)
			write_entry(file, &store->table.slots[i]);

	bool failed = ferror(file);

	return fclose(file) != 0 || failed ? PANTRY_IO : PANTRY_OK;
}

static bool unescape(char *text)
{
	char *out = text;

	for (; *text; text++) {
		if (*text != '\\') {
			*out++ = *text;
			continue;
		}
		text++;
		if (*text != 'n' && *text != '\\')
			return false;
		*out++ = *text == 'n' ? '\n' : '\\';
	}
	*out = '\0';
	return true;
}

static enum pantry_status read_entry(struct pantry *store, char *line)
{
	line[strcspn(line, "\n")] = '\0';

	char *equals = strchr(line, '=');

	if (!equals || !unescape(equals + 1))
		return PANTRY_INVALID;
	*equals = '\0';
	return pantry_set(store, line, equals + 1);
}

enum pantry_status pantry_load(struct pantry *store, const char *path)
{
	FILE *file = fopen(path, "r");
	enum pantry_status status = PANTRY_OK;
	char line[1024];

	if (!file)
		return PANTRY_IO;
	while (status == PANTRY_OK && fgets(line, sizeof(line), file))
		status = read_entry(store, line);
	if (ferror(file))
		status = PANTRY_IO;
	fclose(file);
	return status;
}
