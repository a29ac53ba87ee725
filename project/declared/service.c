#include "project/declared/service.h"

#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "util/path.h"
#include "util/regex.h"

#define NAMES_MOST 16 /* of accounts, databases or hosts */
#define NAME_LONGEST 63

static const struct service_kind kinds[] = {
	{"PostgreSQL", "postgres postgresql pg pgsql psql postgis pgvector timescaledb",
	 "psycopg2?|asyncpg|pg8000|aiopg|pgx?|lib/pq|libpq|postgres(?:ql)?|postgrex|npgsql|pgsql|slonik",
	 SERVER_POSTGRES, 5432, "postgres",
	 "psql|psycopg2?|asyncpg|PG(?:HOST|USER)|POSTGRES_(?:USER|DB|HOST)"},
	{"MySQL", "mysql mysql2 mysqld mariadb percona",
	 "(?:py|aio)?mysql(?:2|client)?|asyncmy|mariadb|myxql|mysqlconnector", SERVER_MYSQL, 3306, "root",
	 "pymysql|mysqldb|mysqli|MYSQL_(?:USER|DATABASE|HOST)"},
	{"Redis", "redis valkey", "(?:io|aio|hi|p)?redis|valkey|bullmq|rq|jedis|lettuce|redigo|redix|sidekiq",
	 SERVER_REDIS, 6379, "default", "redis-cli|import redis|REDIS_(?:URL|HOST|PORT)"},
	{"MongoDB", "mongo mongodb", "(?:py)?mongo(?:db|ose|id|engine)?|motor|beanie"},
	{"Elasticsearch", "elasticsearch opensearch", "elasticsearch|opensearch"},
	{"RabbitMQ", "rabbitmq amqp", "amqp(?:lib|091)?|pika|bunny|lapin|celery"},
	{"Kafka", "kafka redpanda", "(?:aio|rd)?kafka(?:js)?|sarama"},
	{"Memcached", "memcached", "(?:py|go)?memcached?|pylibmc|dalli"},
	{"SQL Server", "mssql sqlserver", "(?:py)?mssql(?:db)?|pyodbc|tedious|sqlserver"},
	{"ClickHouse", "clickhouse", "clickhouse"},
	{"Cassandra", "cassandra scylla", "cassandra|gocql"},
	{"Neo4j", "neo4j", "neo4j"},
	{"MinIO", "minio", "minio|boto3|aws-sdk"},
};

/* Images with these words in their names are tools that stand beside a server. */
#define COMPANIONS                                                                                           \
	"exporter commander express admin ui gui insight backup bouncer proxy client cli meta migrate operator"

void service_release(struct service *service)
{
	EACH(account, &service->accounts) {
		free(account->user);
		free(account->password);
	}
	array_release(&service->accounts);
	free(service->image);
	free(service->version);
	free(service->source);
	strvec_release(&service->databases);
	strvec_release(&service->names);
	strvec_release(&service->scripts);
	strvec_release(&service->variables);
}

void services_release(struct services *services)
{
	RELEASE_ALL(services, service_release);
}

const struct service_kind *service_kind_named(const char *name)
{
	for (size_t i = 0; i < COUNT(kinds); i++)
		if (name_has_word(name, kinds[i].words))
			return &kinds[i];
	return NULL;
}

bool service_kind_is_database(const struct service_kind *kind)
{
	return kind && (kind->server == SERVER_POSTGRES || kind->server == SERVER_MYSQL);
}

struct service *services_push(struct services *services, const struct service_kind *kind, const char *source)
{
	if (services->len == SERVICES_MOST)
		return NULL;
	struct service *service = PUSH(services);

	*service = (struct service){kind, .source = xstrdup(source)};
	return service;
}

static const char *first_set(const struct strvec *env, const char *const *names)
{
	for (; *names; names++) {
		const char *value = variables_get(env, *names);

		if (value && *value)
			return value;
	}
	return NULL;
}

static void read_postgres(struct service *service, const struct strvec *env)
{
	const char *user = first_set(env, STRINGS("POSTGRES_USER", "POSTGRESQL_USERNAME"));
	const char *password = first_set(env, STRINGS("POSTGRES_PASSWORD", "POSTGRESQL_PASSWORD"));
	const char *database = first_set(env, STRINGS("POSTGRES_DB", "POSTGRESQL_DATABASE"));
	bool trusts = streq(variables_get(env, "POSTGRES_HOST_AUTH_METHOD"), "trust");

	service_add_account(service, user, password);
	service_add_database(service, database ? database : service->accounts.items->user);
	service->passwords_differ = trusts || !password;
	service->port = port_number(span_of(variables_get(env, "PGPORT")));
}

