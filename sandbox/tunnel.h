/* sandbox/tunnel.h: a connection to a server, through the user's own proxy if they have one. */
#pragma once

#include "sandbox/destination.h"
#include "util/halt.h"

#include <curl/curl.h>

#define AUTO_TUNNEL AUTO(tunnel_release) CURL

void tunnel_release(CURL **tunnel);

/* Follows https_proxy if `is_secure`, else http_proxy; and all_proxy and no_proxy. NULL if it fails. */
CURL *tunnel_open(const struct destination *to, bool is_secure, const struct halt *halt);

/* Sends `first`, then passes bytes both ways until the server is done, either side breaks, or the halt. */
void tunnel_pump(CURL *tunnel, int client, struct span first, const struct halt *halt);
