#include "project/declared/connect.h"

#include "project/declared/variables.h"
#include "project/declared/words.h"

/* DB_HOST does not say what kind of database it is, but a variable such as DB_CONNECTION or the port may. */
static const struct service_kind *implied_kind(const struct address *address, const struct strvec *env)
{
	const struct service_kind *postgres = service_kind_named("postgres"),
				  *mysql = service_kind_named("mysql");

	if (address->kind)
		return address->kind;
	EACH(variable, env) {
		AUTO_FREE char *name = variable_name(*variable);

		if (name_has_word(name, "db database sql") &&
		    name_has_word(name, "connection engine driver dialect type client adapter"))
			return service_kind_named(variable_value(*variable));
	}
	return address->port == postgres->port ? postgres : address->port == mysql->port ? mysql : NULL;
}

void services_imply(struct services *services, const struct strvec *env, const char *source)
{
	AUTO_ADDRESSES addresses = {0};

	addresses_find(&addresses, env);
	EACH(address, &addresses) {
		const struct service_kind *kind = implied_kind(address, env);

		if (kind && (address->url_variable || address->host) && !services_find(services, kind))
			services_push(services, kind, source);
	}
}

void service_take_login(struct service *service, const struct address *address)
{
	if (address->user || address->password)
		service_add_account(service, address->user, address->password);
	else if (address->url_variable && service->kind->server == SERVER_REDIS)
		service_add_account(service, service->kind->user, "");
	if (service_kind_is_database(service->kind))
		service_add_database(service, address->database);
	if (service->kind->server == SERVER_POSTGRES && address->url_variable && !address->database)
		service_add_database(service, address->user);
	service_add_name(service, address->host);
}

struct service *services_at(const struct services *services, const struct address *address)
{
	struct service *best = NULL;
	int best_score = 0;

	EACH(service, services) {
		if (!service->kind || (address->kind ? address->kind != service->kind
						     : !service_kind_is_database(service->kind)))
			continue;
		int port = service->port ? service->port : service->kind->port;
		int score = 1 + (address->port == port) +
			    2 * (address->host && strvec_has(&service->names, address->host));

		if (score > best_score) {
			best = service;
			best_score = score;
		}
	}
	return best;
}

/* A host's name comes with the port inside the containers' network, which counts least. */
static int port_weight(const struct address *address)
{
	if (address->is_chosen)
		return 4;
	if (address->host_variable && !address->port_variable)
		return 1;
	return address_is_local(address) ? 3 : 2;
}

static void choose_port(struct service *service, const struct addresses *addresses,
			struct service *const *meant)
{
	int most = service->port_is_chosen ? 4 : 0;

	for (size_t i = 0; i < addresses->len; i++) {
		const struct address *address = &addresses->items[i];
		bool says = address->port || address->url_variable ||
			    (address->host && !address_is_local(address));

		if (meant[i] == service && says && port_weight(address) >= most) {
			most = port_weight(address);
			service->port = address->port ? address->port : service->kind->port;
		}
	}
	if (!service->port)
		service->port = service->kind->port;
}

static void absorb(struct service *service, const struct service *other)
{
	EACH(account, &other->accounts)
		service_add_account(service, account->user, account->password);
	EACH(database, &other->databases)
		service_add_database(service, *database);
	EACH(name, &other->names)
		service_add_name(service, *name);
	strvec_push_all(&service->variables, strvec_strings(&other->variables));
	service->chosen |= other->chosen;
	service->passwords_differ |= other->passwords_differ;
}

/* Containers may each have the same port, and here one server stands for all those of a kind that do. */
static void merge_alike(struct services *services)
{
	for (size_t i = services->len; i--;)
		for (struct service *earlier = services->items; earlier < &services->items[i]; earlier++) {
			struct service *service = &services->items[i];

			if (service->kind && earlier->kind == service->kind &&
			    earlier->port == service->port) {
				absorb(earlier, service);
				services_remove(services, service);
				break;
			}
		}
}

static bool is_among(const struct strvec *chosen, const char *name)
{
	return name && variables_get(chosen, name);
}

void services_connect(struct services *services, struct strvec *env, const struct strvec *chosen)
{
	AUTO_ADDRESSES addresses = {0};

	addresses_find(&addresses, env);
	AUTO_FREE struct service **meant = xalloc(addresses.len + 1, sizeof(struct service *));

	for (size_t i = 0; i < addresses.len; i++) {
		struct address *address = &addresses.items[i];

		address->is_chosen =
			is_among(chosen, address->url_variable) || is_among(chosen, address->port_variable);
		meant[i] = services_at(services, address);
	}
	EACH(service, services)
		if (service->kind)
			choose_port(service, &addresses, meant);
	for (size_t i = 0; i < addresses.len; i++) {
		struct address *address = &addresses.items[i];
		const char *variable = address_variable(address);

		if (!meant[i])
			continue;
		if (variable)
			strvec_push(&meant[i]->variables, variable);
		if (!meant[i]->kind->server)
			continue;
		service_take_login(meant[i], address);
		if (is_among(chosen, address->host_variable))
			free(TAKE(address->host_variable));
		if (!address->is_chosen)
			address_redirect(address, env, meant[i]->port);
	}
	merge_alike(services);
}
