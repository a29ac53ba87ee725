#include "llm/protocol.h"

const struct protocol *const protocols[] = {&responses_protocol, &chat_protocol, &messages_protocol, NULL};
