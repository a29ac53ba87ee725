/* llm/provider.h: the providers that can be told by their address. */
#pragma once

#include "llm/protocol.h"
#include "util/http.h"

/* Whose additions to a protocol a server takes. */
enum vendor {
	VENDOR_OTHER,
	VENDOR_OPENROUTER,
	VENDOR_OPENAI,
	VENDOR_ANTHROPIC,
	VENDOR_GEMINI,
	VENDOR_VERTEX,
};

struct provider {
	const char *host;      /* a glob */
	const char *path_part; /* that the path must hold, or NULL */
	const struct protocol *protocol;
	enum vendor vendor;
	const char *key_variable; /* that is sent to this host alone; NULL: ASSAY_API_KEY */
	const char *root;	  /* with `key_variable`: the path of its API */
	const char *key_header;	  /* NULL: the protocol's */
};

/* NULL for a gateway or a local server. */
const struct provider *provider_at(const struct url *url);

/* A provider whose own key is in the environment, or NULL. */
const struct provider *provider_with_key(void);
