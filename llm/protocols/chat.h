/* llm/protocols/chat.h: what the halves of Chat Completions share. */
#pragma once

#include "llm/stream.h"

bool chat_take_event(struct stream *stream, cJSON *chunk);
void chat_take_end(struct stream *stream);

void chat_add_text_part(cJSON *list, const char *text);
