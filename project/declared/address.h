/* project/declared/address.h: where a project's variables say that a server is, and how to log in to it. */
#pragma once

#include "project/declared/service.h"

/* From one URL, or from a family of variables such as DB_HOST, DB_PORT and DB_USER. */
struct address {
	const struct service_kind *kind; /* NULL for a database of which the variables do not say the kind */
	char *host, *user, *password, *database;	    /* each NULL if it is not said */
	int port;					    /* 0, likewise */
	char *url_variable, *host_variable, *port_variable; /* the names of those that say so, or NULL */
	bool is_chosen;					    /* it stands in .assay, and must stay as it is */
};

struct addresses {
	struct address *items;
	size_t len;
};

#define AUTO_ADDRESS AUTO(address_release) struct address
#define AUTO_ADDRESSES AUTO(addresses_release) struct addresses

void address_release(struct address *address);
void addresses_release(struct addresses *addresses);

/* False unless `url` is that of a known kind of service. */
bool address_parse(struct address *out, const char *url);

/* In the order of the last variable of each. */
void addresses_find(struct addresses *out, const struct strvec *env);

/* Whether a variable is a service's URL, or one of a family. */
bool variable_is_address(const char *name, const char *value);

/* The name of the variable that holds its URL or its host, or NULL. */
const char *address_variable(const struct address *address);

/* Whether the host is missing, or is the machine itself. */
bool address_is_local(const struct address *address);

/* Changes the address's variables so that they lead to this port of the loopback. */
void address_redirect(const struct address *address, struct strvec *env, int port);
