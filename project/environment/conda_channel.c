#include "project/environment/conda_channel.h"

#include "project/environment/host.h"
#include "project/environment/mirrors.h"

#define CHANNEL "conda-forge"
#define VARIABLE "ASSAY_CONDA_CHANNEL"

/* Later files win. */
static const char *const settings_files[] = {
	"/etc/conda/.condarc",
	"/etc/conda/condarc",
	"${MAMBA_ROOT_PREFIX:-~/micromamba}/.condarc",
	"${MAMBA_ROOT_PREFIX:-~/micromamba}/.mambarc",
	(HOST_CONFIG "/conda/.condarc"),
	(HOST_CONFIG "/conda/condarc"),
	"~/.conda/.condarc",
	"~/.condarc",
	(HOST_CONFIG "/mamba/.mambarc"),
	"~/.mamba/.mambarc",
	"~/.mambarc",
	"$CONDARC",
	"$MAMBARC",
};

/* The channel's address on a server that holds several. */
static char *channel_on(const char *server)
{
	return server ? xformat("%s%s" CHANNEL, server, ends_with(server, "/") ? "" : "/") : NULL;
}

static char *channel_in(const cJSON *settings)
{
	AUTO_STRVEC mirrors = {0};
	AUTO_STRVEC channels = {0};
	const char *server = document_text(settings, STRINGS("custom_channels", CHANNEL));

	document_strings(&mirrors, document_at(settings, STRINGS("mirrored_channels", CHANNEL)));
	document_strings(&channels, json_get(settings, "channels"));
	EACH(channel, &channels)
		if (ends_with(*channel, "/" CHANNEL) || ends_with(*channel, "/" CHANNEL "/"))
			strvec_push(&mirrors, *channel);
	if (mirrors.len)
		return xstrdup(mirrors.items[0]);
	return channel_on(server ? server : json_text(settings, "channel_alias"));
}

void conda_channel_pass(struct stack_draft *draft)
{
	const char *alias = host_variable(STRINGS("MAMBA_CHANNEL_ALIAS", "CONDA_CHANNEL_ALIAS"));
	AUTO_FREE char *channel = channel_on(alias);
	AUTO_FREE char *bundle = xstrdup(host_variable(STRINGS("MAMBA_SSL_VERIFY", "CONDA_SSL_VERIFY")));

	for (size_t i = COUNT(settings_files); i--;) {
		AUTO_BUF text = {0};
		AUTO_JSON *settings = NULL;
		struct error ignored;

		host_read(&text, settings_files[i]);
		document_parse(&settings, SYNTAX_YAML, buf_span(&text), &ignored);
		channel = channel ? channel : channel_in(settings);
		bundle = bundle ? bundle : xstrdup(json_text(settings, "ssl_verify"));
	}
	if (!channel)
		channel = channel_on("https://conda.anaconda.org");
	if (bundle && *bundle == '/')
		mirrors_pass(draft, "MAMBA_SSL_VERIFY", bundle);
	/* Conda's servers also take a token in the path, after "/t/". */
	if (strstr(channel, "/t/")) {
		mirrors_allow(draft, channel);
		strvec_pushf(&draft->stack->setup_secrets, VARIABLE "=%s", channel);
	} else {
		mirrors_pass(draft, VARIABLE, channel);
	}
}
