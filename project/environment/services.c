#include "project/environment/services.h"

#include "project/declared/ownership.h"
#include "project/declared/variables.h"
#include "project/environment/conda.h"
#include "project/environment/services/server.h"
#include "util/embed.h"
#include "util/root.h"
#include "util/text.h"

/* The files that decide what a set-up's migrations do to a database. */
#define SCHEMA_FILES                                                                                         \
	"(?:migrations?|migrate|alembic|drizzle|seeds?|seeders)/.*|[^/\\n]*\\.(?:sql|prisma)|schema\\.rb|"   \
	"alembic\\.ini"

EMBED(control_script, "project/environment/services/control.sh")
EMBED(postgres_script, "project/environment/services/postgres.sh")
EMBED(mysql_script, "project/environment/services/mysql.sh")
EMBED(redis_script, "project/environment/services/redis.sh")

static const struct server_use {
	struct span (*script)(void);
	const char *variable, *value; /* what leads a client that is given no host to the server */
} uses[] = {
	[SERVER_POSTGRES] = {postgres_script, "PGHOST", "127.0.0.1"},
	[SERVER_MYSQL] = {mysql_script, "MYSQL_UNIX_PORT", "/tmp/mysql.sock"},
	[SERVER_REDIS] = {redis_script},
};

bool service_is_available(const struct stack_draft *draft, const struct service *service)
{
	AUTO_FREE char *program = server_installed(draft, service);

	return program || conda_is_available(draft);
}

static void add_setting(struct buf *out, const char *name, const char *value)
{
	buf_printf(out, "%s=", name);
	text_shell_word(out, value);
	buf_putc(out, '\n');
}

static void add_array(struct buf *out, const char *name, const char *const *values)
{
	buf_printf(out, "%s=(", name);
	for (; *values; values++) {
		buf_putc(out, ' ');
		text_shell_word(out, *values);
	}
	buf_puts(out, " )\n");
}

static void add_accounts(struct buf *out, const struct service *service)
{
	AUTO_STRVEC users = {0};
	AUTO_STRVEC passwords = {0};
	bool trusts = service->passwords_differ;

	EACH(account, &service->accounts) {
		strvec_push(&users, account->user);
		strvec_push(&passwords, account->password);
		trusts |= !*account->password;
	}
	add_array(out, "users", strvec_strings(&users));
	add_array(out, "passwords", strvec_strings(&passwords));
	add_setting(out, "trusting", trusts ? "yes" : "");
}

/* The host's server may not read the data of the one that it replaced, so an upgrade must repeat set-up. */
static void add_program(struct buf *out, const struct system *system, const char *program)
{
	struct stat info;

	add_setting(out, "program", program);
	buf_puts(out, "program=$(type -P \"$program\" || echo \"$program\")\n");
	if (*program == '/' && root_stat(system->root, program, &info) == 0)
		buf_printf(out, "# The program has %jd bytes.\n", (intmax_t)info.st_size);
}

/* See services/control.sh. */
static void write_script(struct buf *out, const struct stack_draft *draft, const struct service *service,
			 const char *program, const char *folder)
{
	const struct extension *extension = service_extension(service);
	AUTO_STRVEC scripts = {0};

	EACH(path, &service->scripts)
		strvec_pushf(&scripts, "%s/%s", draft->top, *path);
	add_setting(out, "title", service->kind->title);
	add_setting(out, "folder", folder);
	buf_printf(out, "port=%d\n", service->port);
	add_program(out, &draft->system, program);
	add_accounts(out, service);
	add_array(out, "names", strvec_strings(&service->names));
	add_array(out, "databases", strvec_strings(&service->databases));
	add_array(out, "extensions", STRINGS(extension && extension->is_created ? extension->name : NULL));
	add_array(out, "scripts", strvec_strings(&scripts));
	buf_add(out, uses[service->kind->server].script());
	buf_add(out, control_script());
}

/* The project's variables, such as PGOPTIONS, must not steer the server. */
static void add_call(struct buf *out, const char *folder, const char *action)
{
	buf_printf(out, "env -i PATH=\"$PATH\" HOME=\"$HOME\" LANG=C.UTF-8 bash %s/control %s || exit 127\n",
		   folder, action);
}

static void add_hint(struct stack *stack, const struct service *service)
{
	AUTO_BUF text = {0};
	AUTO_BUF hint = {0};

	buf_printf(&text, "%s is running at 127.0.0.1:%d", service->kind->title, service->port);
	if (service->variables.len)
		buf_printf(&text, " (see $%s)", service->variables.items[service->variables.len - 1]);
	else if (service->databases.len)
		buf_printf(&text, " (user %s, database %s)", service->accounts.items->user,
			   service->databases.items[0]);
	buf_puts(&text, ", and each command finds it with the same data.");
	if (stack->hint)
		buf_printf(&hint, "%s ", stack->hint);
	text_one_line(&hint, buf_span(&text));
	replace(&stack->hint, buf_take(&hint));
}

