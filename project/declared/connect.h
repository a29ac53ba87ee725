/* project/declared/connect.h: makes a project's services and its variables agree with each other. */
#pragma once

#include "project/declared/address.h"

/* Adds a service for each kind that a variable has the address of, unless there is one already. */
void services_imply(struct services *services, const struct strvec *env, const char *source);

/*
 * The service that an address means, or NULL. Among several of its kind, the host's name or the port decides.
 */
struct service *services_at(const struct services *services, const struct address *address);

/* Gives a service the user, password, database and host name in an address. */
void service_take_login(struct service *service, const struct address *address);

/*
 * Gives each service its port, and every account and database that a variable expects of it. Then changes the
 * variables that name another host or port, except those in `chosen`. Later variables count for more.
 */
void services_connect(struct services *services, struct strvec *env, const struct strvec *chosen);
