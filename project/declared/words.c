#include "project/declared/words.h"

#include "project/project.h"
#include "util/path.h"

bool word_is_among(struct span word, const char *list)
{
	for (struct span rest = span_of(list), each; span_next(&rest, ' ', &each);)
		if (word.len == each.len && !strncasecmp(word.data, each.data, word.len))
			return true;
	return false;
}

bool name_has_word(const char *name, const char *list)
{
	while (name && *name) {
		size_t len = 0;

		while (isalnum((unsigned char)name[len]))
			len++;
		if (len && word_is_among((struct span){name, len}, list))
			return true;
		name += MAX(len, 1);
	}
	return false;
}

char *tree_path(const char *folder, const char *path)
{
	if (path && path_is_within(path, TREE_TOP))
		return tree_path("", path + strlen(TREE_TOP) + (path[strlen(TREE_TOP)] == '/'));
	if (!folder || !path || *path == '/' || *path == '~' || strchr(path, '$'))
		return NULL;
	return folder_follow(folder, span_of(path));
}

void mapping_merge(cJSON *into, const cJSON *from)
{
	for (const cJSON *member = cJSON_IsObject(from) ? from->child : NULL; member; member = member->next) {
		cJSON *old = json_get(into, member->string);

		if (cJSON_IsObject(old) && cJSON_IsObject(member)) {
			mapping_merge(old, member);
			continue;
		}
		cJSON_DeleteItemFromObjectCaseSensitive(into, member->string);
		json_add(into, member->string, cJSON_Duplicate(member, true));
	}
}
