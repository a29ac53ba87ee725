#include "project/affected_graph.h"

#include "project/file_kind.h"
#include "util/path.h"

/* These show that a part of a path is a glob, or is filled in at run time. */
#define PLACEHOLDERS "*?{$%"

void graph_release(struct graph *graph)
{
	EACH(file, &graph->files) {
		strvec_release(&file->names);
		strvec_release(&file->mentions);
	}
	EACH(pattern, &graph->patterns)
		regex_release(&pattern->regex);
	array_release(&graph->files);
	array_release(&graph->names);
	array_release(&graph->patterns);
}

/* Words such as "test" and "*.py" are common, and only a test has reason to read the text of other tests. */
static void add_group(struct strvec *out, bool of_tests, const char *kind, struct span name)
{
	strvec_pushf(out, "%s%s:%.*s", of_tests ? "test " : "", kind, SPAN_ARGS(name));
}

void graph_name_path(struct graph_file *file)
{
	strvec_pushf(&file->names, "file:%s", path_name(file->path));
	if (file->is_test_case && !file->is_changed)
		return;
	add_group(&file->names, file->is_test_case, "extension", span_of(kind_extension(file->path)));
	for (struct span rest = path_folder(file->path), part; span_next(&rest, '/', &part);)
		add_group(&file->names, file->is_test_case, "folder", part);
}

static void mention_group(struct graph_file *file, const char *kind, const char *name)
{
	add_group(&file->mentions, false, kind, span_of(name));
	if (file->is_test_case)
		add_group(&file->mentions, true, kind, span_of(name));
}

void graph_mention_path(struct graph_file *file, struct span text, bool lists_folders)
{
	AUTO_FREE char *path = span_dup(text);
	const char *name = path_name(path);

	strvec_pushf(&file->mentions, "file:%s", name);
	if (!lists_folders)
		return;
	if (strchr(name, '.') && (*name == '.' || strpbrk(name, PLACEHOLDERS)))
		mention_group(file, "extension", kind_extension(name));
	/* The innermost folder that is spelled out holds whatever the rest of the path comes to. */
	char *placeholder = strpbrk(path, PLACEHOLDERS);

	if (placeholder)
		*placeholder = '\0';
	if (placeholder || !*name)
		path[path_folder(path).len] = '\0';
	mention_group(file, "folder", path_name(path));
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct graph_entry *)a)->word, ((const struct graph_entry *)b)->word);
}

static void index_words(struct graph_index *out, struct graph *graph, bool names)
{
	EACH(file, &graph->files)
		EACH(word, names ? &file->names : &file->mentions)
			*PUSH(out) = (struct graph_entry){*word, file};
	if (out->len)
		qsort(out->items, out->len, sizeof(*out->items), compare_entries);
}

/* The place of the first entry for the word, or the index's length if it has none. */
static size_t index_find(const struct graph_index *index, const char *word)
{
	size_t low = 0, high = index->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(index->items[middle].word, word) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < index->len && streq(index->items[low].word, word) ? low : index->len;
}

void graph_index_names(struct graph *graph)
{
	index_words(&graph->names, graph, true);
}

bool graph_has_name(const struct graph *graph, const char *name)
{
	return index_find(&graph->names, name) < graph->names.len;
}

void graph_drop_unknown(const struct graph *graph, struct graph_file *file)
{
	AUTO_STRVEC all = TAKE(file->mentions);

	EACH(mention, &all)
		if (graph_has_name(graph, *mention))
			strvec_push(&file->mentions, *mention);
}

struct queue {
	struct graph_file **items;
	size_t len;
};

/* Queues the files that the index has for the word, unless it has been asked for that word before. */
static void follow(struct queue *queue, struct graph_index *index, const char *word)
{
	for (size_t i = index_find(index, word);
	     i < index->len && !index->items[i].followed && streq(index->items[i].word, word); i++) {
		index->items[i].followed = true;
		*PUSH(queue) = index->items[i].file;
	}
}

static void mark_reached(struct graph *graph)
{
	AUTO(array_release) struct graph_index mentions = {0};
	AUTO(array_release) struct queue queue = {0};

	index_words(&mentions, graph, false);
	EACH(file, &graph->files)
		if (file->is_changed)
			*PUSH(&queue) = file;
	for (size_t i = 0; i < queue.len; i++) {
		struct graph_file *file = queue.items[i];

		if (file->is_reached)
			continue;
		file->is_reached = true;
		EACH(name, &file->names)
			follow(&queue, &mentions, *name);
	}
}

/* The reached tests must go first, since a file that is marked stops the search. */
static void mark_tested(struct graph *graph, bool from_reached)
{
	AUTO(array_release) struct queue queue = {0};

	EACH(file, &graph->files)
		if (file->is_test && file->is_reached == from_reached)
			*PUSH(&queue) = file;
	for (size_t i = 0; i < queue.len; i++) {
		struct graph_file *file = queue.items[i];

		if (file->is_tested)
			continue;
		file->is_tested = true;
		file->is_needed = from_reached;
		EACH(mention, &file->mentions)
			if (!streq(*mention, ANY_SOURCE))
				follow(&queue, &graph->names, *mention);
	}
}

void graph_trace(struct graph *graph)
{
	mark_reached(graph);
	mark_tested(graph, true);
	mark_tested(graph, false);
}

static const struct regex *compiled(struct graph *graph, const char *text)
{
	EACH(pattern, &graph->patterns)
		if (pattern->text == text)
			return pattern->regex;
	struct regex *regex = regex_of(text);

	*PUSH(&graph->patterns) = (struct graph_pattern){text, regex};
	return regex;
}

bool graph_test(struct graph *graph, struct span text, const char *pattern)
{
	return regex_next(compiled(graph, pattern), text, &(size_t){0}, &(struct span){0}) != 0;
}

void graph_find(struct strvec *out, struct graph *graph, struct graph_file *file, struct span text,
		const char *pattern)
{
	const struct regex *regex = compiled(graph, pattern);
	struct span match;
	int found;

	for (size_t at = 0; (found = regex_next(regex, text, &at, &match)) > 0;)
		strvec_adopt(out, span_dup(match));
	if (found < 0)
		strvec_push(&file->mentions, ANY_SOURCE);
}
