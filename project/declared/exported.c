#include "project/declared/exported.h"

#include "project/declared/words.h"

#define RESERVED_NAMES                                                                                                                       \
	"path home shell user logname pwd oldpwd uid euid ppid ifs cdpath globignore shellopts bashopts ps4 "                                \
	"posixly_correct prompt_command tmpdir tmp temp term lang language lc_all hostaliases localdomain "                                  \
	"res_options locpath c_include_path cplus_include_path gconv_path glibc_tunables cc cxx cpp ar ld cflags cxxflags cppflags ldflags " \
	"makeflags cpath library_path http_proxy https_proxy all_proxy no_proxy ftp_proxy force_color "                                      \
	"clicolor_force py_colors virtual_env pythonpath pythonhome pythonstartup pythonuserbase "                                           \
	"pythonoptimize pythonwarnings pytest_addopts pytest_plugins node_path node_extra_ca_certs "                                         \
	"node_tls_reject_unauthorized gopath goroot gobin goflags goproxy goprivate gosumdb gonosumdb "                                      \
	"gonoproxy goinsecure gocache gomodcache gotoolchain goos goarch goenv gowork go111module rustc "                                    \
	"rustflags rustdocflags java_home java_opts java_tool_options _java_options jdk_java_options "                                       \
	"classpath requests_ca_bundle curl_ca_bundle ssl_cert_file ssl_cert_dir mysql_unix_port pgdata"

/* The first words of whole families of variables. */
#define RESERVED_FAMILIES                                                                                    \
	"assay bash ld xdg git ci runner pip uv poetry pdm pipenv pyenv conda mamba npm yarn pnpm corepack " \
	"bun nvm cargo rustup rustc maven gradle cmake ctest pkg ccache sccache gem bundle"

bool variable_is_reserved(const char *name, const char *value)
{
	size_t first = strcspn(name, "_");

	/* Any other mode keeps a package manager from installing what tests need, or changes the runner's. */
	if (streq(name, "NODE_ENV"))
		return !streq(value, "test");
	/* An option that loads a file or opens a port may not work here. These two only allow more. */
	if (streq(name, "NODE_OPTIONS"))
		return strchr(value, ' ') || !(streq(value, "--experimental-vm-modules") ||
					       streq(value, "--openssl-legacy-provider"));
	return word_is_among(span_of(name), RESERVED_NAMES) ||
	       (name[first] && word_is_among((struct span){name, first}, RESERVED_FAMILIES));
}

bool variable_is_for_deployment(const char *name, const char *value)
{
	if (streq(name, "DJANGO_SETTINGS_MODULE"))
		return !name_has_word(value, "test tests testing");
	if (word_is_among(span_of(name), "env environment") || ends_with(name, "_ENV"))
		return word_is_among(span_of(value), "prod production staging") ||
		       word_is_among(span_of(name), "rails_env rack_env mix_env");
	return *value == '/' && value[strcspn(value + 1, "/") + 1] &&
	       word_is_among((struct span){value + 1, strcspn(value + 1, "/")},
			     "app code src data etc home mnt opt root run srv usr var");
}

bool variable_is_placeholder(const char *name, const char *value)
{
	(void)name;
	return !*value || (strchr(value, '<') && ends_with(value, ">") && !strchr(value, '@')) ||
	       strcasestr(value, "xxxx") || ends_with(value, "...") ||
	       !strncasecmp(value, "your", strlen("your"));
}
