/* util/dictionary.c: the automaton of Aho and Corasick. */
#include "util/dictionary.h"

/* A node stands for the start of a word. Nodes name each other by index, and 0 is the empty start. */
struct dictionary_node {
	uint32_t child, sibling;
	uint32_t fallback; /* the longest shorter start that this one ends with */
	uint32_t word_len; /* of the longest word that this one ends with, or 0 */
	uint8_t byte;
};

void dictionary_release(struct dictionary *dictionary)
{
	array_release(&dictionary->nodes);
	*dictionary = (struct dictionary){0};
}

static uint32_t child_of(const struct dictionary *dictionary, uint32_t node, uint8_t byte)
{
	const struct dictionary_node *nodes = dictionary->nodes.items;

	if (!node)
		return dictionary->first[byte];
	uint32_t child = nodes[node].child;

	while (child && nodes[child].byte != byte)
		child = nodes[child].sibling;
	return child;
}

static uint32_t add_child(struct dictionary *dictionary, uint32_t node, uint8_t byte)
{
	uint32_t child = (uint32_t)dictionary->nodes.len, sibling = dictionary->nodes.items[node].child;

	*PUSH(&dictionary->nodes) = (struct dictionary_node){.sibling = sibling, .byte = byte};
	dictionary->nodes.items[node].child = child;
	if (!node)
		dictionary->first[byte] = child;
	return child;
}

void dictionary_add(struct dictionary *dictionary, struct span word)
{
	uint32_t node = 0;

	if (!dictionary->nodes.len)
		*PUSH(&dictionary->nodes) = (struct dictionary_node){0};
	for (size_t i = 0; i < word.len; i++) {
		uint32_t child = child_of(dictionary, node, (uint8_t)word.data[i]);

		node = child ? child : add_child(dictionary, node, (uint8_t)word.data[i]);
	}
	dictionary->nodes.items[node].word_len = (uint32_t)word.len;
}

static uint32_t advance(const struct dictionary *dictionary, uint32_t node, uint8_t byte)
{
	uint32_t child;

	while (!(child = child_of(dictionary, node, byte)) && node)
		node = dictionary->nodes.items[node].fallback;
	return child;
}

/* Goes breadth first, since a node's fallback is nearer to the root than the node is. */
void dictionary_link(struct dictionary *dictionary)
{
	struct dictionary_node *nodes = dictionary->nodes.items;

	if (!nodes)
		return;
	AUTO_FREE uint32_t *queue = xalloc(dictionary->nodes.len, sizeof(*queue));

	for (size_t next = 0, queued = 1; next < queued; next++) {
		uint32_t parent = queue[next];

		for (uint32_t child = nodes[parent].child; child; child = nodes[child].sibling) {
			struct dictionary_node *node = &nodes[child];

			node->fallback = parent ? advance(dictionary, nodes[parent].fallback, node->byte) : 0;
			node->word_len = MAX(node->word_len, nodes[node->fallback].word_len);
			queue[queued++] = child;
		}
	}
}

void dictionary_search(const struct dictionary *dictionary, struct span text,
		       void (*found)(void *context, struct span word), void *context)
{
	uint32_t node = 0;

	for (size_t i = 0; dictionary->nodes.len && i < text.len; i++) {
		node = advance(dictionary, node, (uint8_t)text.data[i]);
		size_t len = dictionary->nodes.items[node].word_len;

		if (len)
			found(context, (struct span){text.data + i + 1 - len, len});
	}
}
