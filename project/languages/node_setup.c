#include "project/languages/node_setup.h"

#include "project/ini.h"
#include "project/language.h"
#include "project/languages/local.h"
#include "project/languages/node_packages.h"
#include "project/languages/node_suite.h"
#include "project/languages/rust.h"
#include "util/text.h"

bool node_fits_pnpm(struct fileset *files)
{
	return node_names_client(files, "pnpm");
}

bool node_fits_yarn(struct fileset *files)
{
	return node_names_client(files, "yarn");
}

bool node_fits_bun(struct fileset *files)
{
	return node_names_client(files, "bun") || fileset_has(files, "bunfig.toml");
}

void node_adapt(struct stack_draft *draft)
{
	struct stack *stack = draft->stack;

	node_choose_suite(draft);
	if (!node_needs_setup(draft->workspace))
		replace(&stack->setup, NULL);
	/* Even with nothing to install, a set-up is what provides bun. */
	if (!stack->setup &&
	    regex_test(span_of(draft->overrides->test ? draft->overrides->test : stack->test), "\\bbunx? "))
		stack->setup = xstrdup("bun --version");
	/* Runners then neither watch nor write snapshots, and Yarn lays out what `node` can load unaided. */
	strvec_push_all(&stack->env, STRINGS("CI=true", "YARN_NODE_LINKER=node-modules"));
}

static void install_client(struct stack_draft *draft, const char *client)
{
	AUTO_FREE char *version = node_client_version(draft, client);
	bool berry = streq(client, "yarn") && version[0] != '1';

	/* The packages of bun and of a recent pnpm get their programs through an install script. */
	buf_printf(&draft->preparation,
		   "npm_config_allow_scripts=%s npm install --global --prefix ~/.local --loglevel error "
		   "--ignore-scripts=false %s@%s\n",
		   client, berry ? "@yarnpkg/cli-dist" : client, version);
	if (berry) {
		strvec_pushf(&draft->stack->setup_env, "YARN_HTTP_PROXY=%s", draft->proxy);
		strvec_pushf(&draft->stack->setup_env, "YARN_HTTPS_PROXY=%s", draft->proxy);
	}
}

void node_install_clients(struct stack_draft *draft, struct span commands)
{
	for (const char *const *client = STRINGS("pnpm", "yarn", "bun"); *client; client++) {
		AUTO_FREE char *call = xformat("(?:^|[;&|(]) *(?:\\w+=\\S* +)*%sx?(?![\\w.-])", *client);

		if (regex_test(commands, call) && !local_declared(draft, *client, VERSION_CHOSEN))
			install_client(draft, *client);
	}
}

/* A line that takes its token from a variable holds no secret, and works once --setup-env passes that. */
static void pass_npmrc_line(struct stack_draft *draft, const struct ini_entry *entry)
{
	AUTO_FREE char *value = ini_words(entry->value);
	AUTO_FREE char *variable = regex_first(span_of(value), "^\\$\\{(\\w+)\\}$");

	if (value && span_starts(entry->key, "@") && span_ends(entry->key, ":registry")) {
		AUTO_FREE char *name = xformat("npm_config_%.*s", SPAN_ARGS(entry->key));

		mirrors_pass(draft, name, value);
	} else if (variable && span_starts(entry->key, "//")) {
		AUTO_FREE char *line = xformat("%.*s=%s", SPAN_ARGS(entry->key), value);

		buf_printf(&draft->preparation, "[ -z \"${%s}\" ] || echo ", variable);
		text_shell_word(&draft->preparation, line);
		buf_puts(&draft->preparation, " >>~/.npmrc\n");
	}
}

static void pass_mirrors(struct stack_draft *draft)
{
	const struct mirror_setting npm[] = {
		{"registry", STRINGS("npm_config_registry", "NPM_CONFIG_REGISTRY", "pnpm_config_registry",
				     "YARN_NPM_REGISTRY_SERVER")},
		{"cafile", STRINGS("npm_config_cafile", "NPM_CONFIG_CAFILE")},
		{"strict-ssl", STRINGS("npm_config_strict_ssl", "NPM_CONFIG_STRICT_SSL")},
		{0},
	};
	const char *chosen = host_variable(STRINGS("npm_config_userconfig", "NPM_CONFIG_USERCONFIG"));
	AUTO_BUF text = {0};

	host_read(&text, "/etc/npmrc");
	host_read(&text, chosen ? chosen : "~/.npmrc");
	struct span rest = buf_span(&text);

	mirrors_pass_settings(draft, npm, rest, STRINGS(""));
	for (struct ini_entry entry = {0}; ini_next(&rest, &entry);)
		pass_npmrc_line(draft, &entry);
}

/*
 * A lock file records the public mirror of whoever last wrote it, which set-up may not reach. The registry
 * has the same archives, and the lock file's hashes still check them. The layer does not keep the edit.
 */
static void leave_public_mirror(struct stack_draft *draft, const char *lock, const char *registry)
{
	if (!span_has(fileset_read(draft->workspace, lock), span_of("//registry.npmmirror.com/")))
		return;
	AUTO_FREE char *path = xformat("%s/%s", draft->workspace_root, lock);

	buf_printf(&draft->preparation, "sed -i 's|//registry.npmmirror.com/|//%s/|g'", registry);
	local_add_word(&draft->preparation, path);
	buf_putc(&draft->preparation, '\n');
}

void node_prepare_setup(struct stack_draft *draft)
{
	AUTO_FREE char *client = regex_first(span_of(draft->stack->setup), "\\b(?:pnpm|yarn|bun)\\b");
	AUTO_STRVEC members = {0};

	pass_mirrors(draft);
	leave_public_mirror(draft, "yarn.lock", "registry.yarnpkg.com");
	leave_public_mirror(draft, "package-lock.json", "registry.npmjs.org");
	rust_allow_registry(draft);
	node_add_inputs(draft, client ? client : "npm");
	node_members(&members, draft);
	EACH(member, &members)
		if (node_builds_rust(local_document(draft->tree, *member, NODE_MANIFEST)))
			rust_join_setup(draft, *member);
}
