/* llm/dialogue.h: the history of a conversation, in the terms of no protocol. */
#pragma once

#include "util/json.h"

enum item_kind {
	ITEM_USER,
	ITEM_RESULT, /* of a call */
	/* The rest are the model's. */
	ITEM_TEXT,
	ITEM_CALL,
	ITEM_REASONING,
	ITEM_UNKNOWN,
};

struct item {
	enum item_kind kind;
	char *text;	      /* never NULL. A call's is its arguments, exactly as the model wrote them */
	char *call_id, *name; /* of a call; a result has the id alone */
	/*
	 * The model's item as it came, or NULL. Only its protocol looks inside, to send back the signatures
	 * and other members that it does not know.
	 */
	cJSON *original;
};

struct dialogue {
	struct item *items;
	size_t len;
};

#define AUTO_DIALOGUE AUTO(dialogue_release) struct dialogue

void dialogue_release(struct dialogue *dialogue);

/* Each copies what it is given, and returns the new item, which holds until the next is added. */
struct item *dialogue_add(struct dialogue *dialogue, enum item_kind kind, struct span text,
			  const cJSON *original);
struct item *dialogue_add_call(struct dialogue *dialogue, const char *id, const char *name,
			       struct span arguments, const cJSON *original);
struct item *dialogue_add_copy(struct dialogue *dialogue, const struct item *item);

/* A borrowed view of the items that one side said in a row. It moves past them; false once none are left. */
bool dialogue_next_turn(struct dialogue *rest, struct dialogue *turn);

bool item_is_models(const struct item *item);

/* Gives a new id to each of `added`'s calls that has none, or one that is taken. */
void dialogue_name_calls(struct dialogue *added, const struct dialogue *earlier);

/* Text that any JSON parser reads as an object: the arguments themselves, if they are one. Free it. */
char *arguments_as_object(const char *arguments);