static void read_mysql(struct service *service, const struct strvec *env)
{
	const char *user = first_set(env, STRINGS("MYSQL_USER", "MARIADB_USER"));

	if (user)
		service_add_account(service, user,
				    first_set(env, STRINGS("MYSQL_PASSWORD", "MARIADB_PASSWORD")));
	service_add_account(service, "root",
			    first_set(env, STRINGS("MYSQL_ROOT_PASSWORD", "MARIADB_ROOT_PASSWORD")));
	service_add_database(service, first_set(env, STRINGS("MYSQL_DATABASE", "MARIADB_DATABASE")));
}

struct service *services_push_image(struct services *services, const char *image, const char *name,
				    const struct strvec *env, const char *source)
{
	const char *last = path_name(image), *tag = last + strcspn(last, ":@");
	AUTO_FREE char *whole = span_dup((struct span){image, (size_t)(tag - image)});
	bool is_companion = name_has_word(path_name(whole), COMPANIONS);
	struct service *service =
		is_companion ? NULL : services_push(services, service_kind_named(whole), source);

	if (!service)
		return NULL;
	enum server server = service->kind ? service->kind->server : SERVER_NONE;

	service->image = xstrdup(path_name(whole));
	service->version = regex_first(span_of(tag), "\\A:(?:.*pg(\\d+)|(\\d\\d?)(?!\\d))");
	service_add_name(service, name);
	if (server == SERVER_POSTGRES)
		read_postgres(service, env);
	else if (server == SERVER_MYSQL)
		read_mysql(service, env);
	else if (server == SERVER_REDIS && strstr(whole, "bitnami"))
		service_add_account(service, NULL, variables_get(env, "REDIS_PASSWORD"));
	return service;
}

struct service *services_find(const struct services *services, const struct service_kind *kind)
{
	EACH(service, services)
		if (service->kind == kind)
			return service;
	return NULL;
}

void services_remove(struct services *services, struct service *service)
{
	service_release(service);
	services->len--;
	memmove(service, service + 1, (size_t)(services->items + services->len - service) * sizeof(*service));
}

static bool is_name(const char *name)
{
	return name && *name && strlen(name) <= NAME_LONGEST && !strchr(name, '\n');
}

void service_add_account(struct service *service, const char *user, const char *password)
{
	if (!is_name(user))
		user = service->accounts.len ? service->accounts.items->user : service->kind->user;
	EACH(account, &service->accounts) {
		if (!streq(account->user, user))
			continue;
		if (password) {
			service->passwords_differ |=
				*account->password && !streq(account->password, password);
			replace(&account->password, xstrdup(password));
		}
		return;
	}
	if (service->accounts.len < NAMES_MOST)
		*PUSH(&service->accounts) =
			(struct account){xstrdup(user), xstrdup(password ? password : "")};
}

static void add_once(struct strvec *names, const char *name)
{
	if (is_name(name) && names->len < NAMES_MOST && !strvec_has(names, name))
		strvec_push(names, name);
}

void service_add_database(struct service *service, const char *database)
{
	add_once(&service->databases, database);
}

void service_add_name(struct service *service, const char *name)
{
	if (regex_test(span_of(name), "\\A(?!localhost\\z)[A-Za-z][\\w.-]*\\z"))
		add_once(&service->names, name);
}

int port_number(struct span text)
{
	int port = 0;

	for (size_t i = 0; i < text.len; i++) {
		if (!isdigit((unsigned char)text.data[i]) || port > UINT16_MAX)
			return 0;
		port = port * 10 + text.data[i] - '0';
	}
	return port <= UINT16_MAX ? port : 0;
}

void service_publish(struct service *service, const char *mapping)
{
	struct span rest = {mapping, mapping ? strcspn(mapping, "/") : 0}, field, outer = {0}, inner = {0};

	while (span_next(&rest, ':', &field)) {
		outer = inner;
		inner = field;
	}
	if (service->kind && port_number(outer) &&
	    port_number(inner) == (service->port ? service->port : service->kind->port))
		service->port = port_number(outer);
}

void service_read_command(struct service *service, const struct strvec *words)
{
	for (size_t i = 0; service->kind && service->kind->server && i < words->len; i++) {
		const char *word = words->items[i], *next = words->items[i + 1];

		if (streq(word, "--requirepass"))
			service_add_account(service, NULL, next);
		else if (streq(word, "--port") || streq(word, "-p"))
			service->port = port_number(span_of(next));
		else if (starts_with(word, "--port=") || starts_with(word, "port="))
			service->port = port_number(span_of(variable_value(word)));
	}
}