/* Members of a workspace share a home, so the folder is named after the project. */
static void add_server(struct stack_draft *draft, struct service *service, const char *program,
		       struct buf *stops)
{
	const struct server_use *use = &uses[service->kind->server];
	AUTO_FREE char *folder = xformat("%s/.services/%.8s-%d", draft->home,
					 digest_of(span_of(draft->project->root)).hex, service->port);
	AUTO_BUF script = {0};

	if (!service->accounts.len)
		service_add_account(service, NULL, NULL);
	write_script(&script, draft, service, program, folder);
	buf_printf(&draft->preparation, "mkdir -p %s && printf %%s ", folder);
	text_shell_word(&draft->preparation, script.data);
	buf_printf(&draft->preparation, " >%s/control\n", folder);
	add_call(&draft->preparation, folder, "create");
	add_call(stops, folder, "stop");
	add_call(&draft->prelude, folder, "start");
	strvec_push_all(&draft->inputs, strvec_strings(&service->scripts));
	if (use->variable && !variables_get(&draft->declared.env, use->variable))
		strvec_pushf(&draft->declared.env, "%s=%s", use->variable, use->value);
	add_hint(draft->stack, service);
}

/* What .assay sets stays. */
static void forget_variable(struct stack_draft *draft, const char *name)
{
	AUTO_STRVEC chosen = {0};

	strvec_push_all(&chosen, draft->overrides->env);
	if (!variables_get(&chosen, name))
		variables_set(&draft->declared.env, name, NULL);
}

/* Tests often skip themselves when a server's variable is not set, and would fail if it led nowhere. */
static void forget_address(struct stack_draft *draft, const struct service *service)
{
	EACH(name, &service->variables)
		forget_variable(draft, *name);
}

/*
 * A project with Alembic expects a migrated database. Its tests decide whether a failure to make one matters.
 */
static void add_migration(struct stack_draft *draft)
{
	struct stack *stack = draft->stack;
	AUTO_BUF folder = {0};

	text_shell_word(&folder, draft->root);
	replace(&stack->setup, xformat("%s && { cd %s && python3 -m alembic upgrade head || true; }",
				       stack->setup, folder.data));
}

/* A set-up that may migrate a database must be repeated when the migrations change. */
static void follow_schema(struct stack_draft *draft)
{
	bool has_alembic = fileset_has(draft->files, "alembic.ini");
	AUTO_STRVEC found = {0};

	if (!draft->stack->setup || !(draft->overrides->setup || has_alembic))
		return;
	if (!draft->overrides->setup)
		add_migration(draft);
	fileset_find(&found, draft->tree, SCHEMA_FILES);
	EACH(path, &found)
		if (project_owns(draft->project, *path))
			strvec_push(&draft->inputs, *path);
}

/*
 * Declared variables replace none of the stack's own. They belong to the layer's key, but their order does
 * not.
 */
static void prepare_variables(struct stack_draft *draft)
{
	AUTO_STRVEC sorted = {0};

	EACH(variable, &draft->stack->env) {
		AUTO_FREE char *name = variable_name(*variable);

		forget_variable(draft, name);
	}

	strvec_push_all(&sorted, strvec_strings(&draft->declared.env));
	strvec_sort(&sorted);
	if (sorted.len)
		buf_printf(&draft->preparation, "# The variables' digest is %s.\n",
			   digest_of_all(strvec_strings(&sorted)).hex);
	if (draft->stack->setup || draft->preparation.len)
		buf_add(&draft->preparation, buf_span(&draft->declared.provision));
}

void services_add(struct stack_draft *draft)
{
	AUTO_BUF stops = {0};
	bool has_database = false;

	EACH(service, &draft->declared.services) {
		bool is_known = service->kind && service->kind->server;
		AUTO_FREE char *program = is_known ? server_obtain(draft, service) : NULL;

		if (!is_known)
			strvec_pushf(&draft->stack->unmet,
				     "%s asks for the service %s, which assay cannot start", service->source,
				     service->kind ? service->kind->title : service->image);
		if (program)
			add_server(draft, service, program, &stops);
		else
			forget_address(draft, service);
		has_database |= program && service_kind_is_database(service->kind);
	}
	if (has_database)
		follow_schema(draft);
	if (stops.len)
		buf_printf(&draft->preparation, "trap '%s' EXIT\n", stops.data);
	prepare_variables(draft);
}
