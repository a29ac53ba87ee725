/* project/declared/service.h: a server that a project says it needs, and the kinds of server there are. */
#pragma once

#include "util/strvec.h"

#define SERVICES_MOST 8

enum server {
	SERVER_NONE, /* assay cannot start it */
	SERVER_POSTGRES,
	SERVER_MYSQL,
	SERVER_REDIS,
};

struct service_kind {
	const char *title;
	const char *words;   /* that name it in images, URL schemes and variables; spaces separate them */
	const char *clients; /* a pattern for the names of the libraries that talk to it */
	enum server server;
	int port;
	const char *user;  /* the one that it has when none is declared */
	const char *signs; /* a pattern for what a source that uses it may hold, or NULL */
};

struct account {
	char *user, *password;
};

struct service {
	const struct service_kind *kind; /* NULL if its image is not known */
	char *image;			 /* without registry and tag; or NULL */
	char *version;			 /* the major one, or NULL */
	char *source;			 /* the file that declares it */
	int port;			 /* 0 until something declares one */
	bool chosen;			 /* .assay asks for it */
	bool port_is_chosen;		 /* by a URL there */
	bool passwords_differ;		 /* one user is declared with several */
	ARRAY(struct account) accounts;
	struct strvec databases;
	struct strvec names;	 /* of its host */
	struct strvec scripts;	 /* paths in the tree of the files that fill a new database */
	struct strvec variables; /* the names of those that hold its address */
};

struct services {
	struct service *items;
	size_t len;
};

#define AUTO_SERVICES AUTO(services_release) struct services

void service_release(struct service *service);
void services_release(struct services *services);

/* The kind that a name such as "bitnami/postgresql" or "REDIS_HOST" speaks of, or NULL. */
const struct service_kind *service_kind_named(const char *name);

/* Whether it is one of the SQL servers. It may be NULL. */
bool service_kind_is_database(const struct service_kind *kind);

/* The result holds until the next service is added. It is NULL once there are SERVICES_MOST. */
struct service *services_push(struct services *services, const struct service_kind *kind, const char *source);

/* The same for a container: `env` is its own, and `name`, which may be NULL, is its host's. */
struct service *services_push_image(struct services *services, const char *image, const char *name,
				    const struct strvec *env, const char *source);

/* The first of a kind, or NULL. */
struct service *services_find(const struct services *services, const struct service_kind *kind);
void services_remove(struct services *services, struct service *service);

/* A NULL user is the first one. A password replaces the user's earlier one, unless it is NULL. */
void service_add_account(struct service *service, const char *user, const char *password);

/* These ignore NULL, what the service has already, and what is no valid name. */
void service_add_database(struct service *service, const char *database);
void service_add_name(struct service *service, const char *name);

/* Takes the port from a container's mapping, such as "127.0.0.1:5433:5432", if it is the server's. */
void service_publish(struct service *service, const char *mapping);

/* Takes a port or a password from the words of a container's command. */
void service_read_command(struct service *service, const struct strvec *words);

/* The number, or 0 if the text is no port. */
int port_number(struct span text);
